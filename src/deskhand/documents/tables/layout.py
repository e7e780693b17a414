"""A table's separator and header. `csv.Sniffer` is misled by titles and by decimal commas."""

import re
from collections import Counter
from dataclasses import dataclass

from deskhand.documents.tables.rows import Row, parse
from deskhand.documents.tables.values import is_value

# A tie goes to the earlier, as commas are the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?\s*', re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Layout:
    separator: str
    rivals: str
    """Other separators that fit just as well."""
    spaced: bool
    first: Row
    """The header, or the first row of a table that has none."""

    @property
    def headed(self) -> bool:
        """Names can be dates or numbers, as across a cross table, but then the corner is a word or empty."""
        cells = self.first.cells
        return _names_only(self.first) or (
            len(cells) > 2 and not is_value(cells[0]) and all(re.match(r"\d{4}[-/年]", c) for c in cells[1:])
        )


def find_layout(lines: list[tuple[int, str]], usual: str) -> Layout | None:
    """From the first lines of a file. None when no cell in them is filled."""
    declared = _DECLARATION.fullmatch(lines[0][1]) if lines else None
    if declared:
        lines, usual = lines[1:], declared[1]
    readings = {each: _rows(lines, each) for each in (usual if declared else _SEPARATORS)}
    fits = {each: _fit(rows) for each, rows in readings.items()}
    best = [each for each, fit in fits.items() if fit == max(fits.values()) > 0] or [usual]
    first = _first_row(readings[best[0]])
    return first and Layout(best[0], "".join(best[1:]), _spaced(lines, best[0]), first)


def _spaced(lines: list[tuple[int, str]], separator: str) -> bool:
    return any(f'{separator} "' in line for _, line in lines)


def _rows(lines: list[tuple[int, str]], separator: str) -> list[Row]:
    return list(parse(lines, separator, spaced=_spaced(lines, separator)))


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _fit(rows: list[Row]) -> int:
    """A separator counts for nothing when it is in one later row only, or in few."""
    _, agreeing = _usual_width(rows)
    content = [row for row in rows if row.cells]
    opens = bool(content) and len(content[0].cells) > 1
    return agreeing if opens or agreeing >= max(2, len(content) / 4) else 0


def _first_row(rows: list[Row]) -> Row | None:
    width = _usual_width(rows)[0] if _fit(rows) else 1
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        if len(row.cells) >= width and row.filled * 2 > width and not row.cells[0].startswith("# "):
            if _follows_title(rows, index):
                return row
            break
    return next((row for row in rows if row.filled or row.broken), None)


def _follows_title(rows: list[Row], index: int) -> bool:
    """Without evidence, a short first row is a header that lacks names, which is a fault and no title."""
    above, below = rows[:index], rows[index + 1 : index + 2]
    if any(row.broken for row in above) or not _names_only(rows[index]):
        return False
    return (
        all(row.filled <= 1 for row in above)
        or not above[-1].filled
        or any(is_value(cell) for row in below for cell in row.cells)
    )


def _names_only(row: Row) -> bool:
    return not any(is_value(cell) and not _YEAR.fullmatch(cell.strip()) for cell in row.cells)
