import io
import zipfile

import pytest
from PIL import Image
from pptx import Presentation
from pptx_edit import copy_slide, move_slide, remove_empty_placeholders, remove_slide, replace, set_text


@pytest.fixture
def deck():
    made = Presentation()
    for title in "ABC":
        made.slides.add_slide(made.slide_layouts[1]).shapes.title.text = title
    return made


def reopened(deck):
    deck.save(file := io.BytesIO())
    names = zipfile.ZipFile(file).namelist()
    assert len(names) == len(set(names))
    return Presentation(file)


def test_slides_are_removed_copied_and_moved(deck):
    Image.new("RGB", (4, 4), "red").save(picture := io.BytesIO(), "PNG")
    first, second, _ = deck.slides
    second.notes_slide.notes_text_frame.text = "Only on the second"
    second.shapes.add_picture(picture, 0, 0)

    remove_slide(deck, first)
    twin = copy_slide(deck, second)
    set_text(twin.shapes.title, "D")
    remove_empty_placeholders(twin)
    move_slide(deck, twin, 1)

    slides = reopened(deck).slides
    assert [slide.shapes.title.text for slide in slides] == ["D", "B", "C"]
    assert (slides[0].shapes[1].image.blob, slides[0].has_notes_slide) == (picture.getvalue(), False)


def test_new_text_keeps_the_look_of_the_old(deck):
    body = deck.slides[0].placeholders[1]
    for text in ("In {{qua", "rter}} and {{quarter}}"):
        run = body.text_frame.paragraphs[0].add_run()
        run.text, run.font.italic = text, True

    assert (replace(deck, "{{quarter}}", "Q3"), body.text) == (2, "In Q3 and Q3")
    set_text(body, "one\ntwo")

    paragraphs = reopened(deck).slides[0].placeholders[1].text_frame.paragraphs
    assert [(p.text, p.runs[0].font.italic) for p in paragraphs] == [("one", True), ("two", True)]
