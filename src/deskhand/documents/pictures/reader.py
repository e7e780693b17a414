"""An image file as the model sees it: the picture, and its text for a model that sees none."""

import time
from collections.abc import Iterator

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.core.wording import counted
from deskhand.documents import numbered, ocr
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.images import Frame, count_frames, frame, within
from deskhand.documents.numbered import Leaf


def read(document: Document, wanted: Wanted) -> Page:
    name, deadline = document.name, time.monotonic() + numbered.LAST_SECOND
    total = count_frames(name, document.file)
    first = numbered.chosen(name, wanted.part, total).start
    picture = frame(name, document.file, first)
    description, image = picture.shown()
    if picture.kind != "TIFF" and total > 1:
        description += f"; frame {first} of {total}, and `part` chooses another"
    if picture.kind == "TIFF" and total > 1:

        def leaf(number: int) -> Leaf:
            return _leaf(document, frame(name, document.file, number), deadline)

        heading = f"[{name}: {description}; {counted(total, 'page')}, of which page {first} is shown]"
        return Page(numbered.leaf_through(name, wanted, total, leaf, heading=heading), (image,))
    heading, only = f"[{name}: {description}]", _leaf(document, picture, deadline)
    if not only.lines:
        return Page(heading, (image,))
    whole = f"{heading}\n" + "\n".join(only.lines) + f"\n[Its text, by OCR. {ocr.CAUTION} End of file.]"
    if estimate(whole) <= wanted.tokens and not wanted.offset and not wanted.limit:
        return Page(whole, (image,))
    stretch = Wanted(wanted.tokens, str(first), wanted.offset, wanted.limit)
    return Page(numbered.leaf_through(name, stretch, total, lambda _: only, heading=heading), (image,))


def passages(document: Document) -> Iterator[Passage]:
    """A search passes over pictures in silence, as over any binary file, unless it may use OCR."""
    began, picture = time.monotonic(), frame(document.name, document.file) if document.ocr else None
    if not picture or not ocr.installed():
        return
    total = count_frames(document.name, document.file) if picture.kind == "TIFF" else 1
    for number in range(1, total + 1):
        if time.monotonic() > began + numbered.SECONDS:
            unread = numbered.ranges(range(number, total + 1))
            raise DeskhandError(f"{document.name} was not searched on {unread}: OCR ran out of time.")
        leaf = _leaf(document, frame(document.name, document.file, number), began + numbered.LAST_SECOND)
        yield from (Passage(f"page {number}", line) for line in leaf.lines)


def _leaf(document: Document, picture: Frame, deadline: float) -> Leaf:
    if min(picture.pixels.size) < 12 or ocr.is_blank(picture.pixels):
        return Leaf([], "blank")
    if not document.ocr or not ocr.installed():
        return Leaf([], "unread", True, f"`part` chooses the page to show. {ocr.HOW_TO_GET}")
    # A long screenshot would become illegible if its length decided.
    width, height = picture.pixels.size
    side = max(
        ocr.LONGEST_SIDE, min(ocr.LONGEST_SIDE * max(width, height) // (2 * min(width, height)), 12_000)
    )
    lines = ocr.recognise(within(picture.pixels, side), deadline)
    return Leaf(lines, "by OCR", remark=ocr.CAUTION) if lines else Leaf([], "in which OCR found no text")
