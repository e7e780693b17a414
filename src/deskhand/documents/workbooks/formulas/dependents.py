"""Which formulas read a cell. It errs towards too many, and takes time in proportion to the references."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from deskhand.documents.workbooks.areas import (
    LAST_COLUMN,
    LAST_ROW,
    Area,
    parse_area,
)
from deskhand.documents.workbooks.formulas.book import Book, Formula, Sheet
from deskhand.documents.workbooks.formulas.functions import ARRAYS, REACHING
from deskhand.documents.workbooks.formulas.references import TERM, sheet_name

Source = tuple[Sheet, Area]
_LEVELS = range(LAST_ROW.bit_length() + 1)


def readers(book: Book, sources: Iterable[Source], among: Iterable[Formula]) -> set[Formula]:
    """Those that name one of the cells themselves."""
    index = _Index(book, among)
    return {formula for source in sources for formula in index.take(*source)}


def downstream(book: Book, formulas: Iterable[Formula]) -> set[Formula]:
    """These, and all that may depend on them."""
    found = set(formulas)
    if not found or len(found) == len(book.formulas):
        return found
    index = _Index(book, (each for each in book.formulas if each not in found))
    found |= index.reaching
    waiting = list(found)
    while waiting:
        formula = waiting.pop()
        cells = formula.area
        if formula.dynamic and not formula.stored and any(f"{name}(" in formula.text for name in ARRAYS):
            cells = cells._replace(bottom=LAST_ROW, right=LAST_COLUMN)  # Nothing tells how far it will spill.
        new = set(index.take(formula.sheet, cells)) - found
        found |= new
        waiting += new
    return found


class _Index:
    """A range is filed under a few aligned blocks of rows, so that a cell finds it in one look a size."""

    def __init__(self, book: Book, formulas: Iterable[Formula]) -> None:
        self._book = book
        self._tables = {
            table.get("displayName", "").lower(): (sheet, cells)
            for sheet, table in book.tables
            if (cells := parse_area(table.get("ref", "")))
        }
        self.reaching: set[Formula] = set()
        self._readers: defaultdict[Source, list[Formula]] = defaultdict(list)
        for formula in formulas:
            for source in self._sources(formula, formula.text, set()):
                self._readers[source].append(formula)
        self._blocks: defaultdict[tuple[Sheet, int, int], defaultdict[tuple[int, int], list[Area]]]
        self._blocks = defaultdict(lambda: defaultdict(list))
        for sheet, cells in self._readers:
            for level, block in _blocks(cells.top, cells.bottom + 1):
                self._blocks[sheet, level, block][cells.left, cells.right].append(cells)
        self._last = dict(sorted(key[1:] for key in self._blocks))

    def take(self, sheet: Sheet, cells: Area) -> Iterator[Formula]:
        """The readers that no earlier call gave for the same range."""
        for level, last in self._last.items():
            for block in range(cells.top >> level, min(cells.bottom >> level, last) + 1):
                if spans := self._blocks.get((sheet, level, block)):
                    for span in [s for s in spans if s[0] <= cells.right and cells.left <= s[1]]:
                        for each in spans.pop(span):
                            yield from self._readers.pop((sheet, each), ())

    def _sources(self, formula: Formula, text: str, seen: set[str]) -> Iterator[Source]:
        for term in TERM.finditer(text):
            name = (term["name"] or "").lower()
            if term["area"] and (cells := parse_area(term["area"])):
                if ":" in (sheet := sheet_name(term).lower()):
                    yield from ((each, cells) for each in self._book.sheets)
                elif owner := self._book.by_name.get(sheet) if sheet else formula.sheet:
                    yield owner, cells
            elif term["after"] == "(" and name.upper() in REACHING:
                self.reaching.add(formula)
            elif name in self._tables:
                owner, cells = self._tables[name]
                row = formula.spot[0]
                yield owner, cells._replace(top=row, bottom=row) if "#This Row" in term[0] else cells
            elif name in self._book.names and name not in seen:
                seen.add(name)
                for meaning in self._book.names[name]:
                    yield from self._sources(formula, meaning, seen)


def _blocks(start: int, end: int) -> Iterator[tuple[int, int]]:
    for level in _LEVELS:
        if start >= end:
            return
        if start & 1:
            yield level, start
        if end & 1:
            yield level, end - 1
        start, end = (start + 1) >> 1, end >> 1
