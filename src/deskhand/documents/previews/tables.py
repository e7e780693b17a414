"""One page of a sheet or a CSV file, as a grid."""

import math
from collections.abc import Container, Iterator
from itertools import islice, takewhile

from deskhand.core.previews import (
    ROWS_IN_A_PAGE,
    Aspect,
    TableCell,
    TableHeading,
    TableMerge,
    TablePreview,
    TableRow,
)
from deskhand.documents.document import Document
from deskhand.documents.encoding import Encoding
from deskhand.documents.lines import open_text, whole_lines
from deskhand.documents.tables.rows import parse
from deskhand.documents.tables.survey import survey
from deskhand.documents.workbooks.areas import LAST_ROW, Area, letters
from deskhand.documents.workbooks.book import UNREAD_FORMULA, Cell, Error, Row, Sheet
from deskhand.documents.workbooks.display import displayed, text_of

_MOST_COLUMNS = 200
_LONGEST_CELL = 2000
_NOT_DRAWINGS = ("conditional format", "macro", "pivot table")
_SURVEYED_CHARACTERS = 1 << 16


def of_workbook(document: Document, aspect: Aspect, *, drawable: bool) -> TablePreview:
    from deskhand.documents.workbooks.loading import fill_in_formulas, with_values
    from deskhand.documents.workbooks.sources.opening import naming_damage, open_book

    with naming_damage(document.name):
        book = open_book(document)
        # A sheet that has gone since it was chosen gives way to the first one that shows.
        chosen = min(book.sheets, key=lambda each: (each.name != aspect.sheet, each.hidden))
        fill_in_formulas(document, book, [chosen])
        sheet = with_values(document, book, [chosen]).sheets[book.sheets.index(chosen)]
        tabs = tuple(TableHeading(each.name, each.hidden) for each in book.sheets)
        return _sheet(sheet, tabs, aspect.page, drawable)


def _sheet(sheet: Sheet, tabs: tuple[TableHeading, ...], page: int | None, drawable: bool) -> TablePreview:
    census, features = sheet.census, sheet.features
    pages = _page_of(census.bottom)
    page = min(page or _page_of(census.rows[0] if census.rows else 1), pages)
    width = max(census.kinds, default=0)
    area = Area(_top(page), 1, min(page * ROWS_IN_A_PAGE, census.bottom), min(width, _MOST_COLUMNS))
    found = {row.number: row for row in takewhile(lambda r: r.number <= area.bottom, sheet.rows(area.top))}
    rows = (found.get(number, Row(number, [])) for number in range(area.top, area.bottom + 1))
    return TablePreview(
        "table",
        sheets=tabs,
        sheet=sheet.name,
        page=page,
        pages=pages,
        total_rows=census.bottom,
        total_columns=width,
        columns=_columns(width, features.hidden_columns),
        rows=tuple(_row(row, area.right) for row in rows),
        merges=tuple(_clipped(each, area) for each in features.merged if each.meets(area)),
        drawings=sum(count for noun, count in features.objects.items() if noun not in _NOT_DRAWINGS),
        drawable=drawable,
        cut=False,
    )


def _row(row: Row, width: int) -> TableRow:
    cells = {cell.column: _cell(cell) for cell in row.cells if cell.column <= width}
    return TableRow(row.number, tuple(map(cells.get, range(1, max(cells, default=0) + 1))), row.hidden)


def _cell(cell: Cell) -> TableCell:
    formula = "=…" if cell.formula == UNREAD_FORMULA else cell.formula
    if cell.value is None:
        return TableCell("", "uncalculated", _short(formula or ""))
    text, stored = displayed(cell), text_of(cell)
    source = _short(formula or (stored if stored != text else ""))
    if isinstance(cell.value, Error):
        return TableCell(text, "error", source)
    return TableCell(_short(text), "text" if isinstance(cell.value, str | bool) else "number", source)


def _clipped(merge: Area, area: Area) -> TableMerge:
    return TableMerge(
        max(merge.top, area.top), merge.left, min(merge.bottom, area.bottom), min(merge.right, area.right)
    )


def of_text(document: Document, encoding: Encoding, aspect: Aspect) -> TablePreview:
    records, page = _records(document, encoding), 1
    shown: list[list[str]] = []
    total = 0
    for total, cells in enumerate(islice(records, LAST_ROW), 1):
        if (at := _page_of(total)) <= (aspect.page or 1):
            page, shown = at, shown if at == page else []
            shown.append(cells)
    width = max(map(len, shown), default=0)
    return TablePreview(
        "table",
        sheets=(),
        sheet="",
        page=page,
        pages=_page_of(total),
        total_rows=total,
        total_columns=width,
        columns=_columns(width, ()),
        rows=tuple(
            TableRow(number, tuple(map(_field, cells[:_MOST_COLUMNS])))
            for number, cells in enumerate(shown, _top(page))
        ),
        merges=(),
        drawings=0,
        drawable=False,
        cut=next(records, None) is not None,
    )


def _records(document: Document, encoding: Encoding) -> Iterator[list[str]]:
    """A row whose quotes do not pair up is given as it is written."""
    if not (table := survey(document.name, document.file, encoding, _SURVEYED_CHARACTERS)):
        return
    written: list[str] = []

    def lines() -> Iterator[tuple[int, str]]:
        for number, line in islice(whole_lines(open_text(document.file, encoding)), layout.declared, None):
            written.append(line)
            yield number, line

    layout = table.layout
    for row in parse(lines(), layout.separator, spaced=layout.spaced):
        yield from ([line.rstrip("\r\n")] for line in written) if row.broken else [row.cells]
        written.clear()


def _field(text: str) -> TableCell | None:
    figure = text.strip().lstrip("+-$€£¥").rstrip("%").replace(",", "").replace(".", "").isdecimal()
    return TableCell(_short(text), "number" if figure else "text") if text else None


def _columns(width: int, hidden: Container[int]) -> tuple[TableHeading, ...]:
    return tuple(TableHeading(letters(n), n in hidden) for n in range(1, min(width, _MOST_COLUMNS) + 1))


def _page_of(row: int) -> int:
    return max(math.ceil(row / ROWS_IN_A_PAGE), 1)


def _top(page: int) -> int:
    return (page - 1) * ROWS_IN_A_PAGE + 1


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
