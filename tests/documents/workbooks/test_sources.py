"""Each format, as real programs save it."""

import re
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from deskhand.core.errors import DeskhandError
from deskhand.documents import libreoffice
from deskhand.documents.document import Document
from deskhand.documents.workbooks.sources.opening import open_book
from tests.documents.reading import page
from tests.documents.workbooks.scripted import by_xlsxwriter, document
from tests.public import public_file

SHEETS = [
    "1|1|2\n2|3|4\n3|5|6\n5|This workbook contains 4 sheets",
    '"Hidden" (hidden)',
    '"VeryHidden" (hidden)',
    '"Chart": no filled cells. Not shown: 1 chart.',
]
DATES = ["1|2021-01-01|15\n2|2021-01-02|16\n3|255:10:10|17\n"]
GREEK = [
    "23 rows of 4 columns",
    "1|Alpha|Beta|Gamma|Delta\n2|89|82|100|12\n",
    "14|58|6ff4173b-42a5-4784-9b19-f49caff4d93d|22|9",
    "5|13|14|15|affc7dad-52dc-4b98-9b5d-51e65d8a8ad0",
]
PUBLIC = {
    **{f"calamine/any_sheets.{ending}": SHEETS for ending in ("ods", "xls", "xlsb", "xlsx")},
    **{f"calamine/{name}": DATES for name in ("date.xls", "date.xlsx", "date_1904.xlsx")},
    "calamine/empty_sheet.xlsx": ['"Sheet1": no filled cells.'],
    "calamine/errors.xlsx": ["7 error cells", "1|#DIV/0! [=5/0]\n2|#NAME? [=A0]\n", "4|#NULL!", "7|#N/A"],
    "calamine/header-row.xlsx": ["header in row 9", "3|||Note 1\n", "10|put data here|1|2|3"],
    "calamine/merged_range.xlsx": ["3|A3|B3|C3 [merged C3:D3]|E3", "F1 [merged F1:H4]"],
    "calamine/picture.xlsx": ['"Sheet2": no filled cells. Not shown: 1 picture.'],
    "calamine/pivots.xlsx": [
        "Not shown: 2 pivot tables",
        "11|Grand Total|11.067|7.29762|18.36462",
        "2|1|a|blue|10|1.78|2024-11-01|5.61797752808989 [=D2/E2]|TRUE",
    ],
    "calamine/vba.xlsm": ["It has macros, which were not run."],
    "markitdown/test.xls": GREEK,
    "markitdown/test.xlsx": GREEK,
    "markitdown/test_mskanji.csv": ["3 rows of 3 columns", "髙橋淳,35,名古屋"],
}


def shown(path):
    return page(path.read_bytes(), path.name, tokens=9000).text


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_file_reads_with_its_values(name):
    text = shown(public_file(name))

    assert [each for each in PUBLIC[name] if each not in text] == []


def test_a_locked_workbook_is_refused_for_its_password():
    with pytest.raises(DeskhandError, match="password-protected"):
        shown(public_file("calamine/pass_protected.xlsx"))


def comparable(value):
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


def test_every_workbook_of_the_office_tasks_has_the_values_that_openpyxl_finds():
    paths = {path.read_bytes(): path for path in public_file("officebench").rglob("*.xlsx")}.values()
    assert paths

    for path in paths:
        theirs = {
            (sheet.title, cell.row, cell.column): comparable(cell.value)
            for sheet in openpyxl.load_workbook(path, data_only=True)
            for row in sheet.iter_rows()
            for cell in row
            if cell.value is not None and str(cell.value).strip()
        }
        with path.open("rb") as file:
            ours = {
                (sheet.name, row.number, cell.column): cell.value
                for sheet in open_book(Document(path.name, file)).sheets
                for row in sheet.rows()
                for cell in row.cells
                if cell.value is not None
            }
        assert ours == theirs, path
        assert re.search(r'^\[Sheet ".+": ', shown(path), re.MULTILINE), path


def fill(book, sheet):
    sheet.merge_range("A1:C1", "季度销售")
    sheet.write_row("A2", ["code", "id", "day", "share", "price", "spent", "paid", "double"])
    values = [123, "110101199003071234", date(2026, 1, 5), 0.125, 1240.5, timedelta(hours=30), True]
    codes = ["00000", "@", "dd/mm/yyyy", "0.0%", '"¥"#,##0.00', "[h]:mm", "General"]
    for column, (value, code) in enumerate(zip(values, codes, strict=True)):
        sheet.write(2, column, value, book.add_format({"num_format": code}))
    sheet.write_formula("H3", "=SUM(A3,A3)", book.add_format({"num_format": "0"}), 246)
    sheet.write("A4", "old", book.add_format({"font_strikeout": True}))
    sheet.write_formula("B4", "=1/0", None, "#DIV/0!")
    sheet.write_comment("A4", "ask Bo")
    sheet.set_row(3, None, None, {"hidden": True})
    sheet.set_column("F:F", None, None, {"hidden": True})


@pytest.fixture(scope="module", params=["xls", "ods"])
def converted(request):
    data = libreoffice.converted(document(by_xlsxwriter(fill)), request.param).file.read()
    return data, f"book.{request.param}"


def test_other_formats_read_as_xlsx_does(converted):
    lines = page(*converted).text.splitlines()

    assert "read as text, or digits are lost" in lines.pop(2)
    assert lines[2:4] == ["row|A|B|C|D|E|F [hidden]|G|H", "1|季度销售 [merged A1:C1]"]
    assert re.sub(r" \[=TRUE\(\)\]", "", lines[5]) == (
        '3|00123|"110101199003071234"|2026-01-05|12.5%|¥1240.50|30:00:00|TRUE|246 [=SUM(A3,A3)]'
    )
    assert lines[6] == "4 [hidden]|old [struck out; comment: ask Bo]|#DIV/0! [=1/0]"


def test_without_libreoffice_a_formula_still_shows_as_one(converted, monkeypatch):
    monkeypatch.setattr(libreoffice, "program", lambda: None)

    text = page(*converted).text

    assert ("246 [formula]" if converted[1].endswith("xls") else "246 [=SUM(A3,A3)]") in text


def test_a_file_that_is_cut_off_is_refused(converted):
    data, name = converted

    with pytest.raises(DeskhandError, match=r"damaged|incomplete"):
        page(data[: len(data) // 2], name)
