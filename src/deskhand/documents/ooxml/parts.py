"""How many an Office file has of each thing that libraries drop without a word.

What a person sees is counted, never the files that hold it: libraries rename those, and merge equal ones.
"""

import re
from collections import Counter
from collections.abc import Iterator

from deskhand.documents.document import Document
from deskhand.documents.ooxml.package import Element, Link, Package, local

_SHAPES = "shapes and text boxes"
_WHOLE = {
    "vbaProject": "macro projects",
    "pivotTable": "pivot tables",
    "externalLink": "links to other workbooks",
    "control": "form controls",
    "table": "tables",
    "queryTable": "data queries",
    "worksheet": "sheets",
    "chartsheet": "sheets",
}
_DRAWN = {
    "chart": "charts",
    "pic": "pictures",
    "imagedata": "pictures",
    "sp": _SHAPES,
    "cxnSp": _SHAPES,
    "wsp": _SHAPES,
    "textbox": _SHAPES,
    "relIds": "SmartArt diagrams",
    "oleObj": "embedded objects",
    "OLEObject": "embedded objects",
    "videoFile": "videos and sounds",
    "audioFile": "videos and sounds",
    "oMath": "equations",
}
_WRITTEN = {
    **_DRAWN,
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    "commentReference": "comments",
    "ffData": "form controls",
    "sdt": "content controls",
}
_ELEMENTS = {
    **dict.fromkeys(("drawing", "cellImage", "slide", "slideMaster", "slideLayout"), _DRAWN),
    **dict.fromkeys(("officeDocument", "header", "footer", "footnotes", "endnotes"), _WRITTEN),
    "worksheet": {
        "sparkline": "sparklines",
        "oleObject": "embedded objects",
        "dataValidation": "data validations",
        "cfRule": "conditional formats",
    },
    "slicer": {"slicer": "slicers"},
    "timeline": {"timeline": "slicers"},
    "threadedComment": {"threadedComment": "threaded comments"},
    "richValueRel": {"rel": "pictures"},
}
_CELLS = re.compile(rb"<(?:\w+:)?sheetData>")
_FORMULA = re.compile(rb"[<:]f[ >]")
_CONTROL = re.compile(rb"""ObjectType=["'](?!Note|Pict|Shape|Rect|Line|Group)""")
_RUN = re.compile(rb"[<:]rPr>")
_EMPHASES = ("b", "i", "u", "strike", "vertAlign", "color")


def inventory(document: Document) -> dict[str, int]:
    """Keys are plural nouns, and none has a count of zero."""
    package = Package(document)
    counts: Counter[str] = Counter()
    mixed: set[str] = set()
    for link in package.reachable():
        if link.kind in _WHOLE:
            counts[_WHOLE[link.kind]] += 1
        if not link.part.endswith(".bin"):
            counts.update(_things(package, link))
            mixed.update(_mixed_texts(package, link))
    counts["texts with mixed formatting"] = len(mixed)
    return dict(sorted((+counts).items()))


def without_cells(sheet: bytes) -> bytes:
    """A worksheet's XML less its rows, which are nearly all of it."""
    start = _CELLS.search(sheet)
    end = sheet.rfind(b"</" + start[0][1:]) if start else -1
    return sheet[: start.end()] + sheet[end:] if start and end > 0 else sheet


def _things(package: Package, link: Link) -> Iterator[str]:
    match link.kind:
        case "worksheet":
            data = package.read(link.part)
            # The formulas themselves are not counted, since deleting a row loses none by accident.
            if _FORMULA.search(data):
                yield "sheets with formulas"
            yield from _elements(package.xml(link.part, without_cells(data)), _ELEMENTS[link.kind])
        case "vmlDrawing":  # Excel's own is often not valid XML.
            yield from ("form controls" for _ in _CONTROL.finditer(package.read(link.part)))
        case "comments" if "wordprocessingml" not in str((root := package.xml(link.part)).tag):
            yield from ("comments" for _ in root.iter("{*}comment", "{*}cm"))
        case "chart" if _styled(package, link.part):
            yield "chart styles"
        case kind if kind in _ELEMENTS:
            yield from _elements(package.xml(link.part), _ELEMENTS[kind])


def _elements(root: Element, nouns: dict[str, str]) -> Iterator[str]:
    for element in root.iter(*(f"{{*}}{name}" for name in nouns)):
        if _stands_alone(element):
            yield nouns[local(element)]


def _stands_alone(element: Element) -> bool:
    """False for a second form of something that is counted elsewhere."""
    above = {local(each) for each in element.iterancestors()}
    if "Fallback" in above:
        return False
    match local(element):
        case "sp":
            return next(element.iter("{*}ph", "{*}compatExt"), None) is None
        case "pic" | "imagedata":
            plays = next(element.iter("{*}videoFile", "{*}audioFile"), None) is not None
            return not plays and not above & {"oleObj", "object"}
        case "cfRule":  # With no priority it only adds detail to a data bar.
            return "priority" in element.attrib
    return True


def _styled(package: Package, part: str) -> bool:
    """Whether a chart has the fonts, colours or drawings of its own that openpyxl leaves out of its copy."""
    own = {local(each) for each in package.xml(part)} & {"AlternateContent", "style", "txPr", "userShapes"}
    return bool(own or package.linked(part, "chartStyle"))


def _mixed_texts(package: Package, link: Link) -> Iterator[str]:
    """Cells with some words stressed. A mere change of font is how Excel stores Chinese beside Latin."""
    if link.kind not in ("sharedStrings", "worksheet") or not _RUN.search(data := package.read(link.part)):
        return
    for text in package.xml(link.part, data).iter("{*}si", "{*}is"):
        if len({_emphasis(run) for run in text.iterfind("{*}r")}) > 1:
            yield "".join(each.text or "" for each in text.iterfind("{*}r/{*}t"))


def _emphasis(run: Element) -> frozenset[tuple[str, ...]]:
    plain = {"0", "false", "none", "baseline", "FF000000", "00000000"}
    return frozenset(
        (local(each), *map(str, each.values())) if local(each) == "color" else (local(each),)
        for each in run.iterfind("{*}rPr/*")
        if local(each) in _EMPHASES
        and not plain & set(each.values())
        and each.get("theme") != "1"
        and each.get("indexed") != "8"
    )
