"""An xlsx or xlsm workbook: its sheets, names and styles."""

from xml.etree.ElementTree import Element

from deskhand.documents.workbooks.book import Book, Sheet, Style
from deskhand.documents.workbooks.number_formats import BUILT_IN
from deskhand.documents.workbooks.sources.marks import Colour, from_hex, marks
from deskhand.documents.workbooks.sources.parts import Parts, is_on, link_id
from deskhand.documents.workbooks.sources.xlsx_cells import Cells, Strings
from deskhand.documents.workbooks.sources.xlsx_sheet import StreamedSheet


def load(parts: Parts, main: str, *, calculated: bool) -> Book:
    """`calculated` vouches for the stored values, whatever the file says of them."""
    root, links = parts.xml(main), parts.links(main)
    strings = Strings(b"".join(map(parts.read, parts.linked(main, "sharedStrings")[:1])))
    cells = Cells(
        strings,
        _styles(parts, main),
        from_1904=any(is_on(each.get("date1904")) for each in root.iterfind("{*}workbookPr")),
        # Libraries that cannot calculate store 0, and leave the rest to the program that opens the file.
        doubts_zero=not calculated
        and any(is_on(each.get("fullCalcOnLoad")) for each in root.iterfind("{*}calcPr")),
    )
    sheets: list[Sheet] = []
    for each in root.iterfind("{*}sheets/{*}sheet"):
        name, state = each.attrib["name"], each.get("state", "visible")
        if link := links.get(link_id(each)):
            sheets.append(StreamedSheet(name, state != "visible", parts, link.target, cells))
        # Excel lists the modules of old macros as sheets without a part.
        elif link_id(each) or state != "veryHidden":
            raise ValueError(f"the sheet {name!r} has no part")
    names = [
        (each.get("name", ""), each.text or "")
        for each in root.iterfind("{*}definedNames/{*}definedName")
        if not each.get("name", "").startswith("_xl") and not is_on(each.get("hidden"))
    ]
    book = Book("xlsx", sheets, names, list(parts.notes(main)))
    if any(each.get("calcMode") == "manual" for each in root.iterfind("{*}calcPr")):
        book.notes.append("Calculation is set to manual, so stored values may be out of date.")
    return book


def _styles(parts: Parts, main: str) -> list[Style]:
    root = next(map(parts.xml, parts.linked(main, "styles")), Element("none"))
    own = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/*")}
    codes, theme = BUILT_IN | own, _theme(parts, main)
    fonts = dict(enumerate(root.iterfind("{*}fonts/*")))
    fills = dict(enumerate(root.iterfind("{*}fills/*")))
    styles = []
    for each in root.iterfind("{*}cellXfs/*"):
        font, fill = fonts.get(int(each.get("fontId", 0)), each), fills.get(int(each.get("fillId", 0)), each)
        shade = _colour(fill.find("{*}patternFill[@patternType='solid']/{*}fgColor"), theme)
        struck = any(is_on(strike.get("val", "1")) for strike in font.iterfind("{*}strike"))
        found = marks(shade, _colour(font.find("{*}color"), theme), struck=struck)
        styles.append(Style(codes.get(int(each.get("numFmtId", 0)), "General"), found))
    return styles


def _theme(parts: Parts, main: str) -> dict[int, Colour | None]:
    scheme = [
        each
        for name in parts.linked(main, "theme")
        for each in parts.xml(name).iterfind(".//{*}clrScheme/*/*")
    ]
    # Cells number the first two pairs light before dark, and the theme dark before light.
    return {
        n ^ 1 if n < 4 else n: from_hex(each.get("lastClr") or each.get("val"))
        for n, each in enumerate(scheme)
    }


def _colour(element: Element | None, theme: dict[int, Colour | None]) -> Colour | None:
    if element is None:
        return None
    if index := element.get("indexed"):
        from xlrd.formatting import excel_default_palette_b8 as palette

        return dict(enumerate((*palette[:8], *palette))).get(int(index))
    colour = from_hex(element.get("rgb")) or theme.get(int(element.get("theme", -1)))
    tint = float(element.get("tint", 0))
    return colour and tuple(round(part + (255 - part if tint > 0 else part) * tint) for part in colour)
