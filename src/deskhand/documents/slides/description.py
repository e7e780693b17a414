"""The shapes of a slide as lines of text."""

import re
from collections.abc import Iterator
from itertools import groupby

from deskhand.documents.ooxml.graphics import JOINS_ABOVE, JOINS_LEFT, MERGES, graphic, row
from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import value, whole
from deskhand.documents.pages import quoted
from deskhand.documents.parts import one_line
from deskhand.documents.slides.order import reading_order
from deskhand.documents.slides.shapes import MARGINAL, Shape
from deskhand.documents.slides.text import Paragraph, inherited, is_covered, paragraphs_of, text_of
from deskhand.documents.word.numerals import numeral

_ROLES = {
    "ctrTitle": "title",
    "subTitle": "subtitle",
    "obj": "content",
    "pic": "picture",
    "clipArt": "picture",
    "tbl": "table",
    "dgm": "SmartArt",
    "dt": "date",
    "ftr": "footer",
    "hdr": "header",
    "sldNum": "slide number",
}
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "ea1Ch": "chineseCounting",
    "ea1JpnChs": "chineseCounting",
    "circleNum": "decimalEnclosedCircle",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def described(shapes: list[Shape], *, fully: bool) -> Iterator[str]:
    """`fully` adds where each shape is, and the shapes that say nothing."""
    contents = {shape: _content(shape, fully) for shape in shapes}
    silent = [shape for shape in shapes if not contents[shape]]
    for shape in reading_order([shape for shape in shapes if contents[shape]]):
        if fully or shape.role != "sldNum":
            yield from _entry(shape, contents[shape], fully)
    for shape in silent if fully else ():
        yield heading(shape, fully)


def heading(shape: Shape, placed: bool) -> str:
    words = [shape.label]
    if shape.mark is not None:
        words.append(f"({_ROLES.get(shape.role, shape.role)}, idx {whole(shape.mark.get('idx'))})")
    if placed and shape.frame:
        box = shape.frame.box
        left, top, width, height = (f"{round(n / 72, 2) + 0:g}" for n in (*box[:2], box.width, box.height))
        words.append(f"at {left},{top} size {width}x{height}")
    return " ".join([*words, *["hidden"] * shape.hidden])


def _entry(shape: Shape, content: list[str], placed: bool) -> Iterator[str]:
    """All but the first line are indented, so that no text can pass for a slide or a shape."""
    opening, *rest = content
    if not opening and len(rest) == 1:
        opening, rest = rest[0], []
    yield one_line(f"{heading(shape, placed)}: {opening}").rstrip()
    yield from (f"  {line}" for each in rest for line in each.splitlines())


def _content(shape: Shape, fully: bool) -> list[str]:
    """What it is, then the lines under that. Nothing for mere decoration."""
    alt = " ".join(filter(None, (shape.about("title"), shape.about("descr"))))
    alt = f", alt text {quoted(alt)}" if alt else ""
    match shape.tag:
        case "grpSp":
            inner = list(described(shape.children, fully=fully))
            return [f"group{alt}", *inner] if inner or alt else []
        case "pic":
            media = (
                kind for kind in ("video", "audio") if shape.element.find(f"*/nvPr/{kind}File") is not None
            )
            return [next(media, "picture") + alt]
        case "graphicFrame":
            opening, *rest = _framed(shape)
            return [opening + alt, *rest]
        case "cxnSp":
            return _connection(shape)
        case "contentPart":
            return ["handwriting"]
    if lines := list(_paragraphs(paragraphs_of(shape))):
        return ["", *lines]
    if shape.element.find("spPr/blipFill") is not None:
        return [f"picture{alt}"]
    return [f"shape{alt}"] if alt else ["[empty]"] if shape.role and shape.role not in MARGINAL else []


def _framed(shape: Shape) -> list[str]:
    if shape.table is not None:
        rows = shape.table.iterfind("tr")
        merged = any(map(is_covered, shape.table.iterfind("tr/tc")))
        return [
            f"table ({MERGES[:-1]})" if merged else "table",
            *(row(_cell(shape, cell) for cell in each.iterfind("tc")) for each in rows),
        ]
    data = shape.element.find("graphic/graphicData")
    if data is not None and (lines := graphic(data, shape.sheet.tree)):
        return lines
    program = value(data, ".//oleObj", "progId")
    return [f"embedded {program} object, not read" if program else "object, not read"]


def _cell(shape: Shape, cell: Element) -> str:
    if is_covered(cell):
        return JOINS_ABOVE if cell.get("vMerge") in ("1", "true") else JOINS_LEFT
    return "\n".join(_paragraphs(paragraphs_of(shape, cell))) if text_of(shape, cell) else ""


def _connection(shape: Shape) -> list[str]:
    start, end = (value(shape.element, f"*/cNvCxnSpPr/{each}", "id") for each in ("stCxn", "endCxn"))
    back, forth = (
        value(shape.element, f"spPr/ln/{each}", "type") not in ("", "none") for each in ("headEnd", "tailEnd")
    )
    return [f"line #{start} {'<' * back}--{'>' * forth} #{end}"] if start and end else []


def _paragraphs(paragraphs: list[Paragraph]) -> Iterator[str]:
    counts: list[tuple[tuple[str, int] | None, int]] = []
    for paragraph in (each for each in paragraphs if each.text.strip()):
        level, bullet = paragraph.level, paragraph.bullet
        numbered = bullet is not None and bullet.tag == "buAutoNum"
        scheme = (value(bullet, ".", "type"), whole(value(bullet, ".", "startAt"), 1)) if numbered else None
        counts = [*counts, *[(None, 0)] * (level + 1)][: level + 1]
        counts[level] = (scheme, counts[level][1] + 1 if counts[level][0] == scheme else 0)
        mark = _number(scheme[0], scheme[1] + counts[level][1]) if scheme else "" if bullet is None else "- "
        yield "  " * level + mark + _marked(paragraph).replace("\n", "\n" + " " * (2 * level + len(mark)))


def _number(scheme: str, number: int) -> str:
    kind = next((kind for start, kind in _NUMERALS.items() if scheme.startswith(start)), "decimal")
    form = next((form for end, form in _PUNCTUATION.items() if scheme.endswith(end)), "{}")
    return form.format(numeral(number, kind) or number) + " "


def _marked(paragraph: Paragraph) -> str:
    """With the formatting that changes what it says: links, struck text, and powers."""
    pieces = []
    for address, runs in groupby(paragraph.runs, lambda run: run.address):
        text = ""
        for run in runs:
            raised = whole(inherited(run.styles, "baseline")) > 0 and re.fullmatch(r"[-+−]?\d+", run.text)
            text += f"~~{run.text}~~" if run.has("strike") else f"^{run.text}" if raised else run.text
        pieces.append(f"[{text}]({address})" if address and address != text else text)
    return "".join(pieces).strip()
