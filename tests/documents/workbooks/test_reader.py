import random
import re
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.documents.read import passages
from deskhand.documents.workbooks import loading
from deskhand.documents.workbooks.calculation import calculated
from tests.documents.reading import page
from tests.documents.workbooks.scripted import by_openpyxl, by_xlsxwriter, document, patched

SALES = (["region", "units"], ["East", 40], ["West", 2])


def shown(data, **wanted):
    return page(data, "book.xlsx", **wanted).text


def grid(text):
    return [line for line in text.splitlines() if re.match(r"\d+[| ]", line)]


def formatted(value, code):
    return by_openpyxl([value], then=lambda sheet: setattr(sheet["A1"], "number_format", code))


@pytest.fixture(scope="module")
def orders():
    def fill(book, sheet):
        day = book.add_format({"num_format": "d mmm yy"})
        sheet.write("A1", "Orders")
        sheet.write_row("A3", ["id", "day", "units", "double"])
        for row in range(4, 4004):
            sheet.write_row(f"A{row}", [f"SO-{row}", None, "n/a" if row == 3000 else row])
            sheet.write_datetime(f"B{row}", date(2026, 1, 5), day)
            sheet.write_formula(f"D{row}", f"=C{row}*2", None, "#VALUE!" if row == 3000 else row * 2)
        sheet.set_row(3500, None, None, {"hidden": True})
        sheet.write_row("A4005", ["Total", None, 7])

    return by_xlsxwriter(fill)


def test_a_small_sheet_is_shown_whole_with_its_addresses():
    assert shown(by_openpyxl(*SALES)) == (
        "[book.xlsx: workbook of 1 sheet.]\n"
        '[Sheet "Data": A1:B3, 2 rows of 2 columns below the header in row 1.]\n'
        "row|A|B\n1|region|units\n2|East|40\n3|West|2\n[End of file.]"
    )


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.125, "0.0%", "12.5%"),
        (123, "00000", "00123"),
        (2125550123, "(000) 000-0000", "(212) 555-0123"),
        (-1240.5, '"¥"#,##0.00', "-¥1240.50"),
        (1240.5, "#,##0.00 [$€-407]", "1240.50 €"),
        (0.1 + 0.2, "General", "0.3"),
        (123456789012345, "General", "123456789012345"),
        (46027, 'yyyy"年"m"月"d"日"', "2026-01-05"),
        (12, '0" days"', "12 days"),
        (-1, "yyyy-mm-dd", "-1"),
        (date(1900, 2, 28), "dd/mm/yy", "1900-02-28"),
        (datetime.fromisoformat("2026-01-05T09:30"), "d/m/yy h:mm", "2026-01-05 09:30:00"),
        (time(9, 30), "h:mm", "09:30:00"),
        (timedelta(hours=30), "[h]:mm", "30:00:00"),
        (True, "General", "TRUE"),
        ("00123", "@", '"00123"'),
        ("110101199003071234", "@", '"110101199003071234"'),
        ("TRUE", "General", '"TRUE"'),
        ("a|b\n2|c", "General", '"a|b\\n2|c"'),
        ("x [hidden]", "General", '"x [hidden]"'),
    ],
)
def test_a_value_reads_as_its_format_means_it(value, code, text):
    assert grid(shown(formatted(value, code))) == [f"1|{text}"]


def test_digits_that_a_format_hides_are_kept_and_pointed_out():
    text = shown(formatted(1234.567, "#,##0.0"))

    assert grid(text) == ["1|1234.567"]
    assert "displayed rounded (1234.567 as 1,234.6)" in text


def test_dates_count_from_1904_where_the_workbook_says_so():
    def fill(book, sheet):
        sheet.write_number("A1", 44565, book.add_format({"num_format": 14}))

    assert grid(shown(by_xlsxwriter(fill, date_1904=True))) == ["1|2026-01-05"]


