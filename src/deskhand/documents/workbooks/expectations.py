"""Whether a sheet has so many rows, or a cell its value."""

from datetime import date, datetime, time

from deskhand.core.checks import CellEquals, HasRows
from deskhand.core.wording import listed
from deskhand.documents.document import Document
from deskhand.documents.findings import Finding
from deskhand.documents.tables.expectations import has_value, row_count, same
from deskhand.documents.wording import quote
from deskhand.documents.workbooks.areas import place, position
from deskhand.documents.workbooks.book import Cell, Sheet
from deskhand.documents.workbooks.choosing import sheet_named
from deskhand.documents.workbooks.display import displayed, text_of
from deskhand.documents.workbooks.loading import with_values
from deskhand.documents.workbooks.number_formats import exact
from deskhand.documents.workbooks.outline import Outline
from deskhand.documents.workbooks.sources.opening import naming_damage, open_book


def test(document: Document, check: HasRows | CellEquals) -> Finding:
    with naming_damage(document.name):
        book = open_book(document)
        index = sheet_named(document.name, book, check.sheet)
        sheet = with_values(document, book, [book.sheets[index]], patient=True).sheets[index]
        return _rows(document, sheet, check) if isinstance(check, HasRows) else _cell(document, sheet, check)


def _rows(document: Document, sheet: Sheet, check: HasRows) -> Finding:
    outline = Outline(sheet)
    totals = f"row {listed(rows)}" if (rows := outline.totals()) else ""
    found = f"Sheet {quote(sheet.name)} of {document.name} has {outline.shape()}"
    return row_count(check, outline.rows, found, totals)


def _cell(document: Document, sheet: Sheet, check: CellEquals) -> Finding:
    where = f"{place(sheet.name, check.cell)} of {document.name}"
    row, column = position(check.cell)
    cell = sheet.cell(row, column) or Cell(column, "")
    if cell.value is None:
        return Finding(False, f"{where} has a formula with no value, which could not be calculated.")
    notes = [f"displayed as {displayed(cell)}"] * (displayed(cell) != text_of(cell))
    notes += [f"from {cell.formula[:200]}"] if cell.formula else []
    notes += (f"merged in {each}" for each in sheet.features.merged if each.holds(row, column))
    return has_value(check, where, text_of(cell), _equals(cell, check.value), notes)


def _equals(cell: Cell, expected: str) -> bool:
    """As it is stored, or as it is displayed."""
    match cell.value:
        case bool():
            return expected.strip().upper() == text_of(cell)
        case int(number) | float(number):
            forms = (f"{exact(number):f}", text_of(cell), displayed(cell), displayed(cell).replace(",", ""))
            return any(same(form, expected) for form in forms)
        case date() | time():
            try:
                if isinstance(cell.value, time):
                    return time.fromisoformat(expected.strip().zfill(5)) == cell.value
                return datetime.fromisoformat(expected.strip()) == datetime.fromisoformat(text_of(cell))
            except ValueError:
                return False
    return same(text_of(cell), expected)
