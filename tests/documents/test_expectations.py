import io
from datetime import date, time

import docx
import pytest

from deskhand.core.checks import parse_check
from deskhand.documents import expectations
from deskhand.documents.content import ParserNeeded
from tests.documents.workbooks.scripted import by_openpyxl, document

CSV = (
    'sep=;\nSales\n\nregion;amount;code\n"Ea\nst";3.730,20;00123\n;;\n'
    "West;1,234;110101199003071234\nTotal;0.30000000000000004;\n"
)


def adorn(sheet):
    sheet["B4"].number_format, sheet["C4"].number_format = "#,##0.00", "0.0%"
    sheet["C6"].number_format = "00000"
    sheet.parent.create_sheet("By day").append([date(2026, 1, 5), time(9, 30), True, "=D1"])


def report():
    file = docx.Document()
    file.add_paragraph("Sales rose by")
    file.add_paragraph("twelve\u00a0percent.")
    file.save(out := io.BytesIO())
    return out.getvalue()


FILES = {
    "a.csv": CSV.encode("utf-16"),
    "a.tsv": b"East\t40\nWest\t2\n",
    "empty.csv": b"",
    "broken.csv": b'a,b\n1,"2\n3,4\n',
    "a.txt": "华东地区的季度\n销售额 rose\n1\n2\n".encode(),
    "a.docx": report(),
    "cut.xlsx": by_openpyxl([1])[:900],
    "a.xlsx": by_openpyxl(
        ["Sales"],
        [],
        ["region", "amount", "share", "id"],
        ["East", 3730.204, 0.125, "110101199003071234"],
        [],
        ["West", '=IF(B4>0,2+2,"Overdue")', 123, "00123"],
        then=adorn,
    ),
}


def finding(text, *, parsers=True):
    check = parse_check(text)
    return expectations.test(document(FILES[check.path], check.path), check, parsers=parsers)


@pytest.mark.parametrize(
    "check",
    [
        "rows a.csv 3",
        "rows a.tsv 2",
        "rows empty.csv 0",
        "rows a.xlsx 2",
        "rows a.xlsx 1 by day",
        "cell a.csv A1 Sales",
        "cell a.csv B4 3730.2",
        "cell a.csv C4 00123",
        "cell a.csv B7 0.3",
        'cell a.csv Z99 ""',
        "cell a.tsv B1 40.00",
        "cell a.xlsx B4 3730.204",
        "cell a.xlsx B4 3730.20",
        "cell a.xlsx B4 3,730.20",
        "cell a.xlsx C4 12.5%",
        "cell a.xlsx C4 0.125",
        "cell a.xlsx Data!B6 4",
        "cell a.xlsx C6 00123",
        "cell a.xlsx D4 110101199003071234",
        "cell a.xlsx 'By day'!A1 2026-01-05",
        "cell a.xlsx 'By day'!B1 9:30",
        "cell a.xlsx 'By day'!C1 true",
        "contains a.txt 季度销售额",
        "contains a.docx rose by twelve percent",
        "contains a.xlsx 3,730.20",
    ],
)
def test_what_is_so_passes(check):
    assert (found := finding(check)).ok, found.note


@pytest.mark.parametrize(
    ("check", "note"),
    [
        ("rows a.csv 2", "3 rows of 3 columns below the header on line 4, but the check expects 2."),
        ("rows a.xlsx 3", "has 2 rows of 4 columns below the header in row 3, but the check expects 3."),
        ("rows a.xlsx 2 Sums", "no sheet 'Sums', only 'Data', 'By day'"),
        ("rows a.csv 3 Data", "has no sheet 'Data'"),
        ("rows broken.csv 1", "broken quoting at line 2"),
        ("rows a.docx 2", "is a Word document, and only a workbook or CSV file has cells"),
        ("rows cut.xlsx 1", "damaged"),
        ("cell broken.csv B2 2", "broken quoting at line 2"),
        ("cell a.csv C4 123", "C4 of a.csv is '00123', but the check expects '123'."),
        ("cell a.csv B6 1234", "is '1,234'"),
        ("cell a.csv C6 110101199003071235", "is '110101199003071234'"),
        ("cell a.csv C6 1.10101199003071E+17", "is '110101199003071234'"),
        ("cell a.xlsx B4 3730", "Data!B4 of a.xlsx is '3730.204' (displayed as 3,730.20)"),
        ("cell a.xlsx C4 12.5", "is '12.5%'"),
        ("cell a.xlsx D6 123", "is '00123'"),
        ("cell a.xlsx B5 0", "is empty"),
        ("cell a.xlsx B6 5", "is '4' (from =IF("),
        ("cell a.xlsx 'By day'!A1 2026-05-01", "is '2026-01-05'"),
        ("cell a.xlsx 'By day'!D1 0", "could not be calculated"),
        ("contains a.txt 12", "It starts '华东地区的季度 销售额 rose 1 2'."),
        ("contains a.docx sales rose", "The nearest is 'Sales rose by'"),
        ("contains a.xlsx Overdue", "not found in what could be read"),
        ("contains cut.xlsx 1", "damaged"),
    ],
)
def test_what_is_not_so_fails_with_what_was_found(check, note):
    found = finding(check)

    assert not found.ok
    assert note in found.note


@pytest.mark.parametrize("check", ["rows a.xlsx 2", "cell a.xlsx A1 Sales", "contains a.docx Sales"])
def test_no_parser_runs_where_none_is_allowed(check):
    with pytest.raises(ParserNeeded):
        finding(check, parsers=False)
