import io

import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from pypdf.annotations import Text

from deskhand.documents.document import Document
from deskhand.documents.libreoffice import converted
from deskhand.documents.pdf import inspector
from tests.documents.pdf.making import SONG, document, edited, made, written
from tests.public import public_file


def inspected(data):
    return inspector.inspect(document(data))


def flaws(data):
    return [str(flaw) for flaw in inspected(data).flaws]


def test_a_sound_file_has_no_flaw_and_its_blank_page_is_a_note():
    found = inspected(made("Sales – 5 €", "", written("Café", "Vera")))

    assert (found.summary, found.flaws, found.notes) == ("PDF, 3 pages", (), ("Blank: page 2.",))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (made("", " "), "Every page is blank"),
        (edited(made("one"), lambda pdf: pdf.remove_page(0)), "no pages"),
        (made("one")[:-8], "cut off"),
        (made("one", encrypt="secret"), "password"),
        (made("one", "Dear {{name}},"), "page 2: The placeholder '{{name}}'"),
        (made("wide " * 30), "page 1: Text runs off the page"),
        (made("line\n" * 60), "page 1: Text runs off the page"),
    ],
    ids=["blank", "empty", "cut", "locked", "placeholder", "wide", "long"],
)
def test_a_flaw_is_named(data, cause):
    (flaw,) = flaws(data)

    assert cause in flaw


def test_cropping_is_not_overflow():
    def crop(pdf):
        pdf.pages[0].cropbox.top = 740

    assert not flaws(edited(made("hidden\n\nshown"), crop))


@pytest.mark.parametrize("font", ["Helvetica", "Vera"])
def test_chinese_in_a_latin_font_is_a_flaw(font):
    (flaw,) = inspected(made("fine", written("Q3 季度销售 report", font))).flaws

    assert (flaw.place, flaw.count, flaw.excusable) == ("page 2", 4, False)
    assert "Q3" in flaw.what and "report" in flaw.what


def test_a_square_bullet_is_no_missing_glyph():
    assert not flaws(made("■ first\n■ second"))


def test_a_chinese_font_that_is_not_embedded_is_a_note():
    found = inspected(made(written("季度销售", SONG)))

    assert not found.flaws
    assert SONG in found.notes[0]


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("kind", [3, 42])
@pytest.mark.parametrize(("title", "missing"), [("季度销售", [4]), ("−5 °C ≤ α", [])])
def test_a_chart_whose_font_lacks_its_title_is_a_flaw(kind, title, missing):
    with rc_context({"pdf.fonttype": kind, "font.family": "DejaVu Sans"}):
        figure = Figure()
        figure.suptitle(title)
        figure.savefig(out := io.BytesIO(), format="pdf")

    assert [flaw.count for flaw in inspected(out.getvalue()).flaws] == missing


def test_boxes_from_libreoffice_are_told_from_what_it_could_draw():
    # No font has a character that Unicode has not assigned.
    source = io.BytesIO("\ufeff季度销售 Ünïcödé □ “é”\nSign \u0378 here".encode())

    (flaw,) = inspector.inspect(converted(Document("a.txt", source), "pdf")).flaws

    assert flaw.count == 1
    assert "Sign" in flaw.what


def test_what_libraries_drop_is_counted():
    def change(pdf):
        pdf.add_annotation(0, Text(rect=(0, 0, 20, 20), text="Why?"))
        pdf.add_outline_item(title="Terms", page_number=0)
        pdf.add_attachment("a.xml", b"<a/>")

    data = edited(made(lambda canvas: canvas.acroForm.textfield(name="name")), change)

    assert inspected(data).parts == {"form fields": 1, "annotations": 1, "bookmarks": 1, "attachments": 1}


def test_a_long_file_says_how_far_it_was_checked():
    assert inspected(made(*["text"] * 301)).notes == ("Only the first 300 of its 301 pages were checked.",)


def test_public_files_raise_no_false_alarm():
    found = {path.name: flaws(path.read_bytes()) for path in public_file("").rglob("*.pdf")}

    # These two do print NaN in their cells, and XXX for a vehicle's number.
    assert "'NaN'" in "".join(found.pop("car_inventory.pdf"))
    assert "'XXX'" in "".join(found.pop("REPAIR-2022-INV-001_multipage.pdf"))
    assert found and not any(found.values())