@pytest.mark.parametrize(
    ("above", "header"),
    [
        ([["Sales"]], 2),
        ([["Sales"], [], ["in euros"], []], 5),
        ([["Exported", date(2026, 1, 2)]], 2),
        ([["Sales"], ["Prepared by", "Ann"], []], 4),
        ([[], [], [None, "Sales"]], 4),
    ],
)
def test_what_stands_above_the_header_is_shown_and_not_counted(above, header):
    text = shown(by_openpyxl(*above, ["region", "units", "price"], ["East", 40, 1], [], ["West", 2, 1]))

    assert f"2 rows of 3 columns below the header in row {header}. 1 empty row in between" in text
    assert len(grid(text)) == 3 + sum(map(bool, above))


@pytest.mark.parametrize("beside", [{"E1": "rate", "F1": 0.2}, {"E2": "by", "F2": "Ann"}, {"E1": True}])
def test_cells_beside_a_table_do_not_move_its_header(beside):
    text = shown(
        by_openpyxl(["region", "owner", "units"], ["East", "Bo", "n/a"], ["West", "Cy", 2], **beside)
    )

    assert re.search(r"2 rows of \d columns below the header in row 1", text)


def test_dates_across_the_top_are_a_header():
    text = shown(by_openpyxl(["region", date(2026, 1, 1), date(2026, 2, 1), "total"], ["East", 1, 2, 3]))

    assert "1 row of 4 columns below the header in row 1" in text


def test_a_declared_table_says_where_its_header_is_and_can_be_asked_for():
    data = by_openpyxl(
        ["owner", "Ann"], *SALES, then=lambda sheet: sheet.add_table(Table(displayName="Sold", ref="A2:B4"))
    )

    assert "2 rows of 2 columns below the header in row 2. Tables: 'Sold' A2:B4." in shown(data)
    assert grid(shown(data, part="sold")) == ["2|region|units", "3|East|40", "4|West|2"]


def test_text_that_a_script_would_misread_is_pointed_out():
    text = shown(by_openpyxl(["day", "amount"], ["01/02/2026", "1.240,50"]))

    assert "Column A: in its text cells, AMBIGUOUS, '01/02/2026'" in text
    assert "Column B: in its text cells, decimal commas" in text


def test_what_is_hidden_merged_marked_or_commented_says_so():
    def adorn(sheet):
        sheet.merge_cells("A2:A3")
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
        sheet["B2"].font, sheet["B2"].fill = Font(strike=True), PatternFill("solid", fgColor="FFFF00")
        sheet["D6"].comment = Comment("ask\nBo", "Ann")
        sheet["A1"].hyperlink = "https://example.org/"
        sheet.parent.create_sheet("Old").sheet_state = "hidden"

    data = by_openpyxl(*SALES, then=adorn)

    assert shown(data).splitlines()[2:-1] == [
        "row|A|B [hidden]|D",
        "1|region [link: https://example.org/]|units",
        "2|East [merged A2:A3]|40 [shaded yellow; struck out]",
        "3 [hidden]||2",
        '6|||["comment by Ann: ask\\nBo"]',
        '[Sheet "Old" (hidden): no filled cells.]',
    ]
    assert "3 [hidden]|[merged A2:A3]|2" in shown(data, offset=3)


@pytest.mark.parametrize(
    "data",
    [
        by_openpyxl([1], [2], ["=SUM(A1:A2)"]),
        by_xlsxwriter(lambda _, sheet: sheet.write_column("A1", [1, 2, "=SUM(A1:A2)"])),
    ],
    ids=["no value", "a stand-in 0"],
)
def test_a_formula_from_a_script_is_calculated_or_said_not_to_be(data, monkeypatch):
    assert "3|3 [=SUM(A1:A2)]" in shown(data)
    assert "a script will not find these values stored" in shown(data)

    monkeypatch.setattr(loading, "MOST_FORMULAS", 0)

    assert "3|(not calculated) [=SUM(A1:A2)]" in shown(data)
    with pytest.raises(DeskhandError, match="no value to search for 1 formula"):
        list(passages(document(data), parsers=True))


def test_a_formula_that_nothing_can_calculate_is_never_blank():
    assert "1|(not calculated) [=A1+1]" in shown(by_openpyxl(["=A1+1"]))


