"""The sheet and the cells that a name stands for."""

import unicodedata
from typing import NamedTuple

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import listed
from deskhand.documents.parts import no_such_part
from deskhand.documents.wording import quote
from deskhand.documents.workbooks.areas import Area, parse_area
from deskhand.documents.workbooks.book import Book


class Choice(NamedTuple):
    position: int
    """Among the sheets."""
    area: Area = Area()


def choose(name: str, book: Book, part: str | None) -> Choice:
    """A sheet's name or number, `Sheet!A1:D20`, a bare range, a defined name or a table."""
    if part is None:
        return Choice(_front(book))
    if found := _addressed(book, part) or _named(book, part):
        return found
    if area := parse_area(part) if ":" in part or len(book.sheets) == 1 else None:
        return Choice(_front(book), area)
    if part in (numbers := [str(n + 1) for n in range(len(book.sheets))]):
        return Choice(numbers.index(part))
    raise _unknown(name, book, part)


def sheet_named(name: str, book: Book, sheet: str | None) -> int:
    """Only by its name. With none, the first that has anything to see."""
    position = _front(book) if sheet is None else _position(book, sheet)
    if position is None:
        raise _no_sheet(name, book, str(sheet))
    return position


def _front(book: Book) -> int:
    filled = (n for n, sheet in enumerate(book.sheets) if not sheet.hidden and sheet.census.rows)
    return next(filled, 0)


def _position(book: Book, name: str) -> int | None:
    bare = name[1:-1].replace("''", "'") if name[:1] == name[-1:] == "'" else name
    for spelled in (str, _loosely):
        for n, sheet in enumerate(book.sheets):
            if spelled(sheet.name) in (spelled(name), spelled(bare)):
                return n
    return None


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _addressed(book: Book, part: str) -> Choice | None:
    if (position := _position(book, part)) is not None:
        return Choice(position)
    sheet, _, cells = part.rpartition("!")
    position, area = _position(book, sheet), parse_area(cells)
    return Choice(position, area) if position is not None and area else None


def _named(book: Book, part: str) -> Choice | None:
    for name, meaning in book.names:
        if _loosely(name) == _loosely(part):
            return _addressed(book, meaning)
    for n, sheet in enumerate(book.sheets):
        for name, area in sheet.features.tables.items():
            if _loosely(name) == _loosely(part):
                return Choice(n, area)
    return None


def _unknown(name: str, book: Book, part: str) -> DeskhandError:
    sheet, mark, cells = part.rpartition("!")
    if mark and _position(book, sheet) is not None:
        return DeskhandError(f"{cells[:40]!r} is no range of cells. Write one like B7, A1:D20, A:C or 3:9.")
    return no_such_part(name, sheet or part, [each.name for each in book.sheets])


def _no_sheet(name: str, book: Book, sheet: str) -> DeskhandError:
    names = listed([quote(each.name) for each in book.sheets])
    return DeskhandError(f"{name} has no sheet {quote(sheet)}, only {names}.")
