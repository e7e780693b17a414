"""A workbook with both the values and the text of its formulas, where those can be had."""

import io
from collections.abc import Sequence
from dataclasses import replace

from deskhand.core.errors import DeskhandError
from deskhand.documents import libreoffice
from deskhand.documents.document import Document
from deskhand.documents.workbooks.book import UNCALCULATED, Book, Sheet
from deskhand.documents.workbooks.sources.opening import open_book

MOST_FORMULAS = 20_000
MOST_CELLS = 200_000


def with_values(document: Document, book: Book, needed: Sequence[Sheet], *, patient: bool = False) -> Book:
    """The same book, unless a needed sheet has a formula with no value. `patient` lifts the limits."""
    if book.format != "xlsx" or not any(sheet.census.total(UNCALCULATED) for sheet in needed):
        return book
    counts = [sheet.census for sheet in book.sheets]
    formulas = sum(each.formulas.total() for each in counts)
    if patient or (formulas <= MOST_FORMULAS and sum(each.total() for each in counts) <= MOST_CELLS):
        return _computed(document, book)
    if formulas > sum(each.total(UNCALCULATED) for each in counts):
        # Something has calculated it, so its zeros are results.
        return open_book(document, calculated=True)
    book.notes.append("It is too large to calculate for reading. `deliver` stores the values of formulas.")
    return book


def fill_in_formulas(document: Document, book: Book, needed: Sequence[Sheet]) -> None:
    """The binary formats hold formulas compiled. LibreOffice is asked for their text, and for no value."""
    if book.format not in ("xls", "xlsb") or not any(sheet.census.formulas for sheet in needed):
        return
    if not libreoffice.program() or sum(sheet.census.total() for sheet in book.sheets) > MOST_CELLS:
        book.notes.append(
            f"The text of formulas in {book.format} takes LibreOffice and at most {MOST_CELLS:,} cells."
        )
        return
    try:
        twins = {sheet.name: sheet for sheet in open_book(libreoffice.converted(document, "xlsx")).sheets}
    except DeskhandError as error:
        book.notes.append(f"The text of formulas was not read: {error}")
        return
    for sheet in needed:
        if twin := twins.get(sheet.name):
            _copy_formulas(twin, sheet)


def _copy_formulas(twin: Sheet, sheet: Sheet) -> None:
    texts = {
        (row.number, cell.column): cell.formula for row in twin.rows() for cell in row.cells if cell.formula
    }
    for row in sheet.rows():
        row.cells[:] = (
            cell._replace(formula=cell.formula and texts.get((row.number, cell.column), cell.formula))
            for cell in row.cells
        )


def _computed(document: Document, book: Book) -> Book:
    from deskhand.documents.workbooks.calculation import calculated

    try:
        data = calculated(document)
    except DeskhandError as error:
        book.notes.append(f"Its formulas could not be calculated: {error}")
        return book
    if data is None:
        return open_book(document, calculated=True)
    book = open_book(replace(document, file=io.BytesIO(data)), calculated=True)
    book.notes.append(
        "Formulas were calculated for this reading: a script will not find these values stored."
    )
    return book
