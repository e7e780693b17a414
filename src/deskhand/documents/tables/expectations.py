"""Whether a table has so many rows, or a cell its value."""

import unicodedata
from collections.abc import Sequence
from decimal import Context
from itertools import islice

from deskhand.core.checks import CellEquals, HasRows
from deskhand.documents.document import Document
from deskhand.documents.encoding import Encoding
from deskhand.documents.findings import Finding
from deskhand.documents.tables.header import is_total
from deskhand.documents.tables.survey import Table, records, survey
from deskhand.documents.tables.values import number_in
from deskhand.documents.workbooks.areas import position

_COUNTED_CHARACTERS = 256 << 20
_SHOWN = 200
_KEPT_DIGITS = Context(prec=15, traps=[])


def test(document: Document, encoding: Encoding, check: HasRows | CellEquals) -> Finding:
    if check.sheet is not None:
        return Finding(False, f"{document.name} is plain text, so it has no sheet {check.sheet!r}.")
    characters = _COUNTED_CHARACTERS if isinstance(check, HasRows) else 0
    table = survey(document.name, document.file, encoding, characters)
    if isinstance(check, HasRows):
        return (
            _rows(document, table, check)
            if table
            else row_count(check, 0, f"{document.name} has no rows", "")
        )
    (number, column), text = position(check.cell), ""
    for row in islice(records(document.file, encoding, table.layout) if table else (), number):
        if row.broken:
            return Finding(
                False, f"{document.name} has broken quoting at line {row.line}, so its cells are unknown."
            )
        if not (number := number - 1):
            text = "".join(row.cells[column - 1 : column])
    return has_value(check, f"{check.cell} of {document.name}", text, same(text, check.value))


def _rows(document: Document, table: Table, check: HasRows) -> Finding:
    if lines := table.where("broken"):
        return Finding(
            False, f"{document.name} has broken quoting at {lines}, so its rows cannot be counted."
        )
    if not table.complete:
        return Finding(
            False,
            f"{document.name} has at least {table.rows:,} rows, and is too long to count. Use `command`.",
        )
    first = table.layout.first.line
    start = (
        f"below the header on line {first}" if table.layout.headed else f"from line {first}, with no header"
    )
    totals = f"line {table.last.line}" if table.last and is_total(table.last) else ""
    return row_count(check, table.rows, f"{document.name} is {table.shape()} {start}", totals)


def row_count(check: HasRows, rows: int, found: str, totals: str) -> Finding:
    if rows == check.rows:
        return Finding(True, f"{found}.")
    counted = f" What may be totals, in {totals}, is counted." if totals else ""
    return Finding(False, f"{found}, but the check expects {check.rows:,}.{counted}")


def has_value(check: CellEquals, where: str, text: str, ok: bool, notes: Sequence[str] = ()) -> Finding:
    value = repr(text[:_SHOWN] + "…" * (len(text) > _SHOWN)) if text else "empty"
    found = f"{where} is {value}" + (f" ({', '.join(notes)})" if notes else "")
    return Finding(ok, f"{found}." if ok else f"{found}, but the check expects {check.value!r}.")


def same(found: str, expected: str) -> bool:
    """The same text, or the same number to the 15 digits that a spreadsheet keeps."""
    if unicodedata.normalize("NFC", found.strip()) == unicodedata.normalize("NFC", expected.strip()):
        return True
    ours, theirs = number_in(found), number_in(expected)
    if ours is None or theirs is None:
        return False
    return _KEPT_DIGITS.plus(ours) == _KEPT_DIGITS.plus(theirs)
