"""Breaking paragraphs into lines, as PowerPoint does."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from deskhand.documents.fonts import measure
from deskhand.documents.ooxml.tree import first, value, whole
from deskhand.documents.slides.geometry import Box, length
from deskhand.documents.slides.text import Paragraph, Run, inherited

_LEADING = 1.2
_TAB = 72
# The reader's fonts differ a little from those measured here, and a line that just fits was seen to.
_GIVE = 1.02
_WIDE = r"\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_OPENS, _CLOSES = "（《〈「『【〔“‘", "，。、；：？！）》〉」』】〕”’…,.;:?!)%"
_HANGS = " \u3000，。、"
# What stays on one line: a word or a Chinese character, with the punctuation that clings to it.
_UNIT = re.compile(
    rf"[{_OPENS}]{{0,3}}(?:[{_WIDE}]|[^ \t\n{_WIDE}–—-]+[–—-]?|[^\n])[{_CLOSES}]{{0,3}} *|\n",
)


class Shrinking(NamedTuple):
    """What PowerPoint stored when it last fitted the text to its box."""

    font: float = 1
    spacing: float = 0


class Line(NamedTuple):
    box: Box
    size: float
    """Of its largest letters."""


class _Stretch(NamedTuple):
    """A letter or a line."""

    width: float
    size: float


def typeset(
    paragraphs: Iterable[Paragraph], width: float, wraps: bool, by: Shrinking
) -> tuple[list[Line], float]:
    """The lines that are not blank, and the height of all."""
    lines: list[Line] = []
    top = after = 0.0
    for paragraph in paragraphs:
        largest = max(run.size for run in paragraph.runs) * by.font
        top += after + _spacing(paragraph, "spcBef", largest, 0, by) if top else 0
        margin, indent, right = (length(inherited(paragraph.styles, n)) for n in ("marL", "indent", "marR"))
        start = max(margin + (indent if paragraph.bullet is None else max(indent, 0)), 0)
        rooms = (width - right - start, width - right - margin)
        lean = {"ctr": 0.5, "r": 1}.get(inherited(paragraph.styles, "algn"), 0)
        for index, (extent, size) in enumerate(_broken(paragraph, rooms if wraps else None, by.font)):
            height = _spacing(paragraph, "lnSpc", size, 1, by)
            left = (margin if index else start) + (rooms[index > 0] - extent) * lean
            if extent > 0:
                lines.append(
                    Line(
                        Box(left, top + height - size * 1.05, left + extent, top + height - size * 0.15), size
                    )
                )
            top += height
        after = _spacing(paragraph, "spcAft", largest, 0, by)
    return lines, top


def fraction(text: str, default: float) -> float:
    """Strict files write `90%` where others write `90000`."""
    if text.endswith("%"):
        return whole(text[:-1]) / 100
    return whole(text) / 100_000 if text else default


def _spacing(paragraph: Paragraph, name: str, size: float, usual: float, by: Shrinking) -> float:
    given = first(paragraph.styles, name)
    if exact := value(given, "spcPts"):
        return whole(exact) / 100
    return fraction(value(given, "spcPct"), usual) * (1 - by.spacing) * size * _LEADING


def _broken(paragraph: Paragraph, rooms: tuple[float, float] | None, scale: float) -> Iterator[_Stretch]:
    """`rooms` are for the first line and for the others."""
    text, letters = paragraph.text, [each for run in paragraph.runs for each in _letters(run, scale)]
    room, later = (each * _GIVE for each in rooms or (float("inf"),) * 2)
    used = inked = size = 0.0
    for start, end in _units(text, letters, later):
        unit = text[start:end]
        needed = sum(each.width for each in letters[start : start + len(unit.rstrip(_HANGS))])
        if unit == "\n" or (used and needed and used + needed > room):
            yield _Stretch(inked, size or letters[start].size)
            used, inked, size, room = 0, 0, 0, later
        if unit != "\n":
            inked = used + needed if unit.strip() else inked
            used += sum(each.width for each in letters[start:end]) + (_TAB - used % _TAB) * (unit[0] == "\t")
            size = max(size, *(each.size for each in letters[start:end]))
    yield _Stretch(inked, size or paragraph.runs[-1].size * scale)


def _units(text: str, letters: list[_Stretch], room: float) -> Iterator[tuple[int, int]]:
    for unit in _UNIT.finditer(text):
        start, end = unit.span()
        if sum(each.width for each in letters[start : start + len(unit[0].rstrip(_HANGS))]) > room:
            yield from ((at, at + 1) for at in range(start, end))
        else:
            yield start, end


def _letters(run: Run, scale: float) -> Iterator[_Stretch]:
    size, font, bold = run.size * scale, run.font, run.has("b")
    drawn = size * 2 / 3 if run.has("baseline") else size
    capitals, gap = inherited(run.styles, "cap") == "all", whole(inherited(run.styles, "spc")) / 100
    known = {
        each: _Stretch(measure(each.upper() if capitals else each, font, drawn, bold) + gap, size)
        for each in set(run.text)
    }
    return map(known.__getitem__, run.text)
