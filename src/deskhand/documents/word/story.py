"""A run of paragraphs and tables as lines: the body, a header, a note, a text box or a cell."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from deskhand.documents.ooxml.graphics import JOINS_ABOVE, JOINS_LEFT, MERGES, graphic, row
from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.proofing import Text
from deskhand.documents.ooxml.tree import Tree, first, switched_on, value, whole
from deskhand.documents.word.fields import Field, Fields
from deskhand.documents.word.numbering import Numbering
from deskhand.documents.word.pagination import Pagination
from deskhand.documents.word.runs import PAGE_BREAK, Aside, Runs, Span, change, control, shown
from deskhand.documents.word.styles import Style, Styles, outline

_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "del", "AlternateContent", "Choice", "Fallback")
_MOST_COLUMNS = 63


class Line(NamedTuple):
    text: str
    page: int
    last_page: int
    aside: bool = False
    """It belongs to the line before, as a footnote does, and never goes inside a table's cell."""
    heading: int = 0
    texts: int = 0
    """How many of the document's texts stand on this line or before it."""


@dataclass
class Shared:
    """What the stories of one document have in common, and what they gather."""

    styles: Styles
    numbering: Numbering
    notes: dict[tuple[str, str], tuple[Tree, Element]]
    """Footnotes, endnotes and comments that have not been shown yet, by kind and id."""
    comment_states: dict[str, str]
    new_pages: set[Element]
    """The ends of sections after which a page begins."""
    numbers: dict[str, int] = field(default_factory=dict)
    texts: list[Text] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    remarks: dict[str, None] = field(default_factory=dict)

    def withhold(self, start: int) -> None:
        """The texts from this one on are no part of the finished document."""
        self.texts[start:] = [text._replace(seen=False) for text in self.texts[start:]]


