"""What scripts do to a presentation that makes PowerPoint ask to repair it."""

import re
from collections import Counter
from collections.abc import Iterator

from deskhand.documents.findings import Flaw
from deskhand.documents.ooxml.tree import whole
from deskhand.documents.slides.deck import Deck, Sheet
from deskhand.documents.slides.shapes import Shape

_REPAIR = "so PowerPoint may ask to repair the file"
_POSITION, _LENGTH = r"[-+]?\d+|-?[\d.]+(?:mm|cm|in|pt|pc|pi)", r"\+?\d+"
_WHOLE = "Lengths are whole numbers of EMU, and no size is negative"
# By element: the attributes, what they must match, and what to tell whoever wrote something else.
_VALUES = {
    "off": (("x", "y"), _POSITION, _WHOLE),
    "ext": (("cx", "cy"), _LENGTH, _WHOLE),
    "gridCol": (("w",), _POSITION, _WHOLE),
    "tr": (("h",), _POSITION, _WHOLE),
    "rPr": (("sz",), r"[1-9]\d{2,4}|[1-3]\d{5}|400000", "A size is from 100 to 400000 hundredths of a point"),
    "srgbClr": (("val",), r"[0-9A-Fa-f]{6}", "A colour is six hex digits"),
}


def deck_faults(deck: Deck) -> Iterator[Flaw]:
    ids = Counter(whole(each.get("id")) for each in deck.entries)
    parts = Counter(deck.tree.links.get(each.get("rid", "")) for each in deck.entries)
    for number, entry in enumerate(deck.entries, 1):
        own, link = whole(entry.get("id")), deck.tree.links.get(entry.get("rid", ""))
        if ids[own] > 1 or not 256 <= own < 1 << 31:
            yield Flaw(f"slide {number}", f"its id is repeated or not from 256 to 2147483647, {_REPAIR}.")
        elif link and parts[link] > 1:
            yield Flaw(f"slide {number}", f"one slide is listed twice, {_REPAIR}. Make a real copy.")
    for section in deck.tree.root.iterfind("extLst/ext/sectionLst/section"):
        if any(whole(each.get("id")) not in ids for each in section.iter("sldId")):
            advice = "Remove its sldId from the sectionLst of presentation.xml"
            yield Flaw(
                f"section {section.get('name')!r}", f"lists a slide that is gone, {_REPAIR}. {advice}."
            )


def slide_faults(slide: Sheet, shapes: list[Shape], place: str) -> Iterator[Flaw]:
    if not slide.behind:
        yield Flaw(place, f"has no layout, {_REPAIR}.")
    ids = {each.get("id") for each in slide.tree.root.iter("cNvPr")}
    if any(each.get("spid") not in ids for each in slide.tree.root.iterfind("timing//spTgt")):
        yield Flaw(place, f"animates a shape that is gone, {_REPAIR}. Remove that from its <p:timing>.")
    for shape in shapes:
        yield from (Flaw(f"{place}, {shape.label}", what) for what in dict.fromkeys(_faults(shape)))


def _faults(shape: Shape) -> Iterator[str]:
    for element in shape.element.iter(*_VALUES):
        names, pattern, advice = _VALUES[str(element.tag)]
        for name in names:
            if (given := element.get(name)) is not None and not re.fullmatch(pattern, given):
                yield f"has <{element.tag!s} {name}={given[:30]!r}>, {_REPAIR}. {advice}."
    if any(body.find("p") is None for body in shape.element.iter("txBody")):
        yield f"has a text body with no paragraph, {_REPAIR}. Leave one empty <a:p>."
    if shape.table is not None:
        columns, rows = len(shape.table.findall("tblGrid/gridCol")), shape.table.findall("tr")
        if {len(row.findall("tc")) for row in rows} != {columns}:
            yield f"its rows do not have one cell for each of its {columns} gridCol, {_REPAIR}."
