import io
from datetime import date, datetime

import openpyxl
import pandas
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.worksheet.formula import ArrayFormula

from deskhand.documents import libreoffice
from deskhand.documents.workbooks.calculation import calculated
from tests.documents.workbooks.scripted import by_openpyxl, by_xlsxwriter, document, parts, patched
from tests.public import public_file

SALES = (
    (1, "apple", date(2024, 1, 31)),
    (2.5, "pear", date(2024, 2, 10)),
    (3, "apple", date(2024, 2, 29)),
    (-4, "北京", "2024-06-01"),
)
DISTINCT = "=SUMPRODUCT(1/COUNTIF(B1:B4,B1:B4))"


@pytest.fixture
def no_libreoffice(monkeypatch):
    monkeypatch.setattr(libreoffice, "program", lambda: None)


def values(data, *addresses):
    done = calculated(document(data))
    assert calculated(document(done)) is None
    sheet = openpyxl.load_workbook(io.BytesIO(done), data_only=True)["Data"]
    return [sheet[address].value for address in addresses]


def column(formulas):
    cells = {f"F{row}": formula for row, formula in enumerate(formulas, 1)}
    return dict(zip(formulas, values(by_openpyxl(*SALES, **cells), *cells), strict=True))


def test_everyday_formulas_are_computed_without_libreoffice(no_libreoffice):
    expected = {
        "=SUM(A1:A2)": 3.5,
        '=SUMIFS(A1:A4,B1:B4,"a*",C1:C4,">="&DATE(2024,2,1))': 3,
        '=_xlfn.XLOOKUP("北京",B1:B4,A1:A4)': -4,
        '=TEXT(C1,"yyyy年m月")&" <"&TEXT(1234.5,"#,##0.00")&"> & "': "2024年1月 <1,234.50> & ",
        "=A1>0": True,
        "=A1/A9": "#DIV/0!",
        "=B1+1": "#VALUE!",
        "=ROUND(2.675,2)": 2.68,
        "=YEAR(A9)": 1900,
    }

    assert column(expected) == expected


def test_libreoffice_gives_what_the_engine_gets_wrong_and_the_two_feed_each_other():
    expected = {
        DISTINCT: 3,
        "=_xlfn.XLOOKUP(F1,A1:A4,B1:B4)": "apple",
        "=SUMPRODUCT(--(LEFT(B1:B4,1)=LEFT(F2,1)))": 2,
        '=SUM(SUMIF(B1:B4,{"apple","pear"},A1:A4))': 6.5,
        "=SUMPRODUCT((MONTH(C1:C3)=2)*A1:A3)": 5.5,
        '=TEXT(19900307,"0000-00-00")': "1990-03-07",
        '=IF(0.1+0.2=0.3,"same","differs")': "same",
        "=MONTH(C4)": 6,
        "=IFERROR(MONTH(C4),0)": 6,
        "=FLOOR(0.3,0.1)": 0.3,
        "=YEAR(A9)": 1900,
    }

    assert column(expected) == expected


def test_what_cannot_be_trusted_is_not_stored_nor_is_anything_computed_from_it(no_libreoffice):
    expected = {
        DISTINCT: None,
        "=IFERROR(F1*2,0)": None,
        "=COUNT(F1:F2)": None,
        "=MONTH(C4)": None,
        "=IFERROR(MONTH(C4),0)": None,
        '=XLOOKUP("pear",B1:B4,A1:A4)': None,
        "=LENB(B4)": None,
        "='[other.xlsx]Data'!A1": None,
        "=SUM(A1": None,
        "=F10+1": None,
        "=A1+1": 2,
    }

    assert column(expected) == expected


def test_only_the_sheets_with_formulas_change():
    def fill(book, sheet):
        sheet.write_column("A1", [1, 2, "=A1+A2"])
        sheet.insert_textbox("D1", "Keep me")
        sheet.add_sparkline("B1", {"range": "A1:A3"})
        book.add_worksheet("Notes").write("A1", "text")

    data = by_xlsxwriter(fill)

    assert parts(calculated(document(data))) == parts(patched(data, "<v>0</v>", "<v>3</v>"))


def test_a_zero_that_stands_in_for_a_value_is_removed_where_there_is_no_value():
    data = by_xlsxwriter(lambda _, sheet: sheet.write_row("A1", ["=LENB(D1)", "=A1+1", "=1-1"]))

    assert values(data, "A1", "B1", "C1") == [None, None, 0]


def test_a_stored_value_that_nothing_here_can_compute_is_kept_and_used():
    def fill(_, sheet):
        sheet.write_formula("A1", "=_xll.PRICE(1)", value=20)
        sheet.write_formula("B1", "=[1]Rates!A1", value=2)
        sheet.write_formula("C1", "=A1*B1")

    assert values(by_xlsxwriter(fill), "A1", "B1", "C1") == [20, 2, 40]


