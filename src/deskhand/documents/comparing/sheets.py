"""Which rows and columns of one version of a sheet are which of the other."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from deskhand.documents.comparing.alignment import Pair, ascending, equal_pairs, gaps, merged, unique
from deskhand.documents.workbooks.book import Cell, Row, Sheet
from deskhand.documents.workbooks.display import text_of
from deskhand.documents.workbooks.formulas.references import shape

_HEADER_ROWS = 10

Key = tuple[Hashable, ...]


class Version:
    def __init__(self, sheet: Sheet | None) -> None:
        self.name = sheet.name if sheet else None
        self.rows = [row for row in sheet.rows() if row.cells] if sheet else []
        self.columns = sorted({cell.column for row in self.rows for cell in row.cells})
        widest = max(islice(self.rows, _HEADER_ROWS), key=lambda row: len(row.cells), default=Row(0, []))
        texts = {cell.column: cell.value for cell in widest.cells if isinstance(cell.value, str)}
        self.headings = texts if len(texts) * 2 > len(widest.cells) else {}


class Match:
    """Each of `rows` and `columns` has both of its versions, or None where one lacks it."""

    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new = old, new
        self.columns = list(_columns(old, new))
        common = [(left, right) for left, right in self.columns if left and right]
        a = _keys(old.rows, {left: n for n, (left, _) in enumerate(common)})
        b = _keys(new.rows, {right: n for n, (_, right) in enumerate(common)})
        pairs = equal_pairs(a, b)
        pairs += [pair for gap in gaps(pairs, range(len(a)), range(len(b))) for pair in _edited(a, b, *gap)]
        self.rows = [
            (None if i is None else old.rows[i], None if j is None else new.rows[j])
            for i, j in merged(sorted(pairs), len(a), len(b))
        ]

    def row_now(self, number: int) -> int:
        return _followed(self._row_pairs, number)

    def column_now(self, number: int) -> int:
        return _followed(self._column_pairs, number)

    @cached_property
    def _row_pairs(self) -> list[Pair]:
        return [(old.number, new.number) for old, new in self.rows if old and new]

    @cached_property
    def _column_pairs(self) -> list[Pair]:
        return [(old, new) for old, new in self.columns if old and new]


def value_of(cell: Cell) -> tuple[str, bool]:
    """A number that became text has changed, and one that another program rounds its own way has not."""
    return text_of(cell), isinstance(cell.value, str)


def _followed(pairs: list[Pair], number: int) -> int:
    """What has no pair has moved with the nearest before it."""
    at = bisect_right(pairs, number, key=lambda pair: pair[0])
    return number + pairs[at - 1][1] - pairs[at - 1][0] if at else number


def _columns(old: Version, new: Version) -> Iterator[tuple[int | None, int | None]]:
    """By their headings, and where those tell nothing, by their letters."""
    a, b = ([each.headings.get(column, column) for column in each.columns] for each in (old, new))
    pairs = [(i, j) for i, j in equal_pairs(a, b) if isinstance(a[i], str)]
    if len(pairs) * 2 < min(len(a), len(b)):
        pairs = equal_pairs(old.columns, new.columns)
    else:
        unmatched = list(gaps(pairs, range(len(a)), range(len(b))))
        pairs = sorted([*pairs, *(pair for gap in unmatched for pair in zip(*gap, strict=False))])
    for i, j in merged(pairs, len(a), len(b)):
        yield None if i is None else old.columns[i], None if j is None else new.columns[j]


def _keys(rows: list[Row], places: dict[int, int]) -> list[Key]:
    """Without the addresses in formulas, which an inserted row changes all the way down."""
    return [
        tuple(
            (places[cell.column], shape(cell.formula) if cell.formula else value_of(cell))
            for cell in row.cells
            if cell.column in places
        )
        for row in rows
    ]


def _edited(a: Sequence[Key], b: Sequence[Key], old: range, new: range) -> Iterator[Pair]:
    """Among rows that all differ: those that share cells which no other row has, then those in between."""
    ours, theirs = (
        unique((n, cell) for n in some for cell in keys[n]) for keys, some in ((a, old), (b, new))
    )
    candidates = dict.fromkeys((i, theirs[cell]) for cell, i in ours.items() if cell in theirs)
    likest: dict[int, int] = {}
    taken = set()
    for i, j in sorted(candidates, key=lambda pair: -len(set(a[pair[0]]).intersection(b[pair[1]]))):
        if i not in likest and j not in taken:
            likest[i] = j
            taken.add(j)
    yield from (anchors := ascending(sorted(likest.items())))
    for left, right in gaps(anchors, old, new):
        for i, j in zip(left, right, strict=False):
            if len(left) == len(right) or not set(a[i]).isdisjoint(b[j]):
                yield i, j
