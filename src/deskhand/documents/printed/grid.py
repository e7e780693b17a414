"""The columns of a table, found from its rules and from where its text stands."""

import re
from bisect import bisect, bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from deskhand.documents.printed.pieces import NUMBER, Piece, Row, Rules

SPANNED = "←"
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass
class _Column:
    left: float
    right: float
    rows: set[int]
    has_numbers: bool


class Grid:
    def __init__(self, rows: list[Row]) -> None:
        self.columns: list[_Column] = []
        # The fullest rows show the columns best, and narrow text is the least likely to span two.
        placed = [(number, piece) for number, row in enumerate(rows) for piece in row]
        placed.sort(key=lambda each: (-len(rows[each[0]]), each[1].right - each[1].left))
        for number, piece in placed:
            self._add(number, piece)
        self._pair_headings()

    def touched(self, piece: Piece) -> range:
        return range(
            bisect(self.columns, piece.left, key=lambda column: column.right),
            bisect_left(self.columns, piece.right, key=lambda column: column.left),
        )

    def fits(self, row: Row) -> bool:
        places = [self.touched(piece) for piece in row]
        own = {place.start for place in places if len(place) == 1}
        if len(own) < sum(len(place) == 1 for place in places):
            return False
        return len(own) >= len(row) * 0.6 or (len(own) * 2 >= len(row) and max(map(len, places)) == 1)

    def _add(self, number: int, piece: Piece) -> None:
        place = self.touched(piece)
        met = self.columns[place.start : place.stop]
        rows = set().union(*(column.rows for column in met))
        if len(rows) < sum(len(column.rows) for column in met):
            return
        left = min([piece.left, *(column.left for column in met)])
        right = max([piece.right, *(column.right for column in met)])
        is_number = NUMBER.fullmatch(piece.text) and not _YEAR.fullmatch(piece.text)
        has_numbers = bool(is_number) or any(column.has_numbers for column in met)
        self.columns[place.start : place.stop] = [_Column(left, right, rows | {number}, has_numbers)]

    def _pair_headings(self) -> None:
        """A heading set to the left need not overlap its numbers, set to the right."""
        paired: list[_Column] = []
        for column in self.columns:
            # The first column often has no heading, and must not take its neighbour's.
            if paired and (_heads(paired[-1], column) or (len(paired) > 1 and _heads(column, paired[-1]))):
                paired[-1] = _Column(paired[-1].left, column.right, paired[-1].rows | column.rows, True)
            else:
                paired.append(column)
        self.columns = paired


def _heads(heading: _Column, body: _Column) -> bool:
    return not heading.has_numbers and len(heading.rows) < 3 and max(heading.rows) < min(body.rows)


def cells(rows: list[Row], rules: Rules) -> list[list[str]]:
    rows = _filling_their_cells(rows, rules)
    grid = Grid(rows)
    lines = []
    for row in rows:
        line = [""] * len(grid.columns)
        for piece in filter(lambda piece: piece.text, row):
            first, *others = grid.touched(piece)
            line[first] = f"{line[first].removeprefix(SPANNED)} {piece.text}".strip()
            for other in others:
                line[other] = SPANNED
        lines.append(line)
    return lines


def _filling_their_cells(rows: list[Row], rules: Rules) -> list[Row]:
    """Text between two rules is widened to them, unless they hold several columns, as a frame does."""
    sorted_rows = [_by_cell(row, rules.walls(row)) for row in rows]
    crowded = Counter(cell for row in sorted_rows for cell, pieces in row.items() if len(pieces) > 1)
    alone = Counter(cell for row in sorted_rows for cell, pieces in row.items() if len(pieces) == 1)
    filled = []
    for original, row in zip(rows, sorted_rows, strict=True):
        widened = row.pop(None, [])
        for cell, pieces in row.items():
            assert cell
            if crowded[cell] and (len(row) < 3 or crowded[cell] * 3 > alone[cell]):
                widened += pieces
            elif pieces or cell[1] - cell[0] > original[0].size:
                text = " ".join(piece.text for piece in pieces)
                widened.append(replace(original[0], text=text, left=cell[0] + 1.5, right=cell[1] - 1.5))
        filled.append(sorted(widened, key=lambda piece: piece.left))
    return filled


def _by_cell(row: Row, walls: list[float]) -> dict[tuple[int, int] | None, Row]:
    """Under None is what stands outside all cells."""
    edges = [round(wall) for wall in walls] if len(walls) > 2 else []
    found: dict[tuple[int, int] | None, Row] = {cell: [] for cell in pairwise(edges) if cell[1] - cell[0] > 3}
    for piece in row:
        after = bisect(edges, (piece.left + piece.right) / 2)
        cell = (edges[after - 1], edges[after]) if 0 < after < len(edges) else None
        found.setdefault(cell if cell in found else None, []).append(piece)
    return found