def test_stored_values_follow_a_changed_input_or_go(no_libreoffice):
    def fill(_, sheet):
        sheet.write("A1", 5)
        sheet.write_formula("B1", "=A1*2", value=2)
        sheet.write_formula("C1", "=LENB(B1)", value=1)

    assert values(by_xlsxwriter(fill), "B1", "C1") == [10, None]


def test_the_time_and_random_numbers_are_stored_once():
    now, chance, double = values(by_openpyxl(["=YEAR(NOW())", "=RAND()", "=B1*2"]), "A1", "B1", "C1")

    assert now == datetime.now().astimezone().year
    assert double == pytest.approx(chance * 2)


def test_shared_formulas_are_computed_and_stay_shared(no_libreoffice):
    data = by_openpyxl([1, "=A1*$A$2"], [2, "=COPY"], [3, "=COPY"])
    data = patched(data, "<f>A1*", '<f t="shared" ref="B1:B3" si="0">A1*')
    data = patched(data, "<f>COPY</f>", '<f t="shared" si="0"/>')

    assert values(data, "B1", "B2", "B3") == [2, 4, 6]
    assert parts(calculated(document(data)))["xl/worksheets/sheet1.xml"].count(b't="shared"') == 3


def test_array_formulas_fill_their_cells_and_rows():
    data = by_openpyxl(
        *SALES,
        D3=ArrayFormula("D3:D6", "=A1:A4*2"),
        E1=ArrayFormula("E1", '=MAX(IF(B1:B4="apple",A1:A4))'),
        E3=ArrayFormula("E3:E6", "=LEN(B1:B4)"),
        A8="=SUM(D3:E6)",
    )

    assert values(data, "D3", "D4", "D5", "D6", "E1", "E6", "A8") == [2, 5, 6, -8, 3, 2, 21]


def test_a_dynamic_array_spills():
    def fill(_, sheet):
        sheet.write_column("A1", ["b", "a", "b", "c"])
        sheet.write_dynamic_array_formula("C1", "=SORT(UNIQUE(A1:A4))")
        sheet.write_formula("D1", "=COUNTA(ANCHORARRAY(C1))")

    assert values(by_xlsxwriter(fill), "C1", "C2", "C3", "C4", "D1") == ["a", "b", "c", None, 3]


def test_tables_names_and_chinese_sheet_names_are_followed(no_libreoffice):
    def fill(book, sheet):
        columns = [{"header": "单价"}, {"header": "Qty"}, {"header": "Sum", "formula": "=[@单价]*[@Qty]"}]
        sheet.add_table("A1:C3", {"name": "Sales", "columns": columns, "data": [[2, 3], [4, 5]]})
        book.add_worksheet("税 率").write("A1", 0.5)
        book.define_name("税率", "='税 率'!$A$1")
        sheet.write_row("E1", ["=SUM(Sales[Sum])*税率", "='税 率'!A1*4"])

    assert values(by_xlsxwriter(fill), "C3", "E1", "F1") == [20, 13, 2]


def test_dates_count_from_1904_where_the_workbook_says_so(no_libreoffice):
    def from_1904(sheet):
        sheet.parent.epoch = CALENDAR_MAC_1904

    data = by_openpyxl([date(2024, 3, 5), '=TEXT(A1,"yyyy-mm-dd")', "=DATE(2024,3,6)-A1"], then=from_1904)

    assert values(data, "B1", "C1") == ["2024-03-05", 1]


def test_subtotal_leaves_out_hidden_rows():
    def hide(sheet):
        sheet.row_dimensions[2].hidden = True

    assert values(by_openpyxl([1], [2], [4], ["=SUBTOTAL(109,A1:A3)"], then=hide), "A4") == [5]


def test_formulas_written_by_pandas_are_computed():
    out = io.BytesIO()
    pandas.DataFrame({"n": [2, 3], "square": ["=A2^2", "=A3^2"]}).to_excel(
        out, sheet_name="Data", index=False
    )

    assert values(out.getvalue(), "B2", "B3") == [4, 9]


def test_cells_without_addresses_are_found_by_their_order():
    data = patched(patched(by_openpyxl([1, 2, "=A1+B1"]), ' r="B1"', ""), ' r="C1"', "")

    assert values(data, "C1") == [3]


@pytest.mark.parametrize("name", ["errors.xlsx", "pivots.xlsx", "vba.xlsm", "date.xls", "any_sheets.xlsb"])
def test_what_excel_saved_is_left_alone(name):
    assert calculated(document(public_file(f"calamine/{name}").read_bytes(), name)) is None
