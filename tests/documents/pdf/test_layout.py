import io

import docx
import pytest
from reportlab.platypus import Table

from deskhand.documents.document import Document
from deskhand.documents.libreoffice import converted
from tests.documents.pdf.making import SONG, lines, made, written


def table(rows, *style, **options):
    def draw(canvas):
        drawn = Table(rows, style=list(style), **options)
        drawn.drawOn(canvas, 30, 760 - drawn.wrapOn(canvas, 540, 700)[1])

    return made(draw)


GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
LEDGER = [["", "Debit", "Credit", "Balance"], ["Rent", "9", "", "1"], ["Sale", "", "5", "6"]]


@pytest.mark.parametrize("rules", [(), (GRID,), (("BOX", *GRID[1:]),)], ids=["none", "grid", "frame"])
@pytest.mark.parametrize(("headings", "numbers"), [("LEFT", "RIGHT"), ("CENTER", "RIGHT"), ("RIGHT", "LEFT")])
def test_a_number_stays_under_its_heading_however_they_are_aligned(rules, headings, numbers):
    style = (("ALIGN", (1, 0), (-1, 0), headings), ("ALIGN", (1, 1), (-1, -1), numbers))

    assert lines(table(LEDGER, *rules, *style, colWidths=120)) == [
        "| | Debit | Credit | Balance |",
        "| Rent | 9 | | 1 |",
        "| Sale | | 5 | 6 |",
    ]


def test_a_table_keeps_its_columns_past_a_line_across_it():
    across = "The northern region, which includes all of the islands"

    shown = lines(made(f"Item\tDebit\tCredit\nRent\t9\n{across}\nSale\t\t5\n\t\t7"))

    assert shown[-2:] == ["| Sale | | 5 |", "| | | 7 |"]


def test_columns_with_no_heading_are_not_taken_for_one():
    assert lines(made("Rent\t9\nSale\t\t5")) == ["| Rent | 9 | |", "| Sale | | 5 |"]


def test_ruled_cells_may_wrap_span_and_be_empty():
    rows = [["项目", "上半年", "", ""], ["", "一季度", "二季度", ""], ["办公\n用品", "12", "34", ""]]

    shown = lines(table(rows, GRID, ("SPAN", (1, 0), (2, 0)), ("FONT", (0, 0), (-1, -1), SONG), colWidths=80))

    assert shown == ["| 项目 | 上半年 | ← | |", "| | 一季度 | 二季度 | |", "| 办公用品 | 12 | 34 | |"]


def test_rows_with_no_rule_between_them_stay_apart():
    rules = [("LINEBEFORE", *GRID[1:]), ("BOX", *GRID[1:]), ("LINEBELOW", (0, 0), (-1, 0), 1, "black")]

    shown = lines(table([["Item", "In", "Out"], ["Rent", "", "9"], ["Sale", "5", ""]], *rules))

    assert shown[1:] == ["| Rent | | 9 |", "| Sale | 5 | |"]


@pytest.mark.parametrize("across_first", [False, True])
@pytest.mark.parametrize(("columns", "drop"), [(2, 0), (2, 5), (3, 0)])
def test_columns_of_prose_are_read_one_after_the_other(columns, drop, across_first):
    places = [(column, row) for column in range(columns) for row in range(8)]
    title = "A title that runs over the whole width of the page, above all of the columns that are on it"

    def draw(canvas):
        written(title)(canvas)
        canvas.setFont("Helvetica", 9)
        for column, row in sorted(places, key=lambda place: place[::-1]) if across_first else places:
            canvas.drawString(40 + column * 170, 720 - row * 12 - column * drop, line(column, row))

    def line(column, row):
        return f"this is line {row} of the text in column {column}"

    assert lines(made(draw)) == [title, *(line(*place) for place in places)]


def test_long_descriptions_do_not_make_a_table_into_prose():
    rows = [[f"a long description of item number {n}", f"a long remark on the item {n}", n] for n in range(8)]

    assert (
        lines(table(rows))[5] == "| a long description of item number 5 | a long remark on the item 5 | 5 |"
    )


def test_a_justified_chinese_page_in_two_columns_reads_in_order():
    prose = "".join(f"第{n}季度的销售额比上一年同期增长，主要来自华东地区的新客户。" for n in range(60))
    source = docx.Document()
    source.sections[0]._sectPr.xpath("w:cols")[0].set(docx.oxml.ns.qn("w:num"), "2")
    source.add_paragraph(prose).alignment = 3
    source.save(out := io.BytesIO())
    pdf = converted(Document("a.docx", out), "pdf").file
    pdf.seek(0)

    shown = "".join(lines(pdf.read()))

    assert len(shown) > 1000
    assert shown == prose[: len(shown)]
