"""What is said of a sheet above its cells."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice

from deskhand.core.wording import counted, listed
from deskhand.documents.pages import quoted
from deskhand.documents.tables import rows as table
from deskhand.documents.tables.header import TITLE_ROWS, first_row, is_header, is_total
from deskhand.documents.tables.kinds import described
from deskhand.documents.tables.values import day_number_remarks, remarks
from deskhand.documents.wording import quote
from deskhand.documents.workbooks.areas import Area, letters, runs
from deskhand.documents.workbooks.book import EMPTY, UNCALCULATED, Cell, Row, Sheet
from deskhand.documents.workbooks.display import displayed, text_of
from deskhand.documents.workbooks.number_formats import look

LAST_ROWS = 3

_NEVER_NAMES = ("error", "boolean", "duration")
_SAMPLED_ROWS = 500
_SAMPLED_CELLS = 20_000


class Outline:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self._census = sheet, sheet.census
        self.columns = sorted(self._census.kinds)

    @cached_property
    def _start(self) -> list[Row]:
        most = max(2 * TITLE_ROWS, min(_SAMPLED_ROWS, _SAMPLED_CELLS // (len(self.columns) or 1)))
        return list(islice(self.sheet.rows(), most))

    @cached_property
    def end(self) -> list[Row]:
        last = self._census.rows[-LAST_ROWS:]
        return [row for row in self.sheet.rows(last[0]) if row.number in last] if last else []

    @cached_property
    def _width(self) -> int:
        """How many of `columns` the table takes. A few cells may stand beside it, past a gap."""
        filled = list(accumulate(self._census.kinds[column].total() for column in self.columns))
        gaps = (n for n in range(2, len(self.columns)) if self.columns[n] > self.columns[n - 1] + 1)
        return next((n for n in gaps if filled[n - 1] * 2 > filled[-1]), len(self.columns))

    @cached_property
    def _first(self) -> table.Row | None:
        """Without what stands beside the table."""
        if len(tables := self.sheet.features.tables) == 1:
            tops = (
                self._as_text(row, self._width)
                for row in self._start
                for area in tables.values()
                if row.number == area.top
            )
            if declared := next(tops, None):
                return declared
        rows: list[table.Row] = []
        for row in self._start[: 2 * TITLE_ROWS]:
            if rows and row.number > rows[-1].line + 1:
                rows.append(table.Row(row.number - 1, []))
            rows.append(self._as_text(row, self._width))
        widths = Counter(row.filled for row in rows if row.filled > 1)
        width, agreeing = max(widths.items(), key=lambda each: each[::-1], default=(1, 0))
        return first_row(rows, width if agreeing * 4 >= sum(1 for row in rows if row.filled) else 1)

    @cached_property
    def header(self) -> table.Row | None:
        """Its cells go with `columns`."""
        if not self._first or not is_header(self._first):
            return None
        row = next(row for row in self._start if row.number == self._first.line)
        names = (cell for cell in row.cells if cell.column <= self.columns[self._width - 1])
        return None if any(cell.kind in _NEVER_NAMES for cell in names) else self._as_text(row)

    @property
    def top(self) -> int:
        """The first row that can hold data."""
        return self._first.line + bool(self.header) if self._first else 1

    @property
    def rows(self) -> int:
        """Neither the header, what is above it, nor empty rows count."""
        return len(self._census.rows) - bisect_left(self._census.rows, self.top)

    def _as_text(self, row: Row, width: int | None = None) -> table.Row:
        texts = {cell.column: text_of(cell) for cell in row.cells}
        return table.Row(row.number, [texts.get(column, "") for column in self.columns[:width]])

    def title(self) -> str:
        name = f"Sheet {quoted(self.sheet.name)}{' (hidden)' * self.sheet.hidden}"
        if not self.columns:
            return f"{name}: no filled cells."
        used = Area(self._start[0].number, self.columns[0], self._census.bottom, self.columns[-1])
        return f"{name}: {used}, {self.shape()}."

    def shape(self) -> str:
        shape = f"{counted(self.rows, 'row')} of {counted(len(self.columns), 'column')}"
        if self.header:
            return f"{shape} below the header in row {self.header.line}"
        return f"{shape} from row {self.top}, which looks like data and no header"

    def facts(self) -> Iterator[str]:
        """Of the whole sheet, since a page shows only some of it."""
        census, features = self._census, self.sheet.features
        if count := census.total(UNCALCULATED):
            yield f"{counted(count, 'formula')} not calculated."
        if count := census.total("error"):
            yield f"{counted(count, 'error cell')}."
        if census.hidden_rows:
            yield f"Hidden rows, counted here: {_stretches(census.hidden_rows, str)}."
        if hidden := sorted(features.hidden_columns.intersection(self.columns)):
            yield f"Hidden columns: {_stretches(hidden, letters)}."
        if objects := [counted(count, noun) for noun, count in sorted(features.objects.items()) if count]:
            yield f"Not shown: {', '.join(objects)}."
        yield from (f"Filter on {each}." for each in features.filters[:5])
        if features.tables:
            yield f"Tables: {listed([f'{quote(name)} {area}' for name, area in features.tables.items()])}."
        if self.rows and (empty := census.rows[-1] - self.top + 1 - self.rows):
            yield f"{counted(empty, 'empty row')} in between, not counted."
        if totals := self.totals():
            yield f"Possibly totals and not data in row {listed(totals)}."

    def totals(self) -> list[int]:
        rows = (row for row in (*self._start, *self.end) if row.number >= self.top)
        return sorted(
            {row.number for row in rows if is_total(self._as_text(row._replace(cells=row.cells[:2])))}
        )

    def extras(self) -> Iterator[str]:
        """What the cells themselves would show, for a sheet that is not shown whole."""
        features = self.sheet.features
        if features.merged:
            yield f"Merged: {listed(features.merged, 5)}."
        if notes := [Area(row, column, row, column) for row, column, _ in features.notes]:
            yield f"Comments or links at {listed(notes, 5)}."
        if marks := [f"{count:,} {mark}" for mark, count in self._census.marks.most_common() if count]:
            yield f"Cells marked: {listed(marks, 5)}."

    def types(self) -> Iterator[str]:
        above = Counter(
            (cell.column, cell.kind) for row in self._start if row.number < self.top for cell in row.cells
        )
        for column in self.columns:
            kinds = +Counter(
                {k: n - above[column, k] for k, n in self._census.kinds[column].items() if k != EMPTY}
            )
            places = {kind: f"row {self._census.latest[column, kind]}" for kind in kinds}
            formulas = f"; {counted(count, 'formula')}" if (count := self._census.formulas[column]) else ""
            yield f"{self._label(column)}: {described(kinds, self.rows, places)}{formulas}"

    def warnings(self) -> Iterator[str]:
        """What a script, or a reader of the values, would get wrong."""
        sample: defaultdict[int, list[Cell]] = defaultdict(list)
        for cell in (cell for row in self._start if row.number >= self.top for cell in row.cells):
            sample[cell.column].append(cell)
        columns: defaultdict[str, list[str]] = defaultdict(list)
        for column, cells in sorted(sample.items()):
            if found := "; ".join(_remarks(self._name(column), cells)):
                columns[found].append(letters(column))
        return (f"Column {listed(names)}: {found}." for found, names in columns.items())

    def _name(self, column: int) -> str:
        return self.header.cells[bisect_left(self.columns, column)] if self.header else ""

    def _label(self, column: int) -> str:
        return f"{letters(column)} {quote(name)}" if (name := self._name(column)) else letters(column)


def _remarks(name: str, cells: list[Cell]) -> Iterator[str]:
    texts = [cell.value for cell in cells if isinstance(cell.value, str) and cell.value.strip()]
    if found := list(remarks(name, texts)):
        yield f"in its text cells, {'; '.join(found)}"
    numbers = [cell for cell in cells if cell.kind == "number"]
    yield from day_number_remarks(name, [text_of(cell) for cell in numbers])
    if rounded := next(
        (c for c in numbers if displayed(c).replace(",", "") != text_of(c).replace(",", "")), None
    ):
        yield f"displayed rounded ({text_of(rounded)} as {displayed(rounded)})"
    if other := next((cell for cell in numbers if look(cell.style.code).kind == "other"), None):
        yield f"displayed through the format {quote(other.style.code)}, which is not applied here"


def _stretches(numbers: Iterable[int], spell: Callable[[int], str]) -> str:
    return listed([spell(a) if a == b else f"{spell(a)}-{spell(b)}" for a, b in runs(numbers)])
