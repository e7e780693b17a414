"""Where a table starts below its title, in a CSV file or on a sheet."""

import re
from collections.abc import Sequence

from deskhand.documents.tables.rows import Row
from deskhand.documents.tables.values import is_value

TITLE_ROWS = 30

_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(
    r"\s*((grand |sub)?totals?\b|sum\b|summe\b|gesamt(\b|summe|ergebnis)|[总總]和|[合总總小]\s*[计計])",
    re.IGNORECASE,
)


def first_row(rows: Sequence[Row], width: int) -> Row | None:
    """The header, or the first row of a table that has none. `width` is the usual number of cells."""
    found, widest = None, width // 2
    for index, row in enumerate(rows[:TITLE_ROWS]):
        wider = row.filled > widest or (not found and row.filled == widest and _opens_table(rows, index))
        if len(row.cells) >= width and wider and not row.cells[0].startswith("# "):
            # A line such as `Exported, 2026-01-02` can be nearly as wide as the header below it.
            widest = row.filled
            if _follows_title(rows, index) and not (found and _has_values(rows[index - 1 : index])):
                found = row
    return found or next((row for row in rows if row.filled or row.broken), None)


def is_header(row: Row) -> bool:
    """Names can be dates or numbers, as across a cross table, but then the corner is a word or empty."""
    cells = row.cells
    dated = [cell for cell in cells[1:] if is_value(cell)]
    return not any(not _YEAR.fullmatch(cell.strip()) for cell in filter(is_value, cells)) or (
        len(dated) > 1
        and len(dated) >= row.filled - 2
        and not is_value(cells[0])
        and all(re.match(r"\d{4}[-/年]", cell) for cell in dated)
    )


def is_total(row: Row) -> bool:
    """Its label may stand anywhere to the left of its figures."""
    first = next((cell for cell in row.cells if cell.strip()), "")
    return any(map(_TOTAL.match, (first, *row.cells[:2])))


def _follows_title(rows: Sequence[Row], index: int) -> bool:
    """Without evidence, a short first row is a header that lacks names, which is a fault and no title."""
    above = rows[:index]
    if any(row.broken for row in above):
        return False
    titled = all(row.filled <= 1 for row in above)
    if not is_header(rows[index]):
        return titled and bool(above) and not above[-1].filled
    return titled or not above[-1].filled or _has_values(rows[index + 1 : index + 2])


def _opens_table(rows: Sequence[Row], index: int) -> bool:
    """Lines such as `Account, 123` are as wide as a table of two columns, and a gap parts them from it."""
    gap = index > 0 and not rows[index - 1].filled
    return (
        gap and rows[index].filled > 1 and is_header(rows[index]) and _has_values(rows[index + 1 : index + 2])
    )


def _has_values(rows: Sequence[Row]) -> bool:
    return any(is_value(cell) for row in rows for cell in row.cells)
