"""One page as the model sees it, read by OCR where its text is only pixels."""

from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image as pillow
from pypdfium2 import raw

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted
from deskhand.documents import ocr
from deskhand.documents.numbered import Leaf
from deskhand.documents.pdf.annotations import annotations_of
from deskhand.documents.pdf.drawing import Drawing, drawing_of
from deskhand.documents.pdf.glyphs import UNKNOWN, Box, Glyph, glyphs_of
from deskhand.documents.pdf.text import text_lines
from deskhand.documents.printed.grid import SPANNED

_ICON = 30
_STAMPED = 300
_GARBLED = 0.25
_SPANS = f"In tables, {SPANNED} marks a cell merged with the one there."
_UNREAD = f"picture=true shows a page. {ocr.HOW_TO_GET}"


def leaf_of(pdf: pdfium.PdfDocument, number: int, deadline: float | None) -> Leaf:
    """With no `deadline` there is no OCR."""
    try:
        with closing(pdf[number - 1]) as page:
            return _leaf(page, deadline)
    except pdfium.PdfiumError:
        return Leaf([], "unread: it is damaged", unread=True)
    except DeskhandError as error:
        return Leaf([], f"unread: {error}", unread=True)


def rendered(page: pdfium.PdfPage, side: int, *, annotations: bool = True) -> pillow.Image:
    scale = side / max(*page.get_size(), 1)
    bitmap = page.render(scale, draw_annots=annotations, may_draw_forms=annotations)
    picture: pillow.Image = bitmap.to_pil().convert("RGB")
    return picture


def _leaf(page: pdfium.PdfPage, deadline: float | None) -> Leaf:
    area, text = page.get_bbox(), page.get_textpage()
    everything = glyphs_of(text)
    glyphs = [glyph for glyph in everything if glyph.is_within(area)]
    drawing, marks = drawing_of(page), annotations_of(page, glyphs)
    if outside := len(everything) - len(glyphs):
        marks.lines.append(f"[Left out: {counted(outside, 'character')} beyond the edge of the page.]")
    unknown = sum(glyph.text == UNKNOWN for glyph in glyphs)
    if unknown > max(len(glyphs) * _GARBLED, 3):
        known = text_lines([glyph for glyph in glyphs if glyph.text != UNKNOWN], [], marks.fields)
        seen = _recognised(page, deadline)
        why = "its fonts do not say which characters they draw"
        if not seen:
            return Leaf(known + marks.lines, f"unread: {why}", True, _UNREAD * (seen is None))
        return Leaf(
            [*seen, *(shown for shown, _ in marks.fields), *marks.lines], "by OCR", remark=ocr.CAUTION
        )
    lines = text_lines(glyphs, drawing.lines, marks.fields)
    if _may_be_scan(glyphs, drawing, area) and (scan := _scan(page, glyphs, lines, marks.lines, deadline)):
        return scan
    if unknown:
        lines.append(f"[{UNKNOWN} is a character that the file does not name; picture=true shows it.]")
    kind = _kind(page, glyphs, drawing, empty=not lines and not marks.lines)
    return Leaf(lines + marks.lines, kind, remark=_SPANS * any(f"| {SPANNED} |" in line for line in lines))


def _may_be_scan(glyphs: list[Glyph], drawing: Drawing, area: Box) -> bool:
    if len(glyphs) > _STAMPED or any(glyph.run.hidden for glyph in glyphs):
        return False
    share = drawing.share_in_pictures(area)
    if len(glyphs) < 30:
        return share > (0.1 if glyphs else 0) or drawing.curves > (1000 if glyphs else 0)
    return share > 0.5


def _scan(
    page: pdfium.PdfPage, glyphs: list[Glyph], lines: list[str], notes: list[str], deadline: float | None
) -> Leaf | None:
    # What is stored as text is known exactly, so OCR is shown only the rest.
    for run in {glyph.run for glyph in glyphs}:
        raw.FPDFPageObj_SetIsActive(run.handle, False)
    if ocr.is_blank(rendered(page, 800, annotations=False)):
        return None if lines or notes else Leaf([], "blank")
    seen = _recognised(page, deadline)
    if seen is None:
        kind = "unread but for this text: a scan or picture" if lines else "unread: a scan or picture"
        return Leaf(lines + notes, kind, True, _UNREAD)
    if not seen:
        return Leaf(lines + notes, "with a picture in which OCR found no text")
    stored = ["[Stored as text on the same page:]", *lines] if lines else []
    return Leaf(seen + stored + notes, "by OCR", remark=ocr.CAUTION)


def _recognised(page: pdfium.PdfPage, deadline: float | None) -> list[str] | None:
    if deadline is None or not ocr.installed():
        return None
    side = min(ocr.LONGEST_SIDE, int(max(page.get_size()) * 3))
    return ocr.recognise(rendered(page, side, annotations=False), deadline)


def _kind(page: pdfium.PdfPage, glyphs: list[Glyph], drawing: Drawing, *, empty: bool) -> str:
    if empty:
        return "blank" if ocr.is_blank(rendered(page, 800)) else "a drawing with no text"
    hidden = sum(glyph.run.hidden for glyph in glyphs)
    if hidden * 2 > len(glyphs) and drawing.pictures:
        return "a scan, with the text that an earlier OCR stored"
    pictures = sum(min(box[2] - box[0], box[3] - box[1]) > _ICON for box in drawing.pictures)
    extras = {
        counted(pictures, "picture"): pictures,
        "a drawing": drawing.curves > 100,
        f"{counted(hidden, 'invisible character')}": hidden,
    }
    present = [name for name, there in extras.items() if there]
    return f"with {' and '.join(present)}" if present else ""
