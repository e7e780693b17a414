import io
from datetime import date

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.table import Table

from deskhand.documents import libreoffice
from deskhand.documents.check import inspect
from deskhand.documents.findings import judge
from deskhand.documents.workbooks.calculation import calculated
from tests.documents.workbooks.scripted import by_openpyxl, by_xlsxwriter, document, patched, saved
from tests.public import public_file


@pytest.fixture(autouse=True)
def no_libreoffice(request, monkeypatch):
    if "old_format" not in request.node.name:
        monkeypatch.setattr(libreoffice, "program", lambda: None)


def inspected(data, name="book.xlsx"):
    return inspect(document(data, name), parsers=True)


def delivered(data):
    return inspected(calculated(document(data)) or data)


def chart_of(column, sheet_name=None):
    def add(sheet):
        chart = BarChart()
        chart.add_data(Reference(range_string=f"{sheet_name or sheet.title}!{column}1:{column}2"))
        sheet.add_chart(chart)

    return add


def table(area, name="Sales"):
    return lambda sheet: sheet.add_table(Table(displayName=name, ref=area))


def styled(code, width=None):
    def apply(sheet):
        sheet["A1"].number_format = code
        if width:
            sheet.column_dimensions["A"].width = width

    return apply


def merged(*areas):
    return lambda sheet: [sheet.merge_cells(area) for area in areas]


def test_a_sound_workbook_says_what_it_holds_and_what_was_checked():
    finding = judge(delivered(by_openpyxl(["a", "=1+1"], ["b", "=B1*2"], then=chart_of("B"))))

    assert finding.ok
    assert finding.note.startswith(
        "workbook of 1 sheet: Data (2 rows, 2 columns), 2 formulas, 1 chart; checked: "
    )


@pytest.mark.parametrize(
    "data",
    [by_openpyxl([1, "=A1*2"]), by_xlsxwriter(lambda _, sheet: sheet.write_row(0, 0, [1, "=A1*2"]))],
    ids="ab",
)
def test_a_formula_without_its_value_is_a_flaw_until_it_is_computed(data):
    [flaw] = inspected(data).flaws

    assert str(flaw) == "Data!B1: formulas with no stored value. `deliver` computes and stores them."
    assert not delivered(data).flaws


def test_errors_come_in_runs_with_their_causes_first():
    rows = [[f"=B{row}+1", f"=C{row}/D{row}", 1] for row in range(1, 501)]

    cause, effect = delivered(by_openpyxl(*rows)).flaws

    assert str(cause).startswith("Data!B1:B500: =C1/D1 (with 499 more) gives #DIV/0!")
    assert (effect.place, cause.excusable) == ("Data!A1:A500", True)


