"""Pictures and tables that run off the paper. Those that only reach into a margin are left alone."""

from collections.abc import Iterator
from typing import NamedTuple

from deskhand.documents.findings import Flaw
from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import value, whole
from deskhand.documents.word.content import Content

_EMU_IN_TWIP = 635
_TWIPS_IN_CM = 567
_SLACK = 120
"""A table starts this far left of its margin, so that the text of its cells lines up."""


class _Paper(NamedTuple):
    """In twips."""

    width: int
    height: int
    left: int
    right: int

    @property
    def text_width(self) -> int:
        return self.width - self.left - self.right


def overflows(content: Content) -> Iterator[Flaw]:
    sections = iter(content.sections)
    paper = _paper(next(sections, None))
    for block, place in content.places.items():
        for each in block.iter("inline", "tbl"):
            if paper and (what := _table(each, paper) if each.tag == "tbl" else _picture(each, paper)):
                yield Flaw(place, what, excusable=True)
        for _ in block.iterfind("pPr/sectPr" if block.tag == "p" else ".//pPr/sectPr"):
            paper = _paper(next(sections, None))


def _paper(section: Element | None) -> _Paper | None:
    sizes = (("pgSz", "w"), ("pgSz", "h"), ("pgMar", "left"), ("pgMar", "right"))
    paper = _Paper(*(whole(value(section, path, name)) for path, name in sizes))
    return paper if paper.width > 0 and paper.height > 0 else None


def _picture(inline: Element, paper: _Paper) -> str:
    width, height = (whole(value(inline, "extent", name)) // _EMU_IN_TWIP for name in ("cx", "cy"))
    # A cover picture is pulled to the paper's edge by a negative indent.
    indent = whole(value(next(inline.iterancestors("p"), None), "pPr/ind", "left"))
    if paper.left + min(indent, 0) + width > paper.width + _SLACK:
        return f"has a picture {_cm(width)} wide that runs off the page. {_room(paper)}"
    if height > paper.height + _SLACK:
        return f"has a picture {_cm(height)} high on a page of {_cm(paper.height)}. Make it smaller."
    return ""


def _table(table: Element, paper: _Paper) -> str:
    width = _table_width(table, paper)
    start = {
        "center": paper.left + (paper.text_width - width) // 2,
        "right": paper.right,
        "end": paper.right,
    }.get(value(table, "tblPr/jc"), paper.left + whole(value(table, "tblPr/tblInd", "w")))
    if table.find("tblPr/tblpPr") is not None:
        start = 0
    if max(start, 0) + width > paper.width + _SLACK:
        return f"has a table {_cm(width)} wide that runs off the page. {_room(paper)}"
    return ""


def _table_width(table: Element, paper: _Paper) -> int:
    """0 where Word fits the table to the page."""
    if value(table, "tblPr/tblW", "type") == "pct":
        share = value(table, "tblPr/tblW", "w")
        return paper.text_width * whole(share.removesuffix("%")) // (100 if share.endswith("%") else 5000)
    if stated := _twips(table.find("tblPr/tblW")):
        return stated
    if value(table, "tblPr/tblLayout", "type") != "fixed":
        return 0
    rows = (sum(map(_twips, row.iterfind("tc/tcPr/tcW"))) for row in table.iterfind("tr"))
    return max(rows, default=0) or sum(whole(each.get("w")) for each in table.iterfind("tblGrid/gridCol"))


def _twips(width: Element | None) -> int:
    return whole(width.get("w")) if width is not None and width.get("type", "dxa") == "dxa" else 0


def _cm(twips: int) -> str:
    return f"{twips / _TWIPS_IN_CM:.1f} cm"


def _room(paper: _Paper) -> str:
    return f"There are {_cm(paper.text_width)} between the margins."
