"""Workbooks by sheet and cell."""

import re
from collections.abc import Iterator, Mapping

from deskhand.core.differences import (
    CellContent,
    CellDiff,
    ColumnDiff,
    NoDiff,
    RowDiff,
    SheetDiff,
    WorkbookDiff,
)
from deskhand.core.wording import clipped
from deskhand.documents.comparing.sheets import Match, Version, value_of
from deskhand.documents.document import Document
from deskhand.documents.workbooks.areas import column_number, letters
from deskhand.documents.workbooks.book import Cell, Row, Sheet
from deskhand.documents.workbooks.display import in_grid, text_of
from deskhand.documents.workbooks.formulas.references import TERM, sheet_name
from deskhand.documents.workbooks.loading import fill_in_formulas, with_values
from deskhand.documents.workbooks.sources.opening import naming_damage, open_book

MOST_CELLS = 500_000
MOST_SHEETS = 20
MOST_ROWS = 100
MOST_COLUMNS = 20
_LONGEST = 200


def compare_workbooks(before: Document | None, after: Document | None) -> WorkbookDiff | NoDiff:
    with naming_damage(next(each.name for each in (after, before) if each)):
        if (old := _sheets(before)) is None or (new := _sheets(after)) is None:
            return NoDiff("none", "large")
        matches = [Match(Version(a), Version(b)) for a, b in _paired(old, new)]
    by_name = {match.old.name: match for match in matches}
    found = [sheet for match in matches if (sheet := _Comparison(match, by_name).result())]
    if not found:
        return NoDiff("none", "alike")
    return WorkbookDiff("workbook", found[:MOST_SHEETS], len(found) > MOST_SHEETS)


def _sheets(document: Document | None) -> list[Sheet] | None:
    """None if there are too many cells."""
    if not document:
        return []
    book = open_book(document)
    if sum(sheet.census.total() for sheet in book.sheets) > MOST_CELLS:
        return None
    fill_in_formulas(document, book, book.sheets)
    return with_values(document, book, book.sheets).sheets


def _paired(old: list[Sheet], new: list[Sheet]) -> Iterator[tuple[Sheet | None, Sheet | None]]:
    """By name. One that went and one that came are the same, renamed, if they begin alike."""

    def start(sheet: Sheet) -> list[str]:
        return [text_of(cell) for cell in next(sheet.rows(), Row(0, [])).cells]

    left, names = {sheet.name: sheet for sheet in old}, {sheet.name for sheet in new}
    for sheet in new:
        alike = (name for name, each in left.items() if name not in names and start(each) == start(sheet))
        yield left.pop(sheet.name if sheet.name in left else next(alike, ""), None), sheet
    yield from ((sheet, None) for sheet in left.values())


class _Comparison:
    def __init__(self, match: Match, all_sheets: Mapping[str | None, Match]) -> None:
        self._match, self._all_sheets = match, all_sheets
        self._from_old = {old: n for n, (old, _) in enumerate(match.columns)}
        self._from_new = {new: n for n, (_, new) in enumerate(match.columns)}

    def result(self) -> SheetDiff | None:
        match = self._match
        rows = [(old, new, changed) for old, new in match.rows if (changed := self._changed(old, new))]
        if not rows and match.old.name == match.new.name:
            return None
        edited = [changed for old, new, changed in rows if old and new]
        # Edits come first, then what is in new or removed rows, then whatever tells the rows apart.
        first, second = set().union(*edited), set().union(*(changed for _, _, changed in rows))
        ranked = sorted(range(len(match.columns)), key=lambda n: (n > 0, n not in first, n not in second))
        places = sorted(ranked[:MOST_COLUMNS])
        return SheetDiff(
            match.old.name,
            match.new.name,
            [self._column(*match.columns[n]) for n in places],
            [self._row(*each, places) for each in rows[:MOST_ROWS]],
            rows_added=sum(old is None for old, _, _ in rows),
            rows_removed=sum(new is None for _, new, _ in rows),
            cells_changed=sum(map(len, edited)),
            cut=len(rows) > MOST_ROWS or not second.issubset(places),
        )

    def _cells(self, old: Row | None, new: Row | None) -> tuple[dict[int, Cell], dict[int, Cell]]:
        """By their place among the matched columns."""
        return (
            {self._from_old[cell.column]: cell for cell in (old.cells if old else ())},
            {self._from_new[cell.column]: cell for cell in (new.cells if new else ())},
        )

    def _changed(self, old: Row | None, new: Row | None) -> set[int]:
        a, b = self._cells(old, new)
        return {n for n in a.keys() | b.keys() if n not in a or n not in b or self._differ(a[n], b[n])}

    def _differ(self, old: Cell, new: Cell) -> bool:
        if old.formula != new.formula and (not old.formula or self._followed(old.formula) != new.formula):
            return True
        return old.value is not None and new.value is not None and value_of(old) != value_of(new)

    def _followed(self, formula: str) -> str:
        """As it reads when it points at the same cells in their new places."""

        def reference(term: re.Match[str]) -> str:
            match = self._all_sheets.get(sheet_name(term)) if term["sheet"] else self._match
            if not term["area"] or not match:
                return term[0]
            area = re.sub(r"\d+", lambda row: str(match.row_now(int(row[0]))), term["area"].upper())
            area = re.sub("[A-Z]+", lambda name: letters(match.column_now(column_number(name[0]))), area)
            return term[0].removesuffix(term["area"]) + area

        return TERM.sub(reference, formula)

    def _column(self, old: int | None, new: int | None) -> ColumnDiff:
        heading = self._match.new.headings.get(new or 0) or self._match.old.headings.get(old or 0, "")
        return ColumnDiff(
            letters(old) if old else None, letters(new) if new else None, clipped(heading, _LONGEST)
        )

    def _row(self, old: Row | None, new: Row | None, changed: set[int], places: list[int]) -> RowDiff:
        a, b = self._cells(old, new)
        cells = [_cell(a.get(n), b.get(n), n in changed) for n in places]
        return RowDiff(old.number if old else None, new.number if new else None, cells)


def _cell(old: Cell | None, new: Cell | None, changed: bool) -> CellDiff:
    # Text is quoted only where that is all that tells it from the number that it was, or became.
    quoting = old and new and text_of(old) == text_of(new) and value_of(old) != value_of(new)

    def content(cell: Cell) -> CellContent:
        value = in_grid(cell, _LONGEST) if quoting else clipped(text_of(cell), _LONGEST)
        return CellContent(value, cell.formula and clipped(cell.formula, _LONGEST))

    return CellDiff(content(old) if old else None, content(new) if new else None, changed)
