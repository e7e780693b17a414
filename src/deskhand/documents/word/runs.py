"""The text within a paragraph, and the marks that say how a person sees it."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from deskhand.documents.ooxml.equations import equation
from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.proofing import is_code
from deskhand.documents.ooxml.tree import Tree, switched_on, value
from deskhand.documents.word.fields import Fields, form_value
from deskhand.documents.word.pagination import Pagination
from deskhand.documents.word.styles import Style, Styles
from deskhand.documents.word.symbols import in_font, symbol

CHANGES = {
    "ins": "inserted",
    "del": "deleted",
    "moveTo": "moved here",
    "moveFrom": "moved away",
    "rPrChange": "reformatted",
    "pPrChange": "reformatted",
}
PAGE_BREAK = "[page break]"
_ASIDES = ("drawing", "pict", "object", "footnoteReference", "endnoteReference", "commentReference")

_SIGNS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
_SKIPPED = {"pPr", "rPr", "sdtPr", "sdtEndPr", "fldData"}
_UNSEEN = ("deleted", "moved away", "hidden")
_ANCHOR = 80

Marks = tuple[tuple[str, str], ...]
"""What stands before and after the text, from the outside in."""


class Span(NamedTuple):
    text: str
    marks: Marks = ()
    written: bool = True
    """False for words of ours, such as a page mark."""
    code: bool = False

    @property
    def unseen(self) -> str:
        """Why the finished document does not show it, if so."""
        return next((why for start, _ in self.marks for why in _UNSEEN if start.startswith(why, 1)), "")


class Aside(NamedTuple):
    element: Element
    marks: Marks


class Runs:
    """Of one story, in order, since fields and the ranges of comments run across paragraphs."""

    def __init__(self, tree: Tree, styles: Styles, pages: Pagination, fields: Fields) -> None:
        self._tree, self._styles, self._pages, self._fields = tree, styles, pages, fields
        self._open: dict[str, str] = {}
        self._anchors: dict[str, str] = {}

    def anchor(self, comment_id: str) -> str:
        text = (self._anchors.get(comment_id) or self._open.get(comment_id, "")).strip()
        return text if len(text) <= _ANCHOR else text[:_ANCHOR] + "…"

    def within(self, parent: Element, style: Style, marks: Marks = ()) -> Iterator[Span | Aside]:
        for child in parent:
            match tag := str(child.tag):
                case "r":
                    yield from self._run(child, style, marks)
                case "ins" | "del" | "moveTo" | "moveFrom":
                    yield from self.within(child, style, (*marks, (f"[{change(child)}: ", "]")))
                case "hyperlink" if address := self._tree.addresses.get(child.get("rid", "")):
                    address += f"#{child.get('anchor')}" if child.get("anchor") else ""
                    yield from self.within(child, style, (*marks, ("[", f"]({address})")))
                case "sdt" if child.find("sdtPr/showingPlcHdr") is not None:
                    yield from self.within(child, style, (*marks, (f"[unfilled {control(child)}: ", "]")))
                case "sdt" if value(child, "sdtPr/alias"):
                    yield from self.within(child, style, (*marks, (f"[{control(child)}: ", "]")))
                case "fldSimple":
                    self._fields.begin(child)
                    self._fields.separate()
                    yield from self.within(child, style, marks)
                    yield from self._field_end(marks)
                case "oMath":
                    yield Span(equation(child), (*marks, ("[equation: ", "]")), code=True)
                case "commentRangeStart" | "commentRangeEnd":
                    self.range(child)
                case _ if tag not in _SKIPPED:
                    yield from self.within(child, style, marks)

    def range(self, edge: Element) -> None:
        key = edge.get("id", "")
        if edge.tag == "commentRangeStart":
            self._open[key] = ""
        elif key in self._open:
            self._anchors[key] = self._open.pop(key)

    def _run(self, run: Element, style: Style, marks: Marks) -> Iterator[Span | Aside]:
        look, code = style.look, style.code
        if len(run) and run[0].tag == "rPr":
            own = {str(each.tag): each for each in run[0]}
            named = self._styles[own["rStyle"].get("val", "") if "rStyle" in own else ""]
            look, code = look | named.look | own, code or named.code
        font = look["rFonts"].get("ascii", "") if "rFonts" in look else ""
        link = [("[", f"]({self._fields.link})")] if self._fields.link else []
        yield from self._content(run, (*marks, *link, *_looks(look)), code or is_code(font), font)

    def _content(self, run: Element, marks: Marks, code: bool, font: str) -> Iterator[Span | Aside]:
        for child in run:
            match tag := str(child.tag):
                case "t" | "delText":
                    yield self._written(in_font(child.text or "", font), marks, code)
                case "br" if child.get("type") == "page":
                    self._pages.force()
                    yield Span(PAGE_BREAK, written=False)
                case "br" | "tab" | "ptab" | "cr" | "noBreakHyphen":
                    yield Span(_SIGNS.get(tag, "\n"), marks, code=code)
                case "lastRenderedPageBreak":
                    self._pages.record()
                case "sym":
                    yield self._written(symbol(child.get("font", ""), child.get("char", "")), marks, code)
                case "instrText" | "delInstrText":
                    self._fields.instruct(child.text or "")
                case "fldChar":
                    yield from self._field(child, marks)
                case "ruby":
                    yield self._written("".join(child.xpath("rubyBase//t/text()")), marks, code)
                    yield Span(f"({''.join(child.xpath('rt//t/text()'))})", marks, written=False)
                case "AlternateContent" | "Choice" | "Fallback":
                    yield from self._content(child, marks, code, font)
                case _ if tag in _ASIDES:
                    self._fields.write()
                    yield Aside(child, marks)

    def _written(self, text: str, marks: Marks, code: bool) -> Span:
        if text:
            self._pages.write()
            for key in list(self._open):
                self._open[key] += text[: _ANCHOR + 1]
                if len(self._open[key]) > _ANCHOR:
                    self._anchors[key] = self._open.pop(key)
            self._fields.write()
        return Span(text, marks, code=code)

    def _field(self, edge: Element, marks: Marks) -> Iterator[Span]:
        match edge.get("fldCharType"):
            case "begin":
                self._fields.begin(edge)
                yield Span(form_value(edge), marks)
            case "separate":
                self._fields.separate()
            case "end":
                yield from self._field_end(marks)

    def _field_end(self, marks: Marks) -> Iterator[Span]:
        return (Span(text, marks, written=False) for text in self._fields.end())


def shown(spans: list[Span], depth: int = 0) -> str:
    pieces: list[str] = []
    for marks, group in groupby((s for s in spans if s.text), lambda span: span.marks[depth : depth + 1]):
        if not marks:
            pieces.extend(span.text for span in group)
            continue
        (start, end), text = marks[0], shown(list(group), depth + 1)
        idle = end == f"]({text})" or (text.isspace() and not start.endswith(": "))
        pieces.append(
            text if idle or (start == "^(" and text in ("st", "nd", "rd", "th")) else start + text + end
        )
    return "".join(pieces)


def change(element: Element) -> str:
    return f"{CHANGES[str(element.tag)]} by {element.get('author') or 'someone'}"


def control(element: Element) -> str:
    name = value(element, "sdtPr/alias") or value(element, "sdtPr/tag")
    return f'control "{name}"' if name else "control"


def _looks(look: dict[str, Element]) -> Iterator[tuple[str, str]]:
    if "rPrChange" in look:
        yield f"[{change(look['rPrChange'])}: ", "]"
    if switched_on(look.get("vanish")):
        yield "[hidden: ", "]"
    if switched_on(look.get("highlight")):
        yield f"[{look['highlight'].get('val')} highlight: ", "]"
    if switched_on(look.get("strike")) or switched_on(look.get("dstrike")):
        yield "~~", "~~"
    if "vertAlign" in look and (height := look["vertAlign"].get("val")) in ("superscript", "subscript"):
        yield "^(" if height == "superscript" else "_(", ")"
