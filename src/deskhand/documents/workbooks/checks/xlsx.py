"""All the checks of an xlsx or xlsm file, with one pass over its cells."""

import math
from collections import defaultdict
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook

from deskhand.documents.document import Document
from deskhand.documents.findings import Flaw
from deskhand.documents.ooxml.parts import without_cells
from deskhand.documents.workbooks.checks import charts, structure
from deskhand.documents.workbooks.checks.contents import Contents
from deskhand.documents.workbooks.checks.results import Results
from deskhand.documents.workbooks.checks.widths import Style, Widths, styles
from deskhand.documents.workbooks.formulas.book import Book, Sheet
from deskhand.documents.workbooks.formulas.cells import Value, cells
from deskhand.documents.workbooks.formulas.references import Spot, spots

_PLAIN = Style()


class Examination:
    def __init__(self, document: Document) -> None:
        self.book = book = Book(document)
        _open(document, book)
        self.results = Results(book)
        self._styles = styles(book)
        self._computed: defaultdict[Sheet, dict[Spot, Value | None]] = defaultdict(dict)
        for formula in book.formulas:
            result = self.results.outcome.results.get(formula)
            values = zip(spots(result.area), result.values, strict=True) if result else ()
            self._computed[formula.sheet].update(dict.fromkeys(spots(formula.area)) | dict(values))
        self.passes = [_Pass(book, sheet, self._styles, self._computed[sheet]) for sheet in book.sheets]

    def flaws(self) -> Iterator[Flaw]:
        yield from structure.of_book(self.book)
        for each in self.passes:
            yield from structure.of_sheet(self.book, each.sheet, each.frame, each.headers)
        yield from self.results.flaws({each.sheet: each.errors for each in self.passes})
        yield from charts.flaws(self.book, {each.sheet: each.numbers for each in self.passes})
        for each in self.passes:
            yield from each.contents.flaws()
            yield from each.widths.flaws()


def _open(document: Document, book: Book) -> None:
    """With a reader that is not ours. Its sheets are left alone: it fills the gap up to any stray cell."""
    for link in book.package.reachable():
        if link.kind not in ("worksheet", "sharedStrings") and link.part.endswith(".xml"):
            book.package.xml(link.part)
    document.file.seek(0)
    try:
        CalamineWorkbook.from_filelike(document.file).close()
    except CalamineError as error:
        raise book.package.damaged(str(error)) from error


class _Pass:
    def __init__(
        self, book: Book, sheet: Sheet, styles: dict[str, Style], computed: dict[Spot, Value | None]
    ) -> None:
        self.sheet = sheet
        self.frame = book.package.xml(sheet.part, without_cells(book.package.read(sheet.part)))
        self.contents = Contents(sheet.name)
        self.widths = Widths(sheet, self.frame)
        self.errors: dict[Spot, str] = {}
        self.numbers: defaultdict[int, list[int]] = defaultdict(list)
        self.headers: dict[Spot, Value | None] = dict.fromkeys(structure.header_spots(book, sheet))
        self._merged = {area[:2] for area in structure.merges(self.frame)}
        for cell in cells(sheet.xml):
            is_formula = cell.spot in computed
            value = computed[cell.spot] if is_formula else cell.value(book.strings)
            self._see(cell.spot, value, styles.get(cell.attributes.get("s", "0"), _PLAIN), is_formula)
        for (row, column), value in computed.items():
            if not value or value.kind in ("n", "e"):
                self.numbers[column].append(row)
        for rows in self.numbers.values():
            rows.sort()

    def _see(self, spot: Spot, value: Value | None, style: Style, is_formula: bool) -> None:
        if is_formula or (value and value.text.strip()):
            self.contents.see(spot)
        if spot in self.headers and not is_formula:
            self.headers[spot] = value
        if not value:
            return
        if value.kind == "n":
            self._number(spot, value.number, style, is_formula)
        elif is_formula:
            return
        elif value.kind == "str":
            self.contents.text(spot, value.text)
        elif value.kind == "e":
            self.errors[spot] = value.text
        elif value.kind == "d":
            self.numbers[spot[1]].append(spot[0])
        elif value.kind == "s":
            what = "refers to a shared text that is not there, so Excel will ask to repair the file."
            self.contents.add(spot, what, excusable=False)

    def _number(self, spot: Spot, number: float, style: Style, is_formula: bool) -> None:
        if not math.isfinite(number):
            what = "is stored as a number but is none, so Excel will ask to repair the file. Leave it empty."
            self.contents.add(spot, what, excusable=False)
            return
        if not is_formula:
            self.numbers[spot[1]].append(spot[0])
            self.contents.number(spot, number, style.code)
        if style.code != "General" and spot not in self._merged:
            self.widths.number(spot, number, style)
