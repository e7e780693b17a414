"""Whether an image file is fit to hand over."""

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted
from deskhand.documents.document import Document
from deskhand.documents.findings import Flaw, Inspection, unopened
from deskhand.documents.images import Frame, count_frames, frame
from deskhand.documents.wording import quote

_MISSING = "Missing glyphs:"


def inspect(document: Document) -> Inspection:
    try:
        total = count_frames(document.name, document.file)
        # A file that was cut short lacks its last frame.
        ends = [frame(document.name, document.file, number) for number in sorted({1, total})]
    except DeskhandError as error:
        return unopened(str(error))
    flaws = [
        Flaw("", f"{quote(note.partition(_MISSING)[2].strip())} was drawn as boxes. Use a font that has it.")
        for note in ends[0].notes
        if _MISSING in note
    ]
    if total <= 2 and all(map(_is_one_colour, ends)):
        flaws.append(Flaw("", "The picture is all one colour: nothing was drawn on it.", excusable=True))
    return Inspection(
        str(ends[0]) + (f", {counted(total, 'frame')}" if total > 1 else ""),
        ("decodes", "not blank"),
        tuple(flaws),
        ("Only its first and last frames were checked.",) if total > 2 else (),
    )


def _is_one_colour(picture: Frame) -> bool:
    # White on transparent is a drawing too.
    return picture.pixels.getcolors(1) is not None and not picture.cut_out