@pytest.mark.parametrize("most", [0, 100])
def test_a_calculated_zero_is_a_zero(most, monkeypatch):
    monkeypatch.setattr(loading, "MOST_FORMULAS", most)

    text = shown(calculated(document(by_openpyxl([1, "=A1-1", "=A1+1"]))))

    assert grid(text) == ["1|1|0 [=A1-1]|2 [=A1+1]"]
    assert "calculate" not in text


def test_a_shared_formula_is_given_as_it_stands_in_each_cell():
    data = by_xlsxwriter(
        lambda _, sheet: [sheet.write_formula(n, 1, f"=A{n + 1}+$A$1", None, 5) for n in (0, 1)]
    )
    data = patched(data, "<f>A1+", '<f t="shared" ref="B1:B2" si="0">A1+')
    data = patched(data, "<f>A2+$A$1</f>", '<f t="shared" si="0"/>')

    assert grid(shown(data)) == ["1|5 [=A1+$A$1]", "2|5 [=↑]"]
    assert grid(shown(data, offset=2)) == ["2|5 [=A2+$A$1]"]


def test_a_large_sheet_gives_its_shape_its_types_and_both_ends(orders):
    text = shown(orders)

    assert "A1:D4005, 4,001 rows of 4 columns below the header in row 3. 1 error cell." in text
    assert "Hidden rows, counted here: 3501." in text
    assert "Possibly totals and not data in row 4005." in text
    assert (
        "Columns: A 'id': text; B 'day': 4,000 date, 1 empty; C 'units': 4,000 number, 1 text (row 3000); "
        "D 'double': 3,999 number, 1 error (row 3000), 1 empty; 4,000 formulas."
    ) in text
    assert grid(text)[2] == "4|SO-4|2026-01-05|4|8 [=C4*2]"
    assert grid(text)[-2:] == ["4003|SO-4003|2026-01-05|4003|8006 [=↑]", "4005|Total||7"]
    assert text.endswith('Read on with part="Data", offset=14.]')
    assert estimate(text) < 500


def test_a_sheet_in_unusual_xml_gives_the_same_overview(orders):
    assert shown(patched(orders, '<c r="', '<c  r="')) == shown(orders)


def test_the_footers_lead_through_every_row_once(orders):
    wanted, numbers = {"part": "Data"}, []
    while wanted:
        text = shown(orders, tokens=9000, **wanted)
        assert estimate(text) <= 9000
        assert "3|id|day|units|double" in text
        numbers += [n for line in grid(text) if (n := int(re.match(r"\d+", line)[0])) != 3]
        onward = re.search(r'part="(\w+)", offset=(\d+)\.\]$', text)
        wanted = onward and {"part": onward[1], "offset": int(onward[2])}

    assert numbers == [1, *range(4, 4004), 4005]
    assert text.endswith("End of sheet.]")


@pytest.mark.parametrize(
    "wanted",
    [
        {"part": "Data!B3:C3"},
        {"part": "'data'!$B$3:$C$3"},
        {"part": "B3:B9"},
        {"part": "Data!B:B", "offset": 3},
        {"part": "Last"},
    ],
)
def test_a_range_comes_with_its_header(wanted):
    def name(sheet):
        sheet.parent.defined_names["Last"] = DefinedName("Last", attr_text="Data!$B$3:$B$4")

    assert grid(shown(by_openpyxl(*SALES, then=name), **wanted)) == ["1|units", "3|2"]


def test_limit_counts_rows():
    text = shown(by_openpyxl(*SALES), limit=2)

    assert text.endswith('2|East|40\n[Rows 1-2. Read on with part="Data", offset=3.]')


@pytest.mark.parametrize(
    ("wanted", "said"),
    [
        ({"part": "Date"}, "no part 'Date'. Nearest: 'Data'"),
        ({"part": "Data!nope"}, "'nope' is no range"),
        ({"offset": 9}, "nothing below row 3"),
    ],
)
def test_what_is_not_there_is_refused_with_what_is(wanted, said):
    with pytest.raises(DeskhandError, match=said):
        shown(by_openpyxl(*SALES), **wanted)


