"""What makes Excel refuse an xlsx file, or offer to repair it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from deskhand.documents.findings import Flaw
from deskhand.documents.formats import extension
from deskhand.documents.ooxml.package import Element
from deskhand.documents.wording import quote
from deskhand.documents.workbooks.areas import Area, address, parse_area
from deskhand.documents.workbooks.formulas.book import Book, Sheet
from deskhand.documents.workbooks.formulas.cells import Value
from deskhand.documents.workbooks.formulas.references import Spot

_TYPES = {
    ".xlsx": "spreadsheetml.sheet.main",
    ".xltx": "spreadsheetml.template.main",
    ".xlsm": "sheet.macroenabled.main",
    ".xltm": "template.macroenabled.main",
}
_SHEET_NAME = re.compile(r"(?!')[^\\/?*:\[\]]{1,31}(?<!')")
_TABLE_NAME = re.compile(r"(?![A-Za-z]{1,3}\d{1,7}$)(?:[^\W\d]|\\)[\w.\\]*")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LONGEST_LIST = 255


def of_book(book: Book) -> Iterator[Flaw]:
    yield from _of_type(book)
    names = Counter(each.get("name", "").lower() for each, _ in book.listed)
    for each, _ in book.listed:
        if not _SHEET_NAME.fullmatch(name := each.get("name", "")) or names[name.lower()] > 1:
            what = "A sheet needs a name of its own, of at most 31 characters and without \\ / ? * : [ ]."
            yield _repair(f"sheet {quote(name)}", what)
    if book.listed and all(each.get("state", "visible") != "visible" for each, _ in book.listed):
        yield _repair("", "Every sheet is hidden. Show one.")
    tables = Counter(table.get("displayName", "").lower() for _, table in book.tables)
    for _, table in book.tables:
        if not _TABLE_NAME.fullmatch(name := table.get("displayName", "")) or tables[name.lower()] > 1:
            what = "A table needs a name of its own, without spaces, that is not a cell's address."
            yield _repair(f"table {quote(name)}", what)


def _of_type(book: Book) -> Iterator[Flaw]:
    package, suffix = book.package, extension(book.package.name)
    types = package.xml("[Content_Types].xml")
    own = [each for each in types if each.get("PartName", "").lstrip("/").lower() == book.part.lower()]
    stated = next(iter(own or [each for each in types if each.get("Extension") == "xml"]), None)
    if suffix in (".xlsx", ".xltx") and package.linked(book.part, "vbaProject"):
        yield Flaw("", f"Excel will not open it, as it has macros and is named {suffix}. Name it .xlsm.")
    elif _TYPES.get(suffix, "") not in (stated.get("ContentType", "").lower() if stated is not None else ""):
        yield Flaw(
            "",
            f"Excel will not open it, as its content type is not that of {suffix}. Name it like the file "
            "it was made from; for .xlsm, load the original with openpyxl's keep_vba=True.",
        )


def header_spots(book: Book, sheet: Sheet) -> set[Spot]:
    return {(a.top, column) for _, a in _tables(book, sheet) for column in range(a.left, a.right + 1)}


def merges(frame: Element) -> list[Area]:
    return _areas(frame.iterfind("{*}mergeCells/{*}mergeCell"))


def of_sheet(
    book: Book, sheet: Sheet, frame: Element, headers: Mapping[Spot, Value | None]
) -> Iterator[Flaw]:
    """`frame` is its XML without the cells."""
    tables = [("table", area) for _, area in _tables(book, sheet)]
    merged = [("merged range", area) for area in merges(frame)]
    filters = [("filter", area) for area in _areas(frame.iterfind("{*}autoFilter"))]
    for later, earlier in dict.fromkeys([*_overlaps(tables + merged), *_overlaps(tables + filters)]):
        what = f"This {later[0]} overlaps the {earlier[0]} {earlier[1]}. Remove one."
        yield _repair(sheet.place(later[1]), what, "overlap")
    for table, area in _tables(book, sheet):
        yield from _of_table(sheet, table, area, headers)
    for rule in frame.iterfind("{*}dataValidations/{*}dataValidation"):
        choices = rule.findtext("{*}formula1") or ""
        if rule.get("type") == "list" and choices.startswith('"') and len(choices) - 2 > _LONGEST_LIST:
            what = f"Its list of choices is longer than {_LONGEST_LIST} characters. Put them in cells."
            yield _repair(sheet.place(rule.get("sqref", "")), what)


def _of_table(
    sheet: Sheet, table: Element, area: Area, headers: Mapping[Spot, Value | None]
) -> Iterator[Flaw]:
    names = [_decoded(each.get("name", "")) for each in table.iterfind("{*}tableColumns/{*}tableColumn")]
    headed = table.get("headerRowCount") != "0"
    if len(names) != area.right - area.left + 1 or (headed and area.top == area.bottom):
        yield _repair(sheet.place(area), "A table's range must span its columns, and a row below the header.")
    elif len({name.lower() for name in names}) < len(names):
        yield _repair(sheet.place(area), "Two columns of this table have the same header. Rename one.")
    elif headed:
        for column, name in enumerate(names, area.left):
            value = headers.get((area.top, column))
            if not value or value.kind != "str" or _decoded(value.text) != name:
                what = f"A table's header must be text, and the same as its column's name, {quote(name)}."
                yield _repair(sheet.place(address(area.top, column)), what, "header")


def _decoded(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text).replace("\r", "").replace("\n", " ")


def _tables(book: Book, sheet: Sheet) -> list[tuple[Element, Area]]:
    return [(table, area) for owner, table in book.tables if owner is sheet for area in _areas([table])]


def _areas(elements: Iterable[Element]) -> list[Area]:
    return [area for each in elements if (area := parse_area(each.get("ref", "")))]


def _overlaps(areas: list[tuple[str, Area]]) -> Iterator[tuple[tuple[str, Area], tuple[str, Area]]]:
    """From the top down, each column remembers the range that reaches lowest in it."""
    lowest: dict[int, tuple[str, Area]] = {}
    for each in sorted(areas, key=lambda each: each[1]):
        columns = range(each[1].left, each[1].right + 1)
        met = next((lowest[c] for c in columns if c in lowest and lowest[c][1].bottom >= each[1].top), None)
        if met:
            yield each, met
        else:
            lowest.update(dict.fromkeys(columns, each))


def _repair(place: str, what: str, identity: str = "") -> Flaw:
    return Flaw(place, f"Excel will ask to repair the file. {what}", identity=identity)
