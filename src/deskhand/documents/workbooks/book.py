"""A workbook, whatever its format."""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from deskhand.core.errors import DeskhandError
from deskhand.documents.workbooks.areas import Area

MOST_HELD_CELLS = 5_000_000
UNREAD_FORMULA = "formula"
UNCALCULATED = "not calculated"
EMPTY = "empty result"


class Error(NamedTuple):
    code: str


Value = str | bool | int | float | date | time | timedelta | Error | None
"""None is that of a formula that was never calculated."""


class Style(NamedTuple):
    code: str = "General"
    """The number format."""
    marks: tuple[str, ...] = ()
    """Such as `struck out`."""


class Cell(NamedTuple):
    column: int
    value: Value
    style: Style = Style()
    formula: str | None = None

    @property
    def kind(self) -> str:
        match self.value:
            case None:
                return UNCALCULATED
            case str(text):
                return "text" if text.strip() else EMPTY
            case bool():
                return "boolean"
            case int() | float():
                return "number"
            case Error():
                return "error"
            case timedelta():
                return "duration"
        return "time" if isinstance(self.value, time) else "date"

    @property
    def blank(self) -> bool:
        return self.formula is None and isinstance(self.value, str) and not self.value.strip()


class Row(NamedTuple):
    number: int
    cells: list[Cell]
    """From left to right, without the blank ones."""
    hidden: bool = False


@dataclass
class Census:
    """What a whole sheet holds."""

    rows: "array[int]" = field(default_factory=lambda: array("l"))
    """Those in which something shows."""
    hidden_rows: list[int] = field(default_factory=list)
    bottom: int = 0
    kinds: defaultdict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By column."""
    latest: dict[tuple[int, str], int] = field(default_factory=dict)
    """A row in which a column has a kind of value. It is the last when there is only one below the header."""
    formulas: Counter[int] = field(default_factory=Counter)
    marks: Counter[str] = field(default_factory=Counter)

    def add(self, row: Row) -> None:
        shows = False
        for cell in row.cells:
            kind = self.count(cell, 1)
            self.latest[cell.column, kind] = row.number
            shows |= kind != EMPTY
        self.add_row(row.number, shows=shows, hidden=row.hidden)

    def add_row(self, number: int, *, shows: bool, hidden: bool) -> None:
        if number <= self.bottom:
            raise ValueError(f"row {number} comes after row {self.bottom}")
        self.bottom = number
        if shows:
            self.rows.append(number)
            if hidden:
                self.hidden_rows.append(number)

    def count(self, cell: Cell, times: int) -> str:
        self.kinds[cell.column][kind := cell.kind] += times
        if cell.formula is not None:
            self.formulas[cell.column] += times
        for mark in cell.style.marks:
            self.marks[mark] += times
        return kind

    def total(self, kind: str | None = None) -> int:
        return sum(kinds[kind] if kind else kinds.total() for kinds in self.kinds.values())


@dataclass
class Features:
    """What a sheet has besides its cells."""

    merged: list[Area] = field(default_factory=list)
    hidden_columns: set[int] = field(default_factory=set)
    notes: list[tuple[int, int, str]] = field(default_factory=list)
    """Comments and links, by row and column."""
    filters: list[str] = field(default_factory=list)
    tables: dict[str, Area] = field(default_factory=dict)
    objects: Counter[str] = field(default_factory=Counter)


class Sheet:
    """One that is held in memory from its first use."""

    def __init__(self, name: str, hidden: bool, load: Callable[[Features], Iterator[Row]]) -> None:
        self.name, self.hidden, self._load = name, hidden, load
        self._features = Features()

    @cached_property
    def _rows(self) -> list[Row]:
        rows, cells = [], 0
        for row in self._load(self._features):
            rows.append(row)
            refuse_beyond_limit(cells := cells + len(row.cells))
        return rows

    @cached_property
    def census(self) -> Census:
        census = Census()
        for row in self._rows:
            census.add(row)
        return census

    @property
    def features(self) -> Features:
        _ = self.census  # They are gathered in the same pass.
        return self._features

    def rows(self, first: int = 1) -> Iterator[Row]:
        """Only those that have a cell."""
        return islice(self._rows, bisect_left(self._rows, first, key=lambda row: row.number), None)

    def cell(self, row: int, column: int) -> Cell | None:
        found = next(self.rows(row), None)
        cells = found.cells if found and found.number == row else []
        return next((cell for cell in cells if cell.column == column), None)


@dataclass
class Book:
    format: str
    sheets: list[Sheet]
    names: list[tuple[str, str]] = field(default_factory=list)
    """Defined names, and what each stands for."""
    notes: list[str] = field(default_factory=list)


def refuse_beyond_limit(cells: int) -> None:
    if cells > MOST_HELD_CELLS:
        raise DeskhandError(
            f"This workbook has more than {MOST_HELD_CELLS:,} filled cells, the most that is read in its "
            "format. Read it with a script through run_command, or have it saved as xlsx."
        )