def test_a_long_cell_is_cut_in_the_grid_and_whole_on_request():
    data = by_openpyxl(["x" * 2500 + "end"])

    assert "…(+1,503 characters)" in shown(data)
    assert "x" * 500 + "end" in shown(data, part="Data!A1")


def test_the_columns_of_a_wide_sheet_can_all_be_reached():
    data = by_openpyxl([f"c{n}" for n in range(150)], range(150))

    assert '50 more columns: part="Data!CW:ET"' in shown(data, tokens=9000)
    assert grid(shown(data, part="Data!CW:ET"))[1] == "|".join(map(str, [2, *range(100, 150)]))


def test_a_stray_cell_in_the_far_corner_costs_nothing():
    assert grid(shown(by_openpyxl(*SALES, XFD1048576="x")))[-1] == "1048576|||x"


def sheets(count, rows):
    def fill(book, _):
        for n in range(count):
            sheet = book.add_worksheet(f"店 {n}")
            for row in range(rows):
                sheet.write_row(row, 0, [f"item {row}", row] if row else ["name", "units"])

    return by_xlsxwriter(fill)


def test_many_small_sheets_are_all_shown():
    assert len(grid(shown(sheets(40, 3)))) == 120


def test_too_many_sheets_are_listed_and_each_can_be_asked_for():
    data = sheets(200, 3)

    assert (
        'Sheet "店 0": A1:B3, 2 rows of 2 columns below the header in row 1. Header: name, units.'
        in shown(data)
    )
    assert 'Read on with part="[index]", offset=' in shown(data)
    assert 'Sheet "店 199"' in shown(data, part="[index]", offset=201)
    assert grid(shown(data, part="店 199"))[-1] == "3|item 2|2"


@pytest.mark.parametrize("seed", range(6))
def test_no_page_outgrows_its_allowance(seed):
    chance = random.Random(seed)

    def fill(book, _):
        for _ in range(chance.choice([1, 3, 12])):
            sheet, width = book.add_worksheet(), chance.choice([1, 5, 120])
            for row in range(chance.choice([1, 20])):
                sheet.write_row(
                    row, 0, [chance.choice([1.5, "é" * 900, "1,5", "长" * 30]) for _ in range(width)]
                )

    data = by_xlsxwriter(fill)

    for tokens in (500, 2500):
        for wanted in ({}, {"part": "Sheet2"}, {"part": "Sheet2!A:ZZ", "offset": 1}):
            assert estimate(shown(data, tokens=tokens, **wanted)) <= tokens


def test_passages_name_the_cell():
    def adorn(sheet):
        sheet.title, sheet["B2"].number_format = "By region", "#,##0"
        sheet["A2"].comment = Comment("new", "Ann")

    data = by_openpyxl([], ["East", 4000, "=B2*2"], then=adorn)

    assert list(passages(document(data), parsers=True)) == [
        ('sheet "By region"', "By region"),
        ("'By region'!A2", "East"),
        ("'By region'!B2", "4000 (displayed as 4,000)"),
        ("'By region'!C2", "8000"),
        ("'By region'!C2 (formula)", "=B2*2"),
        ("'By region'!A2", "comment by Ann: new"),
    ]


@pytest.mark.parametrize(
    ("old", "new"), [("</sheetData>", ""), ("<v>40</v>", "<v>40"), ('<row r="3"', '<row r="1"')]
)
def test_a_damaged_sheet_is_refused_as_such(old, new):
    with pytest.raises(DeskhandError, match=r"book\.xlsx is damaged"):
        shown(patched(by_openpyxl(*SALES), old, new))


def test_the_command_line_reads_a_range(cli, workspace):
    (workspace / "a.xlsx").write_bytes(by_openpyxl(*SALES, ["Total", "=SUM(B2:B3)"]))

    assert "4|Total|42 [=SUM(B2:B3)]" in cli("read", "a.xlsx", "--part", "Data!4:4").stdout
