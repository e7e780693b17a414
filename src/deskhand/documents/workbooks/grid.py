"""Rows of a sheet as lines, each cell under its column's letter."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby, takewhile

from deskhand.core.tokens import estimate, head
from deskhand.documents.workbooks.areas import Area, letters, moved
from deskhand.documents.workbooks.book import UNREAD_FORMULA, Cell, Row, Sheet
from deskhand.documents.workbooks.display import in_grid

FILLED_DOWN = "=↑"
_LONGEST_CELL = 1000
_MOST_COLUMNS = 100
_COLUMN_TOKENS = 10
_BREAKING = re.compile(r"[|\x00-\x1f\x85\u2028\u2029]")


class Grid:
    def __init__(self, sheet: Sheet, area: Area, tokens: int) -> None:
        """No line takes more than `tokens`."""
        self._sheet, self._area, self._tokens = sheet, area, tokens
        self._notes: defaultdict[int, dict[int, list[str]]] = defaultdict(dict)
        features = sheet.features
        for each in features.merged:
            if each.meets(area):
                self._note(max(each.top, area.top), max(each.left, area.left), f"merged {each}")
        for row, column, text in features.notes:
            if area.holds(row, column):
                self._note(row, column, text)
        self._commented = sorted({row for row, column, _ in features.notes if area.holds(row, column)})
        used = {*sheet.census.kinds, *(column for _, column, _ in features.notes)}
        columns = sorted(column for column in used if area.left <= column <= area.right)
        most = max(1, min(_MOST_COLUMNS, tokens // _COLUMN_TOKENS))
        self.columns, self.further = columns[:most], columns[most:]
        self.cut = False
        """Something in a cell was left out."""

    def _note(self, row: int, column: int, text: str) -> None:
        self._notes[row].setdefault(column, []).append(text)

    def letters(self) -> str:
        hidden = self._sheet.features.hidden_columns
        return "|".join(["row", *(letters(each) + " [hidden]" * (each in hidden) for each in self.columns)])

    def rows(self, first: int) -> Iterator[Row]:
        """Those with a cell or a comment in the columns of this grid."""
        if not self.columns:
            return
        first, shown = max(first, self._area.top), set(self.columns)
        commented = (Row(number, []) for number in self._commented if number >= first)
        both = merge(self._sheet.rows(first), commented, key=lambda row: row.number)
        within = takewhile(lambda row: row.number <= self._area.bottom, both)
        for number, twins in groupby(within, lambda row: row.number):
            row = next(twins)
            cells = [cell for cell in row.cells if cell.column in shown]
            if cells or shown.intersection(self._notes.get(number, ())):
                yield row._replace(cells=cells)

    def lines(self, rows: Iterable[Row]) -> Iterator[tuple[int, str]]:
        above = Row(0, [])
        for row in rows:
            longest = _LONGEST_CELL
            while estimate(line := self._line(row, above, longest)) > self._tokens and longest > 4:
                longest //= 2
            yield row.number, line if estimate(line) <= self._tokens else self._cut(line)
            above = row

    def _cut(self, line: str) -> str:
        self.cut = True
        return head(line, self._tokens) + "…"

    def _line(self, row: Row, above: Row, longest: int) -> str:
        marks = {cell.style.marks for cell in row.cells}
        common = marks.pop() if len(marks) == 1 and len(row.cells) == len(self.columns) > 1 else ()
        cells, notes = {cell.column: cell for cell in row.cells}, self._notes.get(row.number, {})
        formulas = {cell.column: cell.formula for cell in above.cells if above.number == row.number - 1}
        texts = [f"{row.number}{self._aside(['hidden'] * row.hidden + [*common], _LONGEST_CELL)}"]
        for column in self.columns:
            text, asides = "", notes.get(column, [])
            if cell := cells.get(column):
                text = in_grid(cell, longest)
                self.cut |= isinstance(cell.value, str) and len(cell.value) > longest
                asides = [
                    *_formula(cell, formulas.get(column)),
                    *(() if common else cell.style.marks),
                    *asides,
                ]
            texts.append((text + self._aside(asides, longest)).lstrip())
        return "|".join(texts).rstrip("|")

    def _aside(self, asides: list[str], longest: int) -> str:
        if not asides:
            return ""
        if len(text := "; ".join(asides)) > longest:
            self.cut, text = True, text[:longest] + "…"
        return f" [{json.dumps(text, ensure_ascii=False) if _BREAKING.search(text) else text}]"


def _formula(cell: Cell, above: str | None) -> list[str]:
    if cell.formula is None:
        return []
    filled = above and above != UNREAD_FORMULA and moved(above, 1, 0) == cell.formula
    return [FILLED_DOWN if filled else cell.formula]
