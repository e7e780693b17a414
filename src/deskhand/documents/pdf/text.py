"""A page's characters as lines of text, whichever way they run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from deskhand.documents.pdf.glyphs import Box, Glyph, spelled
from deskhand.documents.printed.flow import lines_of
from deskhand.documents.printed.pieces import CJK, TOUCHING, Piece, Rule, Rules

_DOWNWARDS = 3


def text_lines(glyphs: list[Glyph], lines: list[Box], fields: Sequence[tuple[str, Box]] = ()) -> list[str]:
    """The way that most of the text runs comes first, with the form's fields where they stand."""
    ways: defaultdict[int | None, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        ways[glyph.run.turns].append(glyph)
    slanted = ways.pop(None, [])
    ordered = sorted(ways.items(), key=lambda way: -len(way[1])) or [(0, [])]
    shown: list[str] = []
    for number, (turns, some) in enumerate(ordered):
        turns = _DOWNWARDS if not turns and _runs_downwards(some) else turns or 0
        words = list(_words(some, turns))
        if number:
            shown += ["[Turned text:]", *lines_of(words)]
        else:
            shown += lines_of([*words, *_fields(fields, turns)], _rules(lines, turns))
    if slanted:
        texts = (spelled(run) for _, run in groupby(slanted, lambda glyph: glyph.run))
        shown.append(f"[Slanted text: {' '.join(_once_if_long(texts))}]")
    return shown


def _once_if_long(texts: Iterable[str]) -> Iterator[str]:
    """A watermark is repeated all over the page."""
    return (text for text, same in groupby(texts) for _ in ([0] if len(text) > 1 else same))


def _runs_downwards(glyphs: list[Glyph]) -> bool:
    stacked = sum(
        abs(first.origin[0] - second.origin[0]) < 1
        and 0.8 < (first.origin[1] - second.origin[1]) / first.run.size < 1.15
        for first, second in pairwise(glyphs)
        if CJK.match(first.text)
    )
    return stacked * 2 > len(glyphs)


def _turned(box: Box, turns: int) -> Box:
    """Left, top, right and bottom, as one sees them who holds the page so that the text is upright."""
    left, bottom, right, top = box
    return (
        (left, -top, right, -bottom),
        (bottom, left, top, right),
        (-right, bottom, -left, top),
        (-top, -right, -bottom, -left),
    )[turns]


def _words(glyphs: list[Glyph], turns: int) -> Iterator[Piece]:
    word, last = None, None
    # TeX stores no spaces. In a file that does, a gap with none is the edge of a cell.
    has_spaces = sum(bool(glyph.spaces) for glyph in glyphs) * 30 > len(glyphs)
    for glyph in glyphs:
        size = glyph.run.size
        left, _, right, _ = _turned(glyph.box, turns)
        start, base, _, _ = _turned((*glyph.origin, *glyph.origin), turns)
        if glyph.run.turns == turns and left < start < right:
            left = start  # An italic letter's tail reaches back across the space before it.
        if last and _is_double(glyph, last):
            continue
        if (
            word
            and last
            and last.run is glyph.run
            and not glyph.spaces
            and abs(base + size * 0.2 - word.bottom) < size * 0.2
            and max(left - word.right, word.left - right) < size * TOUCHING
        ):
            word.text += glyph.text
            word.left, word.right = min(word.left, left), max(word.right, right)
        else:
            apart = bool(word and last and last.run is not glyph.run and left - word.right > size * 0.4)
            whole = apart and has_spaces and not glyph.spaces and not CJK.match(glyph.text)
            if word:
                yield word
            right = max(right, left + 0.1)
            top, bottom = base - size * 0.8, base + size * 0.2
            word = Piece(glyph.text, left, top, right, bottom, glyph.index, glyph.spaces == 1, whole)
        last = glyph
    if word:
        yield word


def _is_double(glyph: Glyph, last: Glyph) -> bool:
    # The letters of a ligature share one place exactly.
    shift = max(abs(glyph.origin[0] - last.origin[0]), abs(glyph.origin[1] - last.origin[1]))
    return glyph.text == last.text and 0 < shift < glyph.run.size * 0.1


def _fields(fields: Sequence[tuple[str, Box]], turns: int) -> Iterator[Piece]:
    for text, box in fields:
        left, top, right, bottom = _turned(box, turns)
        middle = min((top + bottom) / 2, top + 12)
        yield Piece(text, left, middle - 8, max(right, left + 1), middle + 8, spaced=True)


def _rules(lines: list[Box], turns: int) -> Rules:
    upright, level = [], []
    for left, top, right, bottom in (_turned(line, turns) for line in lines):
        if right - left < bottom - top:
            upright.append(Rule((left + right) / 2, top, bottom))
        else:
            level.append(Rule((top + bottom) / 2, left, right))
    return Rules(_merged(upright), _merged(level))


def _merged(rules: list[Rule]) -> list[Rule]:
    """A rule is often drawn cell by cell, and once for each of the cells that it parts."""
    snapped: list[Rule] = []
    for rule in sorted(rules):
        near = snapped and rule.at - snapped[-1].at < 2.5
        snapped.append(rule._replace(at=snapped[-1].at) if near else rule)
    merged: list[Rule] = []
    for rule in sorted(snapped):
        if merged and rule.at == merged[-1].at and rule.start < merged[-1].end + 2:
            merged[-1] = merged[-1]._replace(end=max(rule.end, merged[-1].end))
        else:
            merged.append(rule)
    return merged
