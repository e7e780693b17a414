"""Whether a PDF is fit to hand over."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby, islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted, listed
from deskhand.documents.document import Document
from deskhand.documents.findings import Flaw, Inspection, unopened
from deskhand.documents.numbered import ranges
from deskhand.documents.pdf.annotations import annotations_of
from deskhand.documents.pdf.fonts import Fonts
from deskhand.documents.pdf.glyphs import Box, Glyph, glyphs_of, spelled
from deskhand.documents.pdf.opening import is_cut_off, opened
from deskhand.documents.pdf.page import rendered
from deskhand.documents.pdf.reader import MOST_BOOKMARKS
from deskhand.documents.pdf.text import text_lines
from deskhand.documents.placeholders import leftovers
from deskhand.documents.wording import quote

_MOST_PAGES = 300
_SECONDS = 15.0
_CHECKED = ("opens and renders", "not blank", "placeholders", "missing glyphs", "text off the page")


@dataclass
class _Survey:
    pages: int = 0
    flaws: list[Flaw] = field(default_factory=list)
    blank: list[int] = field(default_factory=list)
    borrowed: set[str] = field(default_factory=set)
    parts: Counter[str] = field(default_factory=Counter)


def inspect(document: Document) -> Inspection:
    try:
        with opened(document) as pdf:
            total, survey = len(pdf), _survey(pdf)
            # A count of some pages' fields would seem a loss beside that of others.
            parts = (survey.parts if survey.pages == total else Counter()) + _whole_parts(pdf)
    except DeskhandError as error:
        return unopened(str(error))
    if is_cut_off(document):
        survey.flaws.append(Flaw("", "The file is cut off: its end is missing. Make it again."))
    if len(survey.blank) == total:
        survey.flaws.append(Flaw("", "Every page is blank."))
    summary = f"PDF, {counted(total, 'page')}"
    return Inspection(summary, _CHECKED, tuple(survey.flaws), tuple(_notes(survey, total)), dict(parts))


def _survey(pdf: pdfium.PdfDocument) -> _Survey:
    survey, deadline = _Survey(), time.monotonic() + _SECONDS
    while survey.pages < min(len(pdf), _MOST_PAGES) and time.monotonic() < deadline:
        survey.pages += 1
        try:
            with closing(pdf[survey.pages - 1]) as page:
                _look_at(page, survey)
        except pdfium.PdfiumError:
            survey.flaws.append(Flaw(f"page {survey.pages}", "It is damaged and cannot be shown."))
        except DeskhandError as error:
            survey.flaws.append(Flaw(f"page {survey.pages}", f"It cannot be checked: {error}.", True))
    return survey


def _look_at(page: pdfium.PdfPage, survey: _Survey) -> None:
    place, text = f"page {survey.pages}", page.get_textpage()
    glyphs, fonts = glyphs_of(text), Fonts(text.raw)
    marks = annotations_of(page, [])
    survey.parts += marks.counts
    if rendered(page, 300).getcolors(1):
        survey.blank.append(survey.pages)
    survey.borrowed.update(filter(None, map(fonts.borrowed, glyphs)))
    survey.flaws += [*_boxes(place, glyphs, fonts), *_overflow(place, glyphs, page)]
    survey.flaws += [
        Flaw(place, f"The placeholder {quote(mark)} is left. Fill it in or remove it.", excusable=True)
        for mark in leftovers("\n".join(text_lines(glyphs, [])))
    ]


def _boxes(place: str, glyphs: list[Glyph], fonts: Fonts) -> Iterator[Flaw]:
    missing = [
        at for at, glyph in enumerate(glyphs) if fonts.lacks(glyph) and not _is_bullet(glyphs, at, fonts)
    ]
    if missing:
        near = quote(spelled(glyphs[max(missing[0] - 12, 0) : missing[0] + 20]))
        what = (
            f"{counted(len(missing), 'character')} drawn as a box or square, first in {near}. "
            "The font lacks them: embed one that has them."
        )
        # A black square may be meant.
        meant = all(fonts.is_square(glyphs[at]) for at in missing) and len(missing) == 1
        yield Flaw(place, what, meant, "missing glyphs", len(missing))


def _is_bullet(glyphs: list[Glyph], at: int, fonts: Fonts) -> bool:
    """One black square that opens a line and stands apart from the text after it."""
    square, size = glyphs[at], glyphs[at].run.size
    if not fonts.is_square(square) or at + 1 == len(glyphs):
        return False
    opens = not at or abs(glyphs[at - 1].origin[1] - square.origin[1]) > size / 2
    after = glyphs[at + 1]
    return opens and not fonts.is_square(after) and size / 5 < after.box[0] - square.box[2] < size * 4


def _overflow(place: str, glyphs: list[Glyph], page: pdfium.PdfPage) -> Iterator[Flaw]:
    sheet: Box = page.get_bbox()
    # Cropping hides text on purpose. PDFium does not report a box that the page inherits.
    if page.get_cropbox(fallback_ok=False):
        sheet = page.get_mediabox(fallback_ok=False) or sheet
    level = (glyph for glyph in glyphs if glyph.run.turns is not None and not glyph.run.hidden)
    beyond = [
        list(some) for inside, some in groupby(level, lambda glyph: glyph.is_within(sheet)) if not inside
    ]
    if beyond:
        what = f"Text runs off the page, such as {quote(spelled(beyond[0]))}. Wrap it or make it smaller."
        yield Flaw(place, what, True, "text off the page", sum(map(len, beyond)))


def _whole_parts(pdf: pdfium.PdfDocument) -> Counter[str]:
    return Counter(
        {
            "bookmarks": sum(1 for _ in islice(pdf.get_toc(), MOST_BOOKMARKS)),
            "attachments": pdf.count_attachments(),
            "signatures": raw.FPDF_GetSignatureCount(pdf),
        }
    )


def _notes(survey: _Survey, total: int) -> Iterator[str]:
    if survey.pages < total:
        yield f"Only the first {survey.pages:,} of its {total:,} pages were checked."
    if 0 < len(survey.blank) < total:
        yield f"Blank: {ranges(survey.blank)}."
    if survey.borrowed:
        names = listed(sorted(survey.borrowed), 3)
        yield f"Not embedded: {names}. A computer with no such font shows another, or nothing."
