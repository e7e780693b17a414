import datetime as dt
import zipfile

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook
from xlsx_edit import Book

from tests.public import public_file


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def changed(before, path):
    after = parts(path)
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


@pytest.fixture
def path(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("销售")
        sheet.add_table("A1:B3", {"columns": [{"header": "region"}, {"header": "total"}]})
        for row, (region, total) in enumerate([("East", 40), ("West", 2)], 1):
            sheet.write(row, 0, region)
            sheet.write(row, 1, total, book.add_format({"num_format": "0.00", "italic": True}))
        sheet.set_column("A:D", 20)
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "=销售!$B$2:$B$3"})
        sheet.insert_chart("F2", chart)
        sheet.insert_textbox("F20", "A shape")
    return tmp_path / "a.xlsx"


def test_changing_a_cell_leaves_charts_and_shapes_byte_for_byte(path):
    before, book = parts(path), Book(path)

    book["销售"]["B2"] = 41.5
    book.save()

    assert changed(before, path) == {"xl/worksheets/sheet1.xml"}
    cell = openpyxl.load_workbook(path).active["B2"]
    assert (cell.value, cell.number_format) == (41.5, "0.00")


@pytest.mark.parametrize(
    "value",
    [
        "00123",
        "110101199003071234",
        " <a> & ",
        True,
        7,
        np.float64(0.5),
        dt.datetime.fromisoformat("2027-03-14"),
        "=B2*2",
        None,
    ],
)
def test_a_value_reads_back_as_it_was_given(path, value):
    book = Book(path)
    for address in ("D9", "C9", "D7", "A2"):
        book["销售"][address] = value
    book.save()

    sheet = openpyxl.load_workbook(path, read_only=True).active
    assert [sheet[address].value for address in ("D9", "C9", "D7", "A2")] == [value] * 4


def test_an_appended_row_takes_the_style_above_and_joins_the_table(path):
    book = Book(path)
    book["销售"].append(["North", 3])
    book.save()

    sheet = openpyxl.load_workbook(path).active
    table = sheet.tables["Table1"]
    assert (sheet["B4"].value, sheet["B4"].font.i, table.ref, table.autoFilter.ref) == (
        3,
        True,
        "A1:B4",
        "A1:B4",
    )


def test_formats_widths_and_sheets_are_added_to_what_is_there(path):
    book = Book(path)
    book["销售"].format("B2:B3", bold=True, color="#9c0006", fill="FFC7CE", number_format="0.0%")
    book["销售"].width("B", 9)
    book.add_sheet("Notes").text("A1", "=not a formula")
    book.save()

    sheet, notes = openpyxl.load_workbook(path).worksheets
    cell = sheet["B3"]
    assert (cell.font.b, cell.font.i, cell.font.color.rgb) == (True, True, "FF9C0006")
    assert (cell.fill.fgColor.rgb, cell.number_format, sheet["A3"].font.b) == ("FFFFC7CE", "0.0%", False)
    assert [int(sheet.column_dimensions[column].width) for column in "ABC"] == [20, 9, 20]
    assert (notes.title, notes["A1"].value, notes["A1"].data_type) == ("Notes", "=not a formula", "s")


def test_cells_that_borrowed_an_overwritten_formula_get_their_own(path):
    shared = (
        b'<row r="8"><c r="C8"><f t="shared" ref="C8:D8" si="0">A8*2</f></c>'
        b'<c r="D8"><f t="shared" si="0"/></c></row>'
    )
    before = parts(path)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in before.items():
            archive.writestr(name, data.replace(b"</sheetData>", shared + b"</sheetData>"))
    book = Book(path)

    book["销售"]["C8"] = 1
    book.save()

    assert openpyxl.load_workbook(path).active["D8"].value == "=B8*2"


@pytest.mark.parametrize("name", ["pivots.xlsx", "picture.xlsx", "vba.xlsm", "date_1904.xlsx"])
def test_a_real_workbook_keeps_all_its_other_parts(tmp_path, name):
    source = public_file(f"calamine/{name}")
    book, copy = Book(source), tmp_path / name

    book[CalamineWorkbook.from_path(source).sheet_names[0]]["Z40"] = dt.date(2027, 3, 14)
    book.save(copy)

    assert not [
        p for p in changed(parts(source), copy) if any(w in p for w in ("pivot", "media", "draw", "vba"))
    ]
    assert CalamineWorkbook.from_path(copy).get_sheet_by_index(0).to_python()[-1][-1] == dt.date(2027, 3, 14)
