"""Whether a workbook is fit to hand over."""

from collections.abc import Iterator

from deskhand.core.wording import counted, listed
from deskhand.documents.document import Document
from deskhand.documents.findings import Flaw, Inspection
from deskhand.documents.ooxml.parts import inventory
from deskhand.documents.workbooks.book import Error, Sheet
from deskhand.documents.workbooks.checks.contents import Contents
from deskhand.documents.workbooks.checks.results import error_value
from deskhand.documents.workbooks.checks.xlsx import Examination
from deskhand.documents.workbooks.formulas.book import is_xlsx
from deskhand.documents.workbooks.sources.opening import naming_damage, open_book

_CHECKED = ("opens", "error cells", "placeholders", "lost digits")
_IN_XLSX = ("column widths", "what Excel would repair")
_CONTENT = ("charts", "pictures", "shapes and text boxes", "macro projects")


def inspect(document: Document) -> Inspection:
    return _xlsx(document) if is_xlsx(document) else _other(document)


def _xlsx(document: Document) -> Inspection:
    found, parts = Examination(document), inventory(document)
    sheets = [each.contents for each in found.passes]
    counts = {"formula": len(found.book.formulas), "chart": parts.get("charts", 0)}
    holds = "".join(f", {counted(count, noun)}" for noun, count in counts.items() if count)
    checked = (*_CHECKED, *_IN_XLSX, *(f"{noun}s" for noun, count in counts.items() if count))
    empty = () if any(noun in parts for noun in _CONTENT) else _emptiness(sheets)
    return Inspection(
        _summary(sheets) + holds, checked, (*empty, *found.flaws()), tuple(found.results.notes()), parts
    )


def _other(document: Document) -> Inspection:
    with naming_damage(document.name):
        sheets = [_contents(sheet) for sheet in open_book(document).sheets]
    flaws = (*_emptiness(sheets), *(flaw for sheet in sheets for flaw in sheet.flaws()))
    note = "In this format formulas are not computed, and charts and column widths are not checked."
    return Inspection(_summary(sheets), _CHECKED, flaws, (note,))


def _contents(sheet: Sheet) -> Contents:
    contents = Contents(sheet.name)
    for row in sheet.rows():
        for cell in row.cells:
            contents.see(spot := (row.number, cell.column))
            match cell.value:
                case Error(code):
                    contents.add(spot, error_value(code), excusable=True)
                case str(text) if cell.formula is None:
                    contents.text(spot, text)
                case int(number) | float(number) if cell.formula is None:
                    contents.number(spot, number, cell.style.code)
    return contents


def _emptiness(sheets: list[Contents]) -> Iterator[Flaw]:
    if not any(sheet.filled for sheet in sheets):
        yield Flaw("", "The workbook is empty: no cell has a value.", inheritable=False)


def _summary(sheets: list[Contents]) -> str:
    return f"workbook of {counted(len(sheets), 'sheet')}: {listed(sheets, 5)}"