class Story:
    def __init__(self, tree: Tree, shared: Shared) -> None:
        self._tree, self._shared = tree, shared
        self.pages = Pagination()
        self._fields = Fields(shared.fields)
        self._runs = Runs(tree, shared.styles, self.pages, self._fields)

    def block(self, element: Element, place: str, *, column: str = "") -> Iterator[Line]:
        match element.tag:
            case "p":
                yield from self._paragraph(element, place, column)
            case "tbl":
                yield from self._table(element, place, bool(column))
            case "altChunk":
                yield self._line("[embedded content that Word merges in when it opens the file: not read]")
            case "commentRangeStart" | "commentRangeEnd":
                self._runs.range(element)
            case "sdt" if element.find("sdtPr/showingPlcHdr") is not None:
                yield self._line(f"[unfilled {control(element)}]")
                yield from self.blocks(element, place, column=column)
            case tag if tag in _WRAPPERS:
                yield from self.blocks(element, place, column=column)

    def blocks(self, parent: Element, place: str, *, column: str = "") -> Iterator[Line]:
        for child in parent:
            yield from self.block(child, place, column=column)

    def note(self, kind: str, key: str, label: str, place: str) -> Iterator[Line]:
        if found := self._shared.notes.pop((kind, key), None):
            tree, element = found
            if kind == "comment":
                anchor = self._runs.anchor(key)
                label += f" by {element.get('author') or 'someone'}" + (f' on "{anchor}"' if anchor else "")
                label += "".join(self._shared.comment_states.get(p.get("paraId", ""), "") for p in element)
            start = len(self._shared.texts)
            yield from self._under(label, tree, element, f"{place}, {kind}")
            if kind == "comment":
                self._shared.withhold(start)

    def _line(self, text: str, *, aside: bool = False) -> Line:
        return Line(text, self.pages.page, self.pages.page, aside)

    def _under(self, label: str, tree: Tree, parent: Element, place: str) -> Iterator[Line]:
        for index, line in enumerate(Story(tree, self._shared).blocks(parent, place)):
            yield self._line(f"  {line.text}" if index else f"[{label}] {line.text.lstrip()}", aside=True)

    def _paragraph(self, paragraph: Element, place: str, column: str) -> Iterator[Line]:
        style = self._shared.styles[value(paragraph, "pPr/pStyle")]
        if switched_on(first((paragraph, *style.chain), "pPr/pageBreakBefore")) and self._shared.texts:
            self.pages.start_paragraph_on_new_page()
        spans: list[Span] = []
        asides: list[Line] = []
        pages: list[int] = []
        self._fields.place = place
        for each in self._runs.within(paragraph, style):
            if isinstance(each, Aside):
                self.pages.write()
                each = self._stand_in(each, place, asides)
            spans.append(each)
            if each.text.strip():
                pages.append(self.pages.page - (each.text == PAGE_BREAK))
        own = paragraph.find("pPr/outlineLvl")
        heading = style.heading if own is None else outline(own)
        start, text = self._start(paragraph, style, heading, spans), shown(spans).rstrip()
        self._gather(spans, place, column)
        text += _changes(paragraph, spans)
        if text or start.strip("# -"):
            pages = pages or [self.pages.page]
            yield Line(start + text, pages[0], pages[-1], heading=heading)
        yield from asides
        if paragraph.find("pPr/sectPr") in self._shared.new_pages:
            self.pages.force()

    def _start(self, paragraph: Element, style: Style, heading: int, spans: list[Span]) -> str:
        gone = paragraph.xpath("pPr/rPr/del|pPr/rPr/moveFrom|pPr/rPr/vanish|pPr/sectPr")
        counted = not gone or any(span.text and not span.unseen for span in spans)
        level, label = self._shared.numbering.label(paragraph, style) if counted else (0, "")
        return ("#" * heading + " " if heading else "  " * level) + (f"{label} " if label else "")

    def _gather(self, spans: list[Span], place: str, column: str) -> None:
        written = [span for span in spans if span.written and span.text]
        code = all(span.code for span in written)
        if (text := "".join(span.text for span in written if not span.unseen)).strip():
            self._shared.texts.append(Text(place, text, column, code))
        for why, some in groupby(written, lambda span: span.unseen):
            if why and (text := "".join(span.text for span in some)).strip():
                self._shared.texts.append(Text(f"{place}, {why}", text, seen=False))

    def _stand_in(self, aside: Aside, place: str, lines: list[Line]) -> Span:
        start = len(self._shared.texts)
        why = Span("", aside.marks).unseen
        text = self._aside(aside.element, f"{place}, {why}" if why else place, lines)
        if why:
            self._shared.withhold(start)
        return Span(text, aside.marks, written=False)

    def _aside(self, element: Element, place: str, lines: list[Line]) -> str:
        """What stands for it in the text. What it holds is added to `lines`."""
        kind = str(element.tag).removesuffix("Reference")
        if kind in ("drawing", "pict", "object"):
            return self._drawing(element, place, lines)
        label = kind
        if kind != "comment" and not element.get("customMarkFollows"):
            number = self._shared.numbers[kind] = self._shared.numbers.get(kind, 0) + 1
            label = f"{kind} {number}"
        lines.extend(self.note(kind, element.get("id", ""), label, place))
        return "" if kind == "comment" else f"[{label}]"

    def _drawing(self, drawing: Element, place: str, lines: list[Line]) -> str:
        alt = " ".join((value(drawing, "*/docPr", "descr") or value(drawing, "shape", "alt")).split())
        kinds = []
        for each in _drawn(drawing):
            if each.tag == "txbxContent":
                lines.extend(self._under("text box", self._tree, each, f"{place}, text box"))
            elif each.tag == "textpath" and (text := each.get("string")):
                kinds.append(f'WordArt or watermark "{text}"')
            elif each.tag == "OLEObject":
                kinds.append(f"embedded {each.get('ProgID', '')} object, not read")
            elif each.tag in ("pic", "imagedata") and drawing.tag != "object":
                kinds.append("picture")
            elif each.tag == "graphicData" and (found := graphic(each, self._tree)):
                kinds.append(found[0])
                lines.extend(self._line(f"  {line}", aside=True) for line in found[1:])
                self._shared.texts.extend(Text(place, line) for line in found)
        if alt:
            self._shared.texts.append(Text(f"{place}, alt text", alt, seen=False))
        return f"[{', '.join(kinds) or 'shape'}{f': {alt}' if alt else ''}]" if kinds or alt else ""

    def _table(self, table: Element, place: str, nested: bool) -> Iterator[Line]:
        rows, columns = list(_children(table, "tr")), len(table.findall("tblGrid/gridCol"))
        if nested:
            yield self._line("[table below]")
        name = f"table in {place}" if nested else place if place.startswith("table") else "table"
        yield self._line(f"[{name}: {len(rows)} x {columns}]", aside=nested)
        # python-docx passes over rows inside content controls.
        indexes = {each: index for index, each in enumerate(table.iterfind("tr"))}
        for each in rows:
            start = len(self._shared.texts)
            lines = list(self._row(each, place, str(indexes.get(each, "?"))))
            if each.find("trPr/del") is not None:
                self._shared.withhold(start)
            for line in lines:
                yield line._replace(text=f"  {line.text}", aside=True) if nested else line

    def _row(self, element: Element, place: str, index: str) -> Iterator[Line]:
        cells = [""] * min(whole(value(element, "trPr/gridBefore")), _MOST_COLUMNS)
        asides: list[Line] = []
        start = last = self.pages.page
        starts = []
        for cell in _children(element, "tc"):
            # Each cell of a row that is split across pages records the same break.
            self.pages.page = start
            column = f"column {len(cells)}"
            lines = list(self.blocks(cell, f"{place}, row {index}, {column}", column=f"{place}, {column}"))
            last = max(last, self.pages.page)
            starts += [line.page for line in lines[:1]]
            asides += [line for line in lines if line.aside]
            text = "\n".join(line.text for line in lines if not line.aside)
            cells += self._merged(cell, text)
        self.pages.page = last
        changed = "".join(f" [row {change(each)}]" for each in element.xpath("trPr/ins|trPr/del"))
        yield Line(f"{index}{row(cells)}{changed}", starts[0] if starts else start, last)
        yield from asides

    def _merged(self, cell: Element, text: str) -> list[str]:
        span = min(whole(value(cell, "tcPr/gridSpan"), 1), _MOST_COLUMNS)
        for path, sign in (("tcPr/vMerge", JOINS_ABOVE), ("tcPr/hMerge", JOINS_LEFT)):
            if cell.find(path) is not None and value(cell, path) != "restart":
                text = sign + (f" [hidden: {text}]" if text else "")
                self._shared.remarks[MERGES] = None
        if span > 1:
            self._shared.remarks[MERGES] = None
        return [text, *[JOINS_LEFT] * (span - 1)]


def _changes(paragraph: Element, spans: list[Span]) -> str:
    """Tracked changes to the paragraph itself, unless all its text is marked already."""
    if all(span.unseen for span in spans if span.text) or (own := paragraph.find("pPr")) is None:
        return ""
    found = {"end of paragraph": own.find("rPr/del"), "paragraph": own.find("pPrChange")}
    return "".join(f" [{what} {change(each)}]" for what, each in found.items() if each is not None)


def _children(parent: Element, tag: str) -> Iterator[Element]:
    for child in parent:
        if child.tag == tag:
            yield child
        elif child.tag in _WRAPPERS:
            yield from _children(child, tag)


def _drawn(parent: Element) -> Iterator[Element]:
    for child in parent:
        yield child
        if child.tag != "txbxContent":
            yield from _drawn(child)
