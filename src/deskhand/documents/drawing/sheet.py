"""A sheet as one picture."""

import io
import math
from dataclasses import replace

import pypdfium2 as pdfium

from deskhand.core.errors import DeskhandError, WrongCall
from deskhand.core.wording import listed
from deskhand.documents.document import Document, Page, Wanted
from deskhand.documents.drawing.canvas import pages_of, trimmed
from deskhand.documents.drawing.printout import LAST_ROW, Printout, printout
from deskhand.documents.libreoffice import converted
from deskhand.documents.workbooks.calculation import calculated

_SMALLEST_PRINT = 5.5
"""Points. Below that, digits run together in the picture."""
_SMALLEST_SCALE = 1.05
"""The type at a tenth of its size, past which LibreOffice shrinks no more and starts another page."""


def draw(document: Document, wanted: Wanted, path: str) -> Page:
    """`document` is an xlsx, and `path` leads to it inside an archive."""
    if (first := wanted.offset or 1) > LAST_ROW:
        raise WrongCall(f"A sheet has {LAST_ROW:,} rows at most, so offset cannot be {first:,}.")
    document, remarks = _with_values(document)
    sheet = printout(document, wanted.part, first)
    start = f"Sheet {sheet.sheet!r} ({sheet.sheets.index(sheet.sheet) + 1} of {len(sheet.sheets)})"
    with pages_of(converted(sheet.document, "pdf:calc_pdf_Export", {"PageRange": "1-2"})) as pdf:
        rows, size = ([], 0.0) if sheet.chart else _row_numbers(pdf[0])
        if not rows and not sheet.chart:
            return Page(f"[{start} of {document.name} has nothing to draw from row {first} on.]")
        span = f", rows {rows[0]}-{rows[-1]}" if rows else ""
        remarks += _remarks(sheet, size, wanted)
        onward, next_row = "This is the end of the sheet.", None
        if rows and len(pdf) > 1 and _row_numbers(pdf[1])[0][-1:] > rows[-1:]:
            next_row = rows[-1] + 1
            onward = f'It goes on: see more with part="{path}{sheet.sheet}", offset={next_row}, picture=true.'
        text = " ".join([f"{start} of {document.name}{span}, drawn by LibreOffice.", *remarks, onward])
        return Page(f"[{text}]", (trimmed(pdf[0]),), next_row)


def _with_values(document: Document) -> tuple[Document, list[str]]:
    """A script stores no values or zeros, and LibreOffice lacks some of Excel's functions."""
    try:
        data = calculated(document)
    except DeskhandError:
        return document, ["Its formulas could not be computed first, so values may be out of date."]
    return (replace(document, file=io.BytesIO(data)) if data else document), []


def _remarks(sheet: Printout, size: float, wanted: Wanted) -> list[str]:
    remarks = ["The sheet is hidden."] if sheet.hidden else []
    if 0 < size < _SMALLEST_PRINT:
        remarks.append("It is too wide for its text to be legible, so take values from the sheet's text.")
    if 0 < size < _SMALLEST_SCALE:
        remarks.append("Columns on the right may be cut off.")
    if not wanted.part and (others := [repr(name) for name in sheet.sheets if name != sheet.sheet]):
        remarks.append(f"Other sheets: {listed(others)}.")
    return remarks


def _row_numbers(page: pdfium.PdfPage) -> tuple[list[int], float]:
    """With the size of their type. Only LibreOffice knows where a page ends, and it prints these last."""
    text = page.get_textpage()
    numbers: list[str] = []
    level, size = math.inf, 0.0
    for index in reversed(range(text.count_chars())):
        character = chr(pdfium.raw.FPDFText_GetUnicode(text, index))
        if character.isdecimal():
            size, above = pdfium.raw.FPDFText_GetFontSize(text, index), text.get_charbox(index, loose=True)[1]
            numbers.append(character + (numbers.pop() if abs(above - level) < size / 2 else ""))
            level = above
        elif numbers and not character.isspace():
            break
    return [int(number) for number in reversed(numbers)], size
