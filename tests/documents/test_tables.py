from pathlib import Path

import pytest

from deskhand.core.tokens import estimate
from tests.documents.reading import page


def note(text: str, name: str = "a.csv", codec: str = "utf-8") -> str:
    shown = page(text.encode(codec), name).text
    above, found, _ = shown.partition("]\n" + text + "\n[Lines")
    assert found, "the true text follows the note"
    return above[1:]


def column(*cells: str, name: str = "x") -> str:
    return note(f"key;{name}\n" + "".join(f"k{n};{cell}\n" for n, cell in enumerate(cells))).partition("\n")[
        2
    ]


def test_a_plain_table_gets_one_line():
    text = (Path(__file__).parents[2] / "examples/sales.csv").read_text()

    assert note(text) == (
        "CSV, 24 rows of 4 columns. Separator ',', encoding utf-8. "
        "Header on line 1: 'date', 'region', 'product', 'amount'."
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", "2 rows of 2 columns. Separator ';'"),
        ("a\tb\nx, y\tz\n", "TSV, 1 row of 2 columns. Separator '\\t'"),
        ("a|b\n1|2\n", "Separator '|'"),
        ('a,b\n"x;y;z","two\nlines"\n', "1 row of 2 columns. Separator ','"),
        ("name\nAnn\nBo\n", "2 rows of 1 column"),
        ("sep=;\na;b\n1;2\n", "Header on line 2: 'a', 'b'. Skip the 1 line above it."),
        ("Sales, first quarter\n\na;b\n1;2\n3;4\n", "Header on line 3: 'a', 'b'"),
        ("Sales,,\n,,\nregion,2025,2026\nNorth,1,2\n", "Header on line 3: 'region', '2025', '2026'"),
        ("Exported,2026-01-02\na,b,c\n1,2,3\n4,5,6\n", "Header on line 2"),
        ("Exported,2026-01-02,\na,b,c\n1,2,3\n", "Header on line 2"),
        ("Prepared by,Ann,\n,,\na,b,c\nx,y,z\n", "Header on line 3"),
        ("Account,123\nName,Ann\n\nday,amount\nx,4\ny,5\n", "Header on line 4: 'day', 'amount'"),
        ("Title\n\na;b\nx;2;\ny;4;\n", "Header on line 3: 'a', 'b'"),
        ("a,b\n1,2,\n3,4,\n", "More separators than the header has at the end of lines 2, 3"),
        ("a;b\nx;1,5;\ny;2,5;\n", "Column 'b': decimal commas"),
        ("a;b;c\nx;1,5\ny;2,5\n", "Column 'b': decimal commas"),
        ("a,b,c,d\nx,y,z,1\n,,Total,1\n", "Possibly totals and not data at line 3."),
        ("a,b,\nx,y,z\np,q,r\n", "Header on line 1"),
        ("a,b,\nx,y,z\n", "Header on line 1"),
        (",amount\n0,5\n1,6\n", "Header on line 1: '', 'amount'"),
        ("region,2026-01,2026-02\nNorth,1,2\n", "Header on line 1"),
        (
            "North,12\nSouth,15\n",
            "2 rows of 2 columns. Separator ',', encoding utf-8. Line 1 looks like data",
        ),
        ("1,5;2\n3,5;4\n", "AMBIGUOUS, the separator could also be ','"),
        ('a, b\n1, "x, y"\n', "skipinitialspace"),
        ("a,a\n1,2\n", "Names used more than once: 'a'"),
        ("a,b\n1,2\n\n,\n3,4\n", "Empty rows, not counted, at lines 3, 4."),
        ("a,b\n1,2\na,b\n3,4\n", "The header is repeated at line 3."),
        ("a,b\n1,2\n3\n", "Fewer than 2 cells at line 3."),
        ("a,b\n1,2\n3,4\n5,6,7\n", "More cells than the header's 2 at line 4"),
        ("amount\n1,5\n2,5\n", "More cells than the header's 1 at lines 2, 3"),
        ('a,b\n1,2\n3,"open\n5,6\n', "Broken quoting at line 3"),
        ("地区,金额\n华东,1\n合计,1\n", "Possibly totals and not data at line 3."),
    ],
)
def test_the_note_gives_the_layout(text, said):
    assert said in note(text)


