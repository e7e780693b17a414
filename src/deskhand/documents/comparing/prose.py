"""Text by line, and documents by paragraph."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from deskhand.core.differences import DiffLine, LinesDiff, NoDiff, Unit
from deskhand.core.errors import DeskhandError
from deskhand.documents.comparing.alignment import Aligned, equal_pairs, merged
from deskhand.documents.content import reader, text_encoding
from deskhand.documents.document import Document, Passage
from deskhand.documents.formats import Family
from deskhand.documents.lines import open_text
from deskhand.documents.overlap import common_start

UNITS: dict[Family, Unit] = {"word": "paragraph", "slides": "slide", "pdf": "page"}
MOST_SHOWN = 1000
_CONTEXT = 2
_LONGEST = 2000


class _Line(NamedTuple):
    text: str
    note: str
    number: int | None


def compare_texts(before: Document | None, after: Document | None) -> LinesDiff | NoDiff:
    return _compared("line", _text_lines(before), _text_lines(after), partial=False)


def compare_documents(family: Family, before: Document | None, after: Document | None) -> LinesDiff | NoDiff:
    (old, all_old), (new, all_new) = _passages(family, before), _passages(family, after)
    lines = _paragraphs if family == "word" else _numbered
    return _compared(UNITS[family], list(lines(old)), list(lines(new)), partial=not (all_old and all_new))


def _text_lines(document: Document | None) -> list[_Line]:
    if not document or not (encoding := text_encoding(document.file, document.encodings)):
        return []
    return [_Line(line.rstrip("\r\n"), "", n) for n, line in enumerate(open_text(document.file, encoding), 1)]


def _passages(family: Family, document: Document | None) -> tuple[list[Passage], bool]:
    """And whether that is all of it."""
    found: list[Passage] = []
    try:
        found.extend(reader(family).passages(replace(document, ocr=False)) if document else ())
    except DeskhandError:
        if not found:
            raise
        return found, False
    return found, True


def _numbered(passages: list[Passage]) -> Iterator[_Line]:
    return (_Line(text, "", int(place.split()[-1])) for place, text in passages if text.strip())


def _paragraphs(passages: list[Passage]) -> Iterator[_Line]:
    """The cells of a table's row make one line."""

    def row_or_place(passage: Passage) -> str:
        place = re.sub(r"^line \d+ \((.*)\)$", r"\1", passage.place, flags=re.DOTALL)
        return re.sub(r"(, row \S+), [\w ]*\d+", r"\1", place)

    for place, some in groupby(passages, row_or_place):
        texts, paragraph = [each.text for each in some], re.match(r"paragraph (\d+)", place)
        note = re.sub(r"(?: of section| after \w+)? \d+", "", place.rpartition(", ")[2])
        if note == "row":
            yield _Line(" | ".join(texts), "table", None)
        else:
            number = int(paragraph[1]) + 1 if paragraph else None
            yield from (_Line(text, "" if note == "paragraph" else note, number) for text in texts)


def _compared(unit: Unit, a: list[_Line], b: list[_Line], *, partial: bool) -> LinesDiff | NoDiff:
    pairs = equal_pairs([line[:2] for line in a], [line[:2] for line in b])
    if len(pairs) == len(a) == len(b) and not partial:
        return NoDiff("none", "alike" if a else "other")
    hunks, room, cut = [], MOST_SHOWN, False
    for hunk in _hunks(list(merged(pairs, len(a), len(b)))):
        if cut := len(hunk) > room:
            hunk = _start_of(hunk, room)
        hunks += [_shown(hunk, a, b)] * bool(hunk)
        room -= len(hunk)
        if cut:
            break
    return LinesDiff("lines", unit, hunks, len(b) - len(pairs), len(a) - len(pairs), cut, partial)


def _hunks(aligned: list[Aligned]) -> Iterator[list[Aligned]]:
    start = stop = 0
    for n in (n for n, each in enumerate(aligned) if None in each):
        if n - _CONTEXT > stop:
            yield aligned[start:stop]
            start = n - _CONTEXT
        stop = n + _CONTEXT + 1
    yield aligned[start:stop]


def _start_of(hunk: list[Aligned], room: int) -> list[Aligned]:
    """Of a long rewrite, some of the new text is shown too."""
    kept: list[Aligned] = []
    for removed, some in groupby(hunk, lambda each: each[1] is None):
        run = list(some)
        kept += run[: MOST_SHOWN // 2] if removed else run
    return kept[:room]


def _shown(hunk: list[Aligned], a: Sequence[_Line], b: Sequence[_Line]) -> list[DiffLine]:
    gone = [a[i].text for i, j in hunk if i is not None and j is None]
    come = [b[j].text for i, j in hunk if i is None and j is not None]
    successors, predecessors = iter(come), iter(gone)
    lines = []
    for i, j in hunk:
        if i is not None and j is not None:
            lines.append(DiffLine("same", _clipped(b[j].text, ""), a[i].number, b[j].number, b[j].note))
        elif i is not None:
            text = _clipped(a[i].text, next(successors, ""))
            lines.append(DiffLine("removed", text, a[i].number, None, a[i].note))
        elif j is not None:
            text = _clipped(b[j].text, next(predecessors, ""))
            lines.append(DiffLine("added", text, None, b[j].number, b[j].note))
    return lines


def _clipped(text: str, counterpart: str) -> str:
    """A long line is shown from just before where it first differs."""
    if len(text) <= _LONGEST:
        return text
    start = max(common_start(text, counterpart) - _LONGEST // 10, 0)
    return "…" * bool(start) + text[start : start + _LONGEST] + "…" * (start + _LONGEST < len(text))
