import io

import docx
import openpyxl
import pptx
import pytest
from PIL import Image

from deskhand.documents.ooxml.parts import inventory
from tests.documents.workbooks.scripted import by_xlsxwriter, document, saved
from tests.public import public_file


def picture():
    out = io.BytesIO()
    Image.new("RGB", (8, 8)).save(out, "PNG")
    return io.BytesIO(out.getvalue())


def rich(book, sheet):
    sheet.write_column("A1", [1, 2, "=A1+A2"])
    sheet.write_rich_string("A5", "plain ", book.add_format({"bold": True}), "bold")
    sheet.write_rich_string("A6", "Q3 ", book.add_format({"font_name": "宋体"}), "销售")
    for cell in ("C1", "C5"):
        sheet.insert_image(cell, "same.png", {"image_data": picture()})
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "=Data!$A$1:$A$3"})
    chart.set_style(37)
    sheet.insert_chart("E1", chart)
    sheet.insert_textbox("E20", "Read me")
    sheet.insert_button("H1", {"caption": "Go"})
    sheet.write_comment("A1", "Checked")
    sheet.add_sparkline("B1", {"range": "A1:A3"})
    sheet.conditional_format("A1:A3", {"type": "data_bar", "data_bar_2010": True})
    sheet.data_validation("B2", {"validate": "list", "source": ["a", "b"]})


@pytest.mark.filterwarnings("ignore")
def test_exactly_what_openpyxl_drops_goes_missing():
    data = by_xlsxwriter(rich)
    kept = {
        "charts": 1,
        "comments": 1,
        "conditional formats": 1,
        "data validations": 1,
        "pictures": 2,
        "sheets": 1,
    }
    dropped = dict.fromkeys(
        (
            "chart styles",
            "form controls",
            "shapes and text boxes",
            "sparklines",
            "texts with mixed formatting",
        ),
        1,
    )

    def after(**options):
        return inventory(document(saved(openpyxl.load_workbook(io.BytesIO(data), **options))))

    assert inventory(document(data)) == kept | dropped | {"sheets with formulas": 1}
    assert after() == kept | {"sheets with formulas": 1}
    assert after(data_only=True) == kept


def test_a_picture_is_gone_from_a_document_though_its_file_stays():
    report = docx.Document()
    for _ in range(2):
        report.add_picture(picture())
    report.add_comment(report.add_paragraph("Text").runs, "Why?")
    before = inventory(document(saved(report)))

    report.paragraphs[0].text = "Replaced"

    assert before == {"comments": 1, "pictures": 2}
    assert inventory(document(saved(report))) == {"comments": 1, "pictures": 1}


def test_a_slides_placeholders_are_not_shapes():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[1]).shapes
    shapes.add_textbox(0, 0, 9, 9)
    shapes.add_movie(io.BytesIO(b"film"), 0, 0, 9, 9, mime_type="video/mp4")

    assert inventory(document(saved(deck))) == {"shapes and text boxes": 1, "videos and sounds": 1}


@pytest.mark.parametrize(
    ("name", "noun"),
    [
        ("vba.xlsm", "macro projects"),
        ("pivots.xlsx", "pivot tables"),
        ("errors.xlsx", "links to other workbooks"),
    ],
)
def test_what_only_excel_makes_is_counted(name, noun):
    assert noun in inventory(document(public_file(f"calamine/{name}").read_bytes()))
