"""Reading order: columns of running text come one after the other, while a table is read across."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from deskhand.documents.printed.blocks import block_lines
from deskhand.documents.printed.pieces import CJK, Piece, Row, Rules, phrases, rows_of

_MOST_CUTS = 6
_GUTTERS_TRIED = 6


def lines_of(words: Iterable[Piece], rules: Rules | None = None) -> list[str]:
    return list(_lines(words, rules or Rules(), _MOST_CUTS))


def _lines(words: Iterable[Piece], rules: Rules, cuts: int) -> Iterator[str]:
    rows = rows_of(words)
    phrased = [phrases(row, rules) for row in rows]
    if not cuts or not (found := max(_gutters(phrased, rules), key=lambda each: len(each[1]), default=None)):
        yield from block_lines(phrased, rules)
        return
    gutter, stretch = found
    beside = [word for number in stretch for word in rows[number]]
    for region in (
        [word for row in rows[: stretch.start] for word in row],
        [word for word in beside if word.left < gutter],
        [word for word in beside if word.left >= gutter],
        [word for row in rows[stretch.stop :] for word in row],
    ):
        yield from _lines(region, rules, cuts - 1)


def _gutters(rows: list[Row], rules: Rules) -> Iterator[tuple[float, range]]:
    """Each place that parts two columns of prose, with the rows that it runs through."""
    starts = Counter(round(piece.left - piece.size / 2) for row in rows for piece in row if _is_prose(piece))
    for gutter, _ in starts.most_common(_GUTTERS_TRIED):
        for stretch in _open_stretches(rows, gutter, rules):
            if _parts_prose(rows[stretch.start : stretch.stop], gutter):
                yield gutter, stretch


def _open_stretches(rows: list[Row], gutter: float, rules: Rules) -> Iterator[range]:
    start = 0
    for number, row in enumerate(rows):
        if any(piece.left < gutter < piece.right for piece in row):
            yield range(start, number)
            start = number + 1
        elif number > start and (
            any(rule.start < gutter < rule.end for rule in rules.between(rows[number - 1], row))
            or row[0].top - rows[number - 1][0].bottom > 2.5 * row[0].size
        ):
            yield range(start, number)
            start = number
    yield range(start, len(rows))


def _parts_prose(rows: list[Row], gutter: float) -> bool:
    left = [side for row in rows if (side := [piece for piece in row if piece.left < gutter])]
    right = [side for row in rows if (side := [piece for piece in row if piece.left >= gutter])]
    if len(left) < 3 or not right:
        return False
    full_left, full_right = _full_lines(left), _full_lines(right)
    # A file has the cells of a table row by row, but one column of text wholly before the next.
    pieces = sorted((piece for row in rows for piece in row), key=lambda piece: piece.order)
    changes = sum(1 for _ in groupby(piece.left < gutter for piece in pieces))
    if pieces[-1].order and changes <= min(4, len(right) + 1) and max(full_left, full_right) >= 3:
        return min(full_left, full_right) >= 1
    return full_left >= max(4, len(left) * 0.6) and full_right >= max(4, len(right) * 0.6)


def _full_lines(rows: list[Row]) -> int:
    prose = [row[0].right - row[0].left for row in rows if all(map(_is_prose, row))]
    usual = sorted(prose)[len(prose) * 3 // 4] if prose else 0
    return sum(width > usual * 0.75 for width in prose)


def _is_prose(piece: Piece) -> bool:
    long = piece.text.count(" ") >= 3 or len(CJK.findall(piece.text)) >= 10
    return long and piece.right - piece.left > 10 * piece.size