def test_a_bom_is_named_as_a_script_needs_it():
    assert "encoding utf-8-sig. It starts with a BOM. Header on line 1: 'a'" in note(
        "a,b\n", codec="utf-8-sig"
    )


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["12,5", "1,250"], "decimal commas ('12,5')."),
        (["1.240,00"], "decimal commas ('1.240,00'); '.' separates thousands"),
        (["1,240", "3.5"], "',' separates thousands ('1,240')"),
        (["1 240,5"], "' ' separates thousands"),
        (["1,234", "12"], "AMBIGUOUS, the ',' in '1,234' may mark decimals or thousands"),
        (["1.234"], "AMBIGUOUS, the '.' in '1.234'"),
        (["1,5", "2.5"], "AMBIGUOUS, decimal commas and points are mixed"),
        (["$12.50"], "units, signs or characters to convert ('$12.50')"),
        (["(12.50)"], "'(12.50)' is probably negative"),
        (["00123"], "read as text, or digits are lost ('00123')"),
        (["110101199003071234"], "read as text"),
        (['="00123"'], "wrapped so that a spreadsheet keeps them as text"),
        (["5. März 2026", "18 févr. 2026", "1 dic 2026"], "dates are spelled like '5. März 2026'."),
        (["1.10101E+17"], "may have rounded"),
        (["１２"], "full-width digits"),
        (["1", "2", "n/a", ""], "not all are numbers ('n/a'); 1 empty"),
        (["01/02/2026"], "AMBIGUOUS, '01/02/2026' may have the day or the month first"),
        (["01/02/2026", "13/02/2026"], "the day first ('13/02/2026')"),
        (["01/02/2026", "2/13/2026 9:30"], "the month first ('2/13/2026 9:30')"),
        (["13/02/2026", "02/13/2026"], "AMBIGUOUS, dates have both"),
        (["26/01/05"], "the year has two digits"),
        (["2026年1月5日"], "dates are spelled like"),
        (["2026-01-05", "6 Jan 2026"], "spelled in several ways"),
        (["North", "NORTH."], "differ only in spelling ('North', 'NORTH.')"),
        (["North", " South"], "spaces round values (' South')"),
    ],
)
def test_the_note_warns_of_values_that_would_be_misread(cells, said):
    assert said in column(*cells)


@pytest.mark.parametrize(
    "cells", [["1.5", "-2", "1.234"], ["0.125"], ["2026-01-05T09:30:00Z"], ["46027"], [""]]
)
def test_plain_values_get_no_remark(cells):
    assert column(*cells) == ""


def test_day_numbers_under_a_date_heading_are_pointed_out():
    assert "spreadsheet date" in column("46027", name="Order date")


def test_the_note_says_how_much_of_a_large_table_it_covers():
    text = page(b"a,b\n" + (b"1," + b"x" * 97 + b"\n") * 100_000, "a.csv").text

    assert "at least 83,887 rows" in text
    assert "The whole file has 100,001 lines." in text
    assert "the first 25,000 rows only" in text


def test_a_long_note_leaves_room_for_the_text():
    data = "\n".join(";".join(f"{start}{n}" for n in range(150)) for start in ("c", "1,", "2,")).encode()

    text = page(data, "a.csv", tokens=600).text

    assert "(this note is cut)]\nc0;c1;" in text
    assert estimate(text) <= 600


def test_odd_rows_beyond_those_listed_are_counted():
    shown = page(b"a,b\n" + b"1,2\n\n" * 30 + b"1,2\n", "a.csv")

    assert "lines 3, 5, 7, 9, 11, 13, 15, 17 (30 rows in all)" in shown.text


def test_a_large_table_gives_its_column_types_and_its_last_row():
    rows = (f"{n:05},2026-01-05,{'n/a' if n == 70 else n},x\n" for n in range(1, 201))

    text = page(("id,day,units,label\n" + "".join(rows)).encode(), "a.csv").text

    assert "Last row, on line 201: '00200', '2026-01-05', '200', 'x'." in text
    assert "Columns: 'id': code; 'day': date; 'units': 199 number, 1 text (line 71); 'label': text." in text
