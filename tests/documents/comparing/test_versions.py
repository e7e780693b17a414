"""Two versions of a file, compared as the parsing child does it."""

import io

import docx
import openpyxl
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from deskhand.documents.comparing import workbooks
from deskhand.documents.comparing.alignment import equal_pairs, merged
from deskhand.documents.content import ParserNeeded
from deskhand.documents.jobs import Comparing


def compared(name, before, after, *, parsers=True):
    job = Comparing(name, ("gb18030",), len(before))
    return job.run(io.BytesIO(before + after), parsers=parsers).difference


def saved(document, *options):
    document.save(out := io.BytesIO(), *options)
    return out.getvalue()


def changed(diff):
    lines = (line for hunk in diff.hunks for line in hunk if line.mark != "same")
    return [(line.mark, line.after or line.before or line.note, line.text) for line in lines]


def book(**sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(made)


def sales(items):
    rows = [[name, n, price, f"=B{row}*C{row}"] for row, (name, n, price) in enumerate(items, 2)]
    return [["Item", "Count", "Price", "Sum"], *rows, ["Total", None, None, f"=SUM(D2:D{len(rows) + 1})"]]


def edits(sheet):
    return {
        f"{column.after}{row.after}": tuple(each and each.value for each in (cell.before, cell.after))
        for row in sheet.rows
        for column, cell in zip(sheet.columns, row.cells, strict=True)
        if cell.changed and row.before and row.after
    }


ITEMS = [(f"item {n}", n % 3 + 1, 100 + n) for n in range(30)]
TOTAL = sum(n * price for _, n, price in ITEMS)


@given(st.lists(st.integers(0, 6)), st.lists(st.integers(0, 6)))
def test_an_alignment_keeps_both_orders_and_pairs_only_equals(a, b):
    aligned = list(merged(equal_pairs(a, b), len(a), len(b)))

    assert [i for i, _ in aligned if i is not None] == list(range(len(a)))
    assert [j for _, j in aligned if j is not None] == list(range(len(b)))
    assert all(a[i] == b[j] for i, j in aligned if None not in (i, j))


def test_text_is_compared_by_line_whatever_its_encoding_and_endings():
    before, after = "客户,金额\r\n甲公司,100\r\n乙公司,200\r\n", "客户,金额\n甲公司,100\n乙公司,250\n"

    diff = compared("a.csv", before.encode("gb18030"), after.encode(), parsers=False)

    assert changed(diff) == [("removed", 3, "乙公司,200"), ("added", 3, "乙公司,250")]
    assert compared("a.csv", before.encode(), before.replace("\r", "").encode()).why == "alike"


def test_many_scattered_changes_are_counted_exactly_and_shown_in_part():
    before = "".join(f"line {n}\n" for n in range(50_000)).encode()
    after = before.replace(b"00\n", b"00!\n")

    diff = compared("a.txt", before, after)

    assert (diff.added, diff.removed, diff.cut, sum(map(len, diff.hunks))) == (499, 499, True, 1000)
    with pytest.raises(ParserNeeded):
        compared("a.txt", before, after, parsers=False)


def test_a_long_line_is_shown_where_it_differs():
    diff = compared("a.json", b"x" * 9000 + b"old" + b"y" * 9000, b"x" * 9000 + b"new" + b"y" * 9000)

    [(_, _, old), (_, _, new)] = changed(diff)
    assert "xoldy" in old and "xnewy" in new and len(new) < 2100


def test_an_inserted_row_is_one_row_and_the_formulas_that_follow_it_are_no_change():
    before = book(Sales=sales(ITEMS), Notes=[["Last", "=Sales!D31"]])
    after = book(Sales=sales([ITEMS[0], ("new", 2, 50), *ITEMS[1:]]), Notes=[["Last", "=Sales!D32"]])

    [sheet] = compared("a.xlsx", before, after).sheets

    assert [(row.before, row.after) for row in sheet.rows] == [(None, 3), (32, 33)]
    assert edits(sheet) == {"D33": (str(TOTAL), str(TOTAL + 100))}
    total = sheet.rows[1].cells[3]
    assert (total.before.formula, total.after.formula) == ("=SUM(D2:D31)", "=SUM(D2:D32)")


def test_rows_are_told_apart_when_all_of_them_changed_and_one_went():
    dearer = [(name, n, price + 1) for name, n, price in ITEMS if name != "item 4"]

    [sheet] = compared("a.xlsx", book(Sales=sales(ITEMS)), book(Sales=sales(dearer))).sheets

    assert [(row.before, row.after) for row in sheet.rows if not (row.before and row.after)] == [(6, None)]
    assert edits(sheet)["C6"] == ("105", "106") and "A6" not in edits(sheet)


def test_columns_and_sheets_that_come_go_or_are_renamed():
    rows = [["Name", "Code", "Twice"], ["a", 1, "=B2*2"], ["b", 2, 4]]
    wider = [["Name", "City", "Code", "Twice"], ["a", "Oslo", 1, "=C2*2"], ["b", "Rome", "2", "=C3*2"]]

    diff = compared(
        "a.xlsx", book(P=rows, Old=[["x"]], Draft=[["d"]]), book(P=wider, New=[["y"]], Final=[["d"]])
    )

    assert [(s.before, s.after) for s in diff.sheets] == [
        ("P", "P"),
        (None, "New"),
        ("Draft", "Final"),
        ("Old", None),
    ]
    assert edits(diff.sheets[0]) == {
        "B1": (None, "City"),
        "B2": (None, "Oslo"),
        "B3": (None, "Rome"),
        "C3": ("2", '"2"'),
        "D3": ("4", "4"),
    }


def test_a_workbook_is_cut_to_its_limits_around_what_changed(monkeypatch):
    rows = [[row * 100 + column for column in range(40)] for row in range(150)]
    before, after = book(S=rows), book(S=[[*row[:-1], -1] for row in rows])

    [sheet] = compared("a.xlsx", before, after).sheets

    assert (len(sheet.rows), len(sheet.columns), sheet.cells_changed, sheet.cut) == (100, 20, 150, True)
    assert edits(sheet)["AN1"] == ("39", "-1")
    monkeypatch.setattr(workbooks, "MOST_CELLS", 5999)
    assert compared("a.xlsx", before, after).why == "large"


def test_word_is_compared_by_paragraph_and_table_row():
    def letter(paragraphs, price, header):
        made = docx.Document()
        made.sections[0].header.paragraphs[0].text = header
        for text in paragraphs:
            made.add_paragraph(text)
        for cell, text in zip(made.add_table(1, 2).rows[0].cells, ("Price", price), strict=True):
            cell.text = text
        return saved(made)

    diff = compared(
        "a.docx", letter(["One", "Two"], "5", "Draft"), letter(["One", "New", "Two"], "6", "Final")
    )

    assert changed(diff) == [
        ("removed", "header", "Draft"),
        ("added", "header", "Final"),
        ("added", 2, "New"),
        ("removed", "table", "Price | 5"),
        ("added", "table", "Price | 6"),
    ]


def deck(*titles):
    made = pptx.Presentation()
    for title in titles:
        made.slides.add_slide(made.slide_layouts[5]).shapes.title.text = title
    return saved(made)


def pdf(*pages):
    canvas = Canvas(out := io.BytesIO())
    for text in pages:
        canvas.drawString(72, 700, text)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


@pytest.mark.parametrize(("name", "make", "unit"), [("a.pptx", deck, "slide"), ("a.pdf", pdf, "page")])
def test_an_inserted_slide_or_page_leaves_the_others_unchanged(name, make, unit):
    diff = compared(name, make("Aims", "Costs", "Dates"), make("Aims", "Risks", "Costs", "Dates"))

    assert (diff.unit, changed(diff)) == (unit, [("added", 2, "Risks")])
    with pytest.raises(ParserNeeded):
        compared(name, b"", make("Aims"), parsers=False)


def test_pictures_come_side_by_side_and_other_formats_not_at_all():
    small, large = (saved(Image.new("RGB", size), "PNG") for size in ((4, 3), (4000, 30)))

    diff = compared("a.png", small, large)

    assert [(each.width, each.height) for each in (diff.before, diff.after)] == [(4, 3), (4000, 30)]
    assert compared("a.bin", b"\0\1\2", b"\0\1\3").why == compared("a.png", b"text", small).why == "other"
