import io
import random

import pptx
import pypdfium2 as pdfium
from pptx.util import Pt

from deskhand.documents import libreoffice
from deskhand.documents.document import Document
from deskhand.documents.font_faces import faces_in
from deskhand.documents.font_files import chinese_font
from deskhand.documents.slides.deck import Deck
from deskhand.documents.slides.placement import placed
from deskhand.documents.slides.shapes import shapes_of
from tests.documents.slides.making import CHINESE, ENGLISH, box, in_arial, new_slide, replaced, saved, table


def random_deck(count):
    chance, deck = random.Random(3), pptx.Presentation()
    for number in range(count):
        slide, words = new_slide(deck=deck)[1], (ENGLISH, CHINESE)[number % 2]
        text = "\n".join(
            (words * 2)[: chance.randint(10, len(words) * 2)] for _ in range(chance.randint(1, 2))
        )
        width, size = chance.uniform(4, 8), chance.choice([10, 12, 14, 18])
        if number % 3 == 0:
            table(slide, [[text[:30], "12"]] * 3, 1, 0.2, width, 0.6, size=size)
            continue
        for paragraph in box(slide, text, 1, 0.2, width, 7, size=size).text_frame.paragraphs:
            paragraph.line_spacing = chance.choice([0.9, 1.0, 1.5, Pt(24)])
            paragraph.space_after = Pt(chance.choice([0, 12]))
            paragraph.runs[0].font.bold = chance.random() < 0.3
    # Left to itself, LibreOffice takes whichever Chinese font the computer has, and their lines differ.
    family = min(faces_in(chinese_font())[0].families).encode()
    return replaced(
        in_arial(saved(deck)), "ppt/theme/theme1.xml", b'<a:ea typeface=""', b'<a:ea typeface="%s"' % family
    )


def errors(count):
    """By how many lines the end of each slide's text differs from where LibreOffice draws it."""
    document = Document("a.pptx", io.BytesIO(random_deck(count)))
    deck = Deck(document)
    for number, drawn in enumerate(pdfium.PdfDocument(libreoffice.converted(document, "pdf").file.read()), 1):
        (shape,) = shapes_of(deck.slide(number))
        lines, text = placed(shape, shape.frame).lines, drawn.get_textpage()
        end = drawn.get_height() - min(text.get_rect(at)[1] for at in range(text.count_rects()))
        yield (max(line.box.bottom for line in lines) - end) / (lines[0].size * 1.2)


def test_text_ends_where_libreoffice_draws_its_end():
    found = list(errors(60))

    assert sum(abs(each) < 0.5 for each in found) >= 54
    assert max(found) < 0.5, "too long an estimate is a false alarm"
