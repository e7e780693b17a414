"""The text of a shape or a cell, with the formatting that it inherits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from deskhand.documents.ooxml.equations import equation
from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import first, value, whole
from deskhand.documents.slides.shapes import MARGINAL, Shape

_BULLETS = ("buNone", "buChar", "buBlip", "buAutoNum")


def inherited(sources: Iterable[Element | None], name: str) -> str:
    """An attribute, from the nearest that has it."""
    return next((each.get(name, "") for each in sources if each is not None and name in each.attrib), "")


@dataclass(eq=False)
class Run:
    text: str
    """A line break is a run of its own."""
    styles: list[Element]
    shape: Shape

    @property
    def size(self) -> float:
        return max(whole(inherited(self.styles, "sz"), 1800), 100) / 100

    def has(self, switch: str) -> bool:
        return inherited(self.styles, switch) not in ("", "0", "false", "none", "noStrike")

    @property
    def font(self) -> str:
        name = value(first(self.styles, "latin"), ".", "typeface") or "+mn-lt"
        return self.shape.sheet.master.fonts.get(f"{name[:3]}-lt", name)

    @property
    def address(self) -> str:
        link = value(self.styles[0], "hlinkClick", "rid") if self.styles else ""
        return self.shape.sheet.tree.addresses.get(link, "") if link else ""


@dataclass(eq=False)
class Paragraph:
    element: Element
    lists: list[Element]
    shape: Shape

    @property
    def level(self) -> int:
        return min(max(whole(value(self.element, "pPr", "lvl")), 0), 8)

    @cached_property
    def styles(self) -> list[Element]:
        name = f"lvl{self.level + 1}pPr"
        return [
            *self.element.iterchildren("pPr"),
            *(s for each in self.lists for s in each.iterchildren(name)),
        ]

    @property
    def bullet(self) -> Element | None:
        found = next((each for style in self.styles for each in style.iterchildren(*_BULLETS)), None)
        return None if found is None or found.tag == "buNone" else found

    @cached_property
    def runs(self) -> list[Run]:
        """At least one, since an empty paragraph has a height too."""
        defaults = [each for style in self.styles for each in style.iterchildren("defRPr")]
        runs = [
            Run(text, [*each.iterchildren("rPr"), *defaults], self.shape)
            for each, text in _pieces(self.element)
        ]
        return runs or [Run("", [*self.element.iterchildren("endParaRPr"), *defaults], self.shape)]

    @cached_property
    def text(self) -> str:
        return "".join(text for _, text in _pieces(self.element))


def paragraphs_of(shape: Shape, cell: Element | None = None) -> list[Paragraph]:
    body = (shape.element if cell is None else cell).find("txBody")
    if body is None:
        return []
    role = shape.role if cell is None else ""
    general = "titleStyle" if shape.is_title else "bodyStyle" if role and role not in MARGINAL else ""
    lists = [
        *(each.find("txBody/lstStyle") for each in (shape.lineage if cell is None else [cell])),
        shape.sheet.master.tree.root.find(f"txStyles/{general}") if general else None,
        shape.sheet.deck.tree.root.find("defaultTextStyle"),
    ]
    present = [each for each in lists if each is not None]
    return [Paragraph(each, present, shape) for each in body.iterchildren("p")]


def text_of(shape: Shape, cell: Element | None = None) -> str:
    paragraphs = (shape.element if cell is None else cell).iterfind("txBody/p")
    return "\n".join("".join(text for _, text in _pieces(each)) for each in paragraphs).strip()


def is_covered(cell: Element) -> bool:
    """By a merged cell that starts to the left or above."""
    return bool({cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"})


def _pieces(parent: Element) -> Iterator[tuple[Element, str]]:
    for child in parent:
        match child.tag:
            case "r" | "fld":
                yield child, child.findtext("t") or ""
            case "br":
                yield child, "\n"
            case "oMath":
                yield child, equation(child)
            case "AlternateContent" | "Choice" | "Fallback" | "m" | "oMathPara":
                yield from _pieces(child)