FLAWED = {
    "empty": (by_openpyxl(), "", "is empty"),
    "error": (by_openpyxl([1, "#REF!"]), "Data!B1", "holds the error #REF!"),
    "prefix": (by_openpyxl(["=XLOOKUP(1,B1:B2,C1:C2)"]), "Data!A1", "spell XLOOKUP as _xlfn.XLOOKUP"),
    "typo": (by_openpyxl(["=SUMM(B1:B2)"]), "Data!A1", "no function SUMM"),
    "semicolon": (by_openpyxl(["=SUM(B1;B2)"]), "Data!A1", "commas between arguments"),
    "wide comma": (by_openpyxl(["=IF(B1=1，2，3)"]), "Data!A1", "ASCII commas"),
    "this row": (by_openpyxl(["=Sales[@Qty]"]), "Data!A1", "[#This Row]"),
    "spill": (by_openpyxl(["=_xlfn.UNIQUE(B1:B3)"]), "Data!A1", "only the first value"),
    "array": (by_openpyxl(["=MAX(IF(B1:B3>0,C1:C3))"]), "Data!A1", "array formula"),
    "circle": (by_openpyxl([1], [2], ["=SUM(A1:A3)"]), "Data!A3", "circular"),
    "placeholder": (by_openpyxl(["Dear {{name}}"]), "Data!A1", "{{name}}"),
    "no figure": (by_openpyxl(["fee"], [4], ["None"]), "Data!A3", "'None'"),
    "garbled": (by_openpyxl(["ok", "caf\ufffd"]), "Data!B1", "garbled"),
    "digits": (by_openpyxl([110101199003071234], [110101199003071235]), "Data!A1:A2", "store it as text"),
    "date": (by_openpyxl([date(2026, 1, 31)]), "Data!A1", "####"),
    "money": (by_openpyxl(["=1234567.8"], then=styled("¥#,##0.00", 10)), "Data!A1", "####"),
    "text chart": (by_openpyxl(["1"], ["2"], then=chart_of("A")), "chart 1 on Data", "no numbers"),
    "lost chart": (by_openpyxl([1], then=chart_of("A", "Gone")), "chart 1 on Data", "not in the workbook"),
    "merges": (
        by_openpyxl([1], then=merged("A1:B2", "B2:C3")),
        "Data!B2:C3",
        "overlaps the merged range A1:B2",
    ),
    "header": (by_openpyxl(["a", 2026], [1, 2], then=table("A1:B2")), "Data!B1", "must be text"),
    "twins": (by_openpyxl(["a", "A"], [1, 2], then=table("A1:B2")), "Data!A1:B2", "same header"),
    "table name": (by_openpyxl(["a"], [1], then=table("A1:A2", "Q1")), "table 'Q1'", "cell's address"),
    "not a number": (patched(by_openpyxl([7]), "<v>7</v>", "<v>nan</v>"), "Data!A1", "repair"),
    "broken XML": (patched(by_openpyxl([7]), "</row>", ""), "", "sheet1.xml is not valid XML"),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", FLAWED)
def test_a_flaw_is_named_with_its_place(case):
    data, place, said = FLAWED[case]

    [flaw] = (inspected if case == "broken XML" else delivered)(data).flaws

    assert flaw.place == place
    assert said in flaw.what


SOUND = {
    "codes as text": by_openpyxl(["00123", "110101199003071234", 2e18, 123456789012345]),
    "none as an answer": by_openpyxl(["fee", "risk"], [4, "None"], [5, "Low"]),
    "wide enough": by_openpyxl([date(2026, 1, 31)], then=styled("yyyy-mm-dd", 11)),
    "merged date": by_openpyxl([date(2026, 1, 31)], then=merged("A1:B1", "A2:B2", "C1:C2")),
    "gap for a chart": by_openpyxl(["=IF(B1>0,B1,NA())"]),
    "true zero": by_xlsxwriter(lambda _, sheet: sheet.write("A1", "=1-1")),
    "array in SUMPRODUCT": by_openpyxl(["=SUMPRODUCT((B1:B3>0)*C1:C3)+MATCH(TRUE,INDEX(B1:B3=0,0),0)"]),
    "table": by_openpyxl(["a\nb", "c & d"], [1, 2], then=table("A1:B2")),
    "far cell": by_openpyxl([1], XFD1048576=2),
}


@pytest.mark.parametrize("case", SOUND)
def test_no_alarm_is_raised_for(case):
    assert delivered(SOUND[case]).flaws == ()


def test_what_could_not_be_computed_is_a_note_that_says_why():
    found = delivered(by_openpyxl(["=FLOOR(C1,2)", "=A1+1"]))

    [note] = found.notes
    assert not found.flaws
    assert "2 formulas (Data!A1:B1)" in note
    assert "FLOOR" in note
    assert "With LibreOffice installed" in note


def test_an_old_error_that_moved_is_a_note_and_a_new_one_fails():
    original = inspected(by_openpyxl(["=B1/C1"]))

    moved = judge(delivered(by_openpyxl(["Title"], ["=B2/C2"])), original, in_place=True)
    more = judge(delivered(by_openpyxl(["=1/0"], ["=B2/C2"])), original, in_place=True)

    assert moved.ok
    assert "Already in the original: Data!A2" in moved.note
    assert more.note.startswith("Data!A1: =1/0 gives #DIV/0!")
    assert "A2" not in more.note


def test_macros_and_the_name_must_agree():
    macros = public_file("calamine/vba.xlsm")
    stripped = openpyxl.load_workbook(io.BytesIO(macros.read_bytes()))
    stripped.active["A1"] = 1

    assert "has macros" in judge(inspected(macros.read_bytes(), "a.xlsx")).note
    assert "keep_vba=True" in judge(inspected(saved(stripped), "a.xlsm")).note


@pytest.mark.parametrize("target", ["xls", "ods"])
def test_an_old_format_has_its_values_checked(target):
    data = libreoffice.converted(document(by_openpyxl(["=1/0", "[Insert name]"])), target).file.read()

    assert [flaw.place for flaw in inspected(data, f"a.{target}").flaws] == ["Data!A1", "Data!B1"]


def test_the_public_workbooks_fail_only_for_what_is_wrong_with_them():
    files = [f for f in public_file("").rglob("*") if f.suffix in (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")]

    failed = {file.name for file in files if inspected(file.read_bytes(), file.name).flaws}

    empty = {"empty_sheet.xlsx", "company_budget.xlsx", "score.xlsx"}
    assert failed == {"errors.xlsx", "pivots.xlsx", "pass_protected.xlsx", *empty}
