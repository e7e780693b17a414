import base64
import io
import re
import zipfile

import openpyxl
import pptx
import pypdf
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import PatternFill
from PIL import Image
from pptx.dml.color import RGBColor
from reportlab.pdfgen.canvas import Canvas

from deskhand.core.errors import DeskhandError
from deskhand.documents import libreoffice
from deskhand.documents.document import Document, Wanted
from deskhand.documents.rendering import render

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def drawn(name, file, part=None, offset=None):
    page = render(Document(name, file), Wanted(9000, part, offset))
    return page.text, [primaries(image) for image in page.images]


def primaries(image):
    picture = Image.open(io.BytesIO(base64.b64decode(image.base64))).convert("RGB")
    return {colour for count, colour in picture.getcolors(1 << 22) if count > 50} & {RED, GREEN, BLUE}


def saved(thing):
    thing.save(file := io.BytesIO())
    return file


def pdf(*colours):
    canvas = Canvas(file := io.BytesIO())
    for colour in colours:
        canvas.setFillColorRGB(*(level / 255 for level in colour))
        canvas.rect(100, 100, 100, 100, fill=1)
        canvas.showPage()
    canvas.save()
    return file


@pytest.fixture(scope="module")
def workbook():
    book = openpyxl.Workbook()
    book.active["A1"] = "Another sheet"
    book.active.print_area = "A1:B2"
    sheet = book.create_sheet("销售 '26")
    for row in range(1, 151):
        sheet.append([row] * 14)
    sheet.print_area, sheet.sheet_state = "A1:B2", "hidden"
    sheet["A1"].fill = PatternFill("solid", fgColor="FF0000")
    sheet["N150"].fill = PatternFill("solid", fgColor="00FF00")
    for holder, place in ((sheet, ("P3",)), (book.create_chartsheet("Chart"), ())):
        chart = BarChart()
        chart.add_data(Reference(sheet, 2, 1, 2, 5))
        chart.series[0].graphicalProperties.solidFill = "0000FF"
        holder.add_chart(chart, *place)
    book.create_sheet("Empty")
    return saved(book)


def test_a_range_gives_a_picture_of_each_page():
    text, pictures = drawn("a.pdf", pdf(RED, GREEN, BLUE, RED), "2-3")

    assert pictures == [{GREEN}, {BLUE}]
    assert text == '[Pages 2-3 of 4 of a.pdf. See on with part="4", picture=true.]'


def test_a_long_range_is_cut_at_the_limit_and_says_how_to_go_on():
    text, pictures = drawn("a.pdf", pdf(*[RED] * 9), "1-8")

    assert len(pictures) == 6
    assert 'at most 6 pictures. See on with part="7-8"' in text


@pytest.mark.parametrize(("part", "said"), [("3", "has 2 pages"), ("0", "from 1"), ("one", "a page number")])
def test_a_page_that_is_not_there_is_refused(part, said):
    with pytest.raises(DeskhandError, match=said):
        drawn("a.pdf", pdf(RED, RED), part)


def test_a_page_inside_an_archive_is_drawn():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("in/a.pdf", pdf(RED, GREEN, BLUE).getvalue())

    text, pictures = drawn("a.zip", file, "in/a.pdf/2")

    assert pictures == [{GREEN}]
    assert 'part="in/a.pdf/3"' in text


def test_a_locked_or_damaged_pdf_is_named_as_such():
    writer = pypdf.PdfWriter(clone_from=pdf(RED))
    writer.encrypt("secret")
    writer.write(locked := io.BytesIO())

    with pytest.raises(DeskhandError, match="needs a password"):
        drawn("a.pdf", locked)
    with pytest.raises(DeskhandError, match="cut off"):
        drawn("a.pdf", io.BytesIO(pdf(RED).getvalue()[:300]))


def test_a_hidden_slide_keeps_its_number():
    deck = pptx.Presentation()
    for colour in (RED, GREEN, BLUE):
        fill = deck.slides.add_slide(deck.slide_layouts[6]).background.fill
        fill.solid()
        fill.fore_color.rgb = RGBColor(*colour)
    deck.slides[0].element.set("show", "0")

    text, pictures = drawn("a.pptx", saved(deck), "1-2")

    assert pictures == [{RED}, {GREEN}]
    assert "Slides 1-2 of 3 of a.pptx, drawn by LibreOffice" in text


def test_a_sheet_is_drawn_in_its_whole_width_from_the_top_and_then_on(workbook):
    top, pictures = drawn("a.xlsx", workbook, "销售 '26")
    last, onward = map(int, re.search(r"rows 1-(\d+),.* offset=(\d+)", top).groups())
    rest, more = drawn("a.xlsx", workbook, "销售 '26", onward)

    assert (pictures, more, onward) == ([{RED, BLUE}], [{GREEN}], last + 1)
    assert "is hidden" in top
    assert f"rows {onward}-" in rest
    assert "the end of the sheet" in rest


def test_a_chart_sheet_is_drawn_and_an_empty_sheet_is_not(workbook):
    assert drawn("a.xlsx", workbook, "chart")[1] == [{BLUE}]
    assert drawn("a.xlsx", workbook, "Empty") == (
        "[Sheet 'Empty' (4 of 4) of a.xlsx has nothing to draw from row 1 on.]",
        [],
    )


def test_a_wrong_sheet_name_gets_the_nearest(workbook):
    with pytest.raises(DeskhandError, match="Nearest: 'Empty'"):
        drawn("a.xlsx", workbook, "Emty")


def test_an_svg_is_drawn():
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 90"><circle r="50" fill="red"/></svg>'

    assert drawn("a.svg", io.BytesIO(svg))[1] == [{RED}]


def test_text_has_no_picture():
    with pytest.raises(DeskhandError, match="Read it without `picture`"):
        drawn("a.csv", io.BytesIO(b"a,b\n"))


def test_without_libreoffice_only_a_pdf_is_drawn(workbook, monkeypatch):
    monkeypatch.setattr(libreoffice, "PLACES", {})

    assert drawn("a.pdf", pdf(RED))[1] == [{RED}]
    with pytest.raises(DeskhandError, match=r"A picture of a\.xlsx needs LibreOffice"):
        drawn("a.xlsx", workbook)
