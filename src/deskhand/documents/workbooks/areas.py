"""Addresses of cells and ranges, and the references in a formula."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

LAST_ROW = 1 << 20
LAST_COLUMN = 1 << 14

_CORNER = r"\$?([A-Z]{1,3})?\$?([1-9][0-9]{0,6})?"
_AREA = re.compile(rf"{_CORNER}(:{_CORNER})?")
_REFERENCE = re.compile(
    r""""[^"]*"|'[^']*'|\[[^\[\]]*\]|(?<![\w.$])(?:"""
    r"(\$?[A-Z]{1,3}\$?[0-9]{1,7}|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?[0-9]{1,7}:\$?[0-9]{1,7}))(?![\w.(!\[])"
)
_COORDINATE = re.compile(r"(\$?)([A-Z]+|[0-9]+)")


@cache
def letters(column: int) -> str:
    rest, last = divmod(column - 1, 26)
    return (letters(rest) if rest > 0 else "") + chr(65 + last)


@cache
def column_number(name: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", name):
        raise ValueError(f"{name[:20]!r} is no column")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(name)))


def address(row: int, column: int) -> str:
    return f"{letters(column)}{row}"


def position(cell: str) -> tuple[int, int]:
    """The row and the column of an address such as `B7`."""
    name = cell.rstrip("0123456789")
    return int(cell[len(name) :]), column_number(name)


class Area(NamedTuple):
    top: int = 1
    left: int = 1
    bottom: int = LAST_ROW
    right: int = LAST_COLUMN

    def __str__(self) -> str:
        start, end = address(self.top, self.left), address(self.bottom, self.right)
        return start if start == end else f"{start}:{end}"

    @property
    def single(self) -> bool:
        return self[:2] == self[2:]

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def meets(self, other: "Area") -> bool:
        rows = self.top <= other.bottom and other.top <= self.bottom
        return rows and self.left <= other.right and other.left <= self.right


def parse_area(text: str) -> Area | None:
    """`B2`, `A1:F20`, `A:C`, `3:5` or `A2:F`."""
    match = _AREA.fullmatch(text.strip().upper())
    if not match:
        return None
    left, top, ranged, right, bottom = match.groups()
    if not ranged:
        right, bottom = left, top
    if not ((left or top) and (right or bottom)) or not (ranged or (left and top)):
        return None
    rows = sorted((int(top or 1), int(bottom or LAST_ROW)))
    columns = sorted((column_number(left or "A"), column_number(right or "XFD")))
    return Area(rows[0], columns[0], rows[1], columns[1]) if columns[1] <= LAST_COLUMN else None


def place(sheet: str, area: object) -> str:
    return (
        f"{sheet}!{area}" if re.fullmatch(r"\w+", sheet) else "'{}'!{}".format(sheet.replace("'", "''"), area)
    )


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each unbroken stretch of ascending numbers."""
    found: list[tuple[int, int]] = []
    for number in numbers:
        if found and found[-1][1] == number - 1:
            found[-1] = found[-1][0], number
        else:
            found.append((number, number))
    return found


def rectangles(cells: Iterable[tuple[int, int]]) -> list[Area]:
    """Rows and columns, in reading order, joined into few areas."""
    by_row: dict[int, list[int]] = {}
    for row, column in cells:
        by_row.setdefault(row, []).append(column)
    growing: dict[tuple[int, int, int], int] = {}
    for row, columns in by_row.items():
        for left, right in runs(columns):
            growing[row, left, right] = growing.pop((row - 1, left, right), row)
    return sorted(Area(top, left, bottom, right) for (bottom, left, right), top in growing.items())


def moved(formula: str, rows: int, columns: int) -> str:
    """The formula as it is when copied that far down and to the right."""

    def coordinate(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        if match[2].isdigit():
            return str((int(match[2]) + rows - 1) % LAST_ROW + 1)
        column = column_number(match[2])
        return letters((column + columns - 1) % LAST_COLUMN + 1) if column <= LAST_COLUMN else match[0]

    return _REFERENCE.sub(
        lambda match: _COORDINATE.sub(coordinate, match[0]) if match[1] else match[0], formula
    )
