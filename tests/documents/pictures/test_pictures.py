import io

import pytest
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from deskhand.documents import ocr
from deskhand.documents.document import Document
from deskhand.documents.pictures import inspector, reader
from tests.documents.pdf.making import following, photographed
from tests.documents.reading import page
from tests.documents.test_images import saved, sent


def flaws(data):
    return [flaw.what for flaw in inspector.inspect(Document("a.png", io.BytesIO(data))).flaws]


@pytest.fixture
def fax():
    pages = [photographed("First sheet"), photographed("Second sheet", (300, 100))]
    return saved(pages[0], "TIFF", save_all=True, append_images=pages[1:])


def test_a_picture_comes_with_its_text():
    data = saved(photographed("合计金额 1250.00"), "JPEG")

    shown = page(data, "a.jpg")

    assert shown.text.splitlines()[1].replace(" ", "") == "合计金额1250.00"
    assert "OCR" in shown.text and sent(shown).size == (800, 400)
    assert not list(reader.passages(Document("a.jpg", io.BytesIO(data), ocr=False)))


def test_a_picture_with_no_text_is_only_described():
    data = saved(Image.effect_mandelbrot((400, 300), (-2, -1.5, 1, 1.5), 50), "PNG")

    assert page(data, "a.png").text == "[a.png: PNG image, 400x300 pixels]"


def test_a_long_screenshot_is_legible_and_read_in_stretches():
    data = saved(
        photographed("\n\n\n\n".join(f"Message number {n} of the chat" for n in range(8)), (250, 1500)),
        "PNG",
    )

    shown = page(data, "a.png", limit=4).text

    assert shown.splitlines()[-2] == "Message number 3 of the chat"
    assert following(shown) == ("1", 5)


def test_part_chooses_the_page_of_a_tiff(fax):
    shown = page(fax, "a.tif", part="2")

    assert "[Page 2, by OCR]\nSecond sheet\n" in shown.text and "First" not in shown.text
    assert sent(shown).size == (600, 200)


def test_without_ocr_the_pages_of_a_tiff_are_called_unread(fax, monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)

    assert "Unread: pages 1-2." in page(fax, "a.tif").text


def test_one_colour_is_a_flaw_but_white_on_transparent_is_not():
    logo = Image.new("RGBA", (20, 20))
    assert "all one colour" in flaws(saved(logo, "PNG"))[0]
    assert "all one colour" in flaws(saved(Image.new("RGB", (20, 20), "navy"), "JPEG"))[0]

    ImageDraw.Draw(logo).line((0, 0, 20, 20), "white")
    assert not flaws(saved(logo, "PNG"))


def test_glyphs_recorded_as_missing_are_a_flaw():
    chart, chunks = Image.linear_gradient("L"), PngInfo()
    chunks.add_text("Warning", "Missing glyphs: 季度")

    assert "'季度' was drawn as boxes" in flaws(saved(chart, "PNG", pnginfo=chunks))[0]
    assert "'季度' was drawn as boxes" in flaws(saved(chart, "JPEG", comment="Missing glyphs: 季度"))[0]


def test_a_cut_picture_does_not_pass():
    assert "damaged" in flaws(saved(Image.linear_gradient("L"), "PNG")[:200])[0]
