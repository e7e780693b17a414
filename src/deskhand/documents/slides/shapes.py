"""The shapes on a slide, with what they inherit from its layout and master."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import first, value
from deskhand.documents.pages import quoted
from deskhand.documents.slides.deck import Sheet
from deskhand.documents.slides.geometry import Frame

MARGINAL = ("dt", "ftr", "sldNum", "hdr")
"""The types of placeholder that are not a slide's content."""

_SHAPES = ("sp", "pic", "cxnSp", "graphicFrame", "grpSp", "contentPart")
_FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")


@dataclass(eq=False)
class Shape:
    element: Element
    sheet: Sheet
    group: "Shape | None" = None

    @property
    def tag(self) -> str:
        return str(self.element.tag)

    def about(self, attribute: str) -> str:
        return value(self.element, "*/cNvPr", attribute)

    @property
    def label(self) -> str:
        name = self.about("name")[:80]
        return f"#{self.about('id')} {quoted(name)}" if name else f"#{self.about('id')}"

    @property
    def hidden(self) -> bool:
        return self.about("hidden") in ("1", "true") or bool(self.group and self.group.hidden)

    @cached_property
    def mark(self) -> Element | None:
        """What makes it a placeholder."""
        return self.element.find("*/nvPr/ph")

    @property
    def role(self) -> str:
        """Its type of placeholder, if it is one."""
        return "" if self.mark is None else self.mark.get("type", "obj")

    @property
    def is_title(self) -> bool:
        return self.role in ("title", "ctrTitle")

    @cached_property
    def lineage(self) -> list[Element]:
        """Itself, then its placeholder in the layout, then that in the master."""
        found, sheet = [self.element], self.sheet.behind
        while self.mark is not None and sheet:
            role = value(found[-1], "*/nvPr/ph", "type") or "obj"
            general = "title" if role in ("title", "ctrTitle") else role if role in MARGINAL else "body"
            index = self.mark.get("idx", "0")
            keys = [index, role, general] if general == "body" else [role, general, index]
            keys = keys if sheet.behind else [general]
            found += [sheet.placeholders[key] for key in keys if key in sheet.placeholders][:1]
            sheet = sheet.behind
        return found

    @cached_property
    def transform(self) -> Element | None:
        own = (first([each, each.find("spPr"), each.find("grpSpPr")], "xfrm") for each in self.lineage)
        return next((each for each in own if each is not None), None)

    @cached_property
    def frame(self) -> Frame | None:
        if self.transform is None:
            return None
        frame, group = Frame.of(self.transform), self.group
        while group:
            frame = frame if group.transform is None else frame.out_of(group.transform)
            group = group.group
        return frame

    @cached_property
    def children(self) -> list["Shape"]:
        return [Shape(each, self.sheet, self) for each in _members(self.element)]

    @cached_property
    def table(self) -> Element | None:
        return self.element.find("graphic/graphicData/tbl")

    @property
    def outline(self) -> str:
        """The name of its geometry, such as `ellipse`."""
        if first(self.lineage, "spPr/custGeom") is not None:
            return "custom"
        return value(first(self.lineage, "spPr/prstGeom"), ".", "prst") or "rect"

    @cached_property
    def opaque(self) -> bool:
        if self.tag == "pic":
            return _lets_nothing_through(self)
        fill = self._fill("spPr", "fillRef")
        return fill is not None and fill.tag in ("solidFill", "fillRef") and fill.find(".//alpha") is None

    @cached_property
    def drawn(self) -> bool:
        """Whether its edges can be seen."""
        return self._fill("spPr", "fillRef") is not None or self._fill("spPr/ln", "lnRef") is not None

    def _fill(self, path: str, reference: str) -> Element | None:
        fills = (each for owner in self.lineage for each in owner.iterfind(f"{path}/*") if each.tag in _FILLS)
        fill = next(fills, first(self.lineage, f"style/{reference}"))
        return None if fill is None or fill.tag == "noFill" or fill.get("idx") == "0" else fill


def shapes_of(sheet: Sheet) -> list[Shape]:
    """From back to front."""
    return [Shape(each, sheet) for tree in sheet.tree.root.iterfind("cSld/spTree") for each in _members(tree)]


def ungrouped(shapes: Iterable[Shape]) -> Iterator[Shape]:
    for shape in shapes:
        yield from ungrouped(shape.children) if shape.tag == "grpSp" else [shape]


def fixtures(sheet: Sheet) -> list[Shape]:
    """The shapes of a layout or master that show on its slides."""
    return [shape for shape in ungrouped(shapes_of(sheet)) if not shape.role and not shape.hidden]


def _members(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag in _SHAPES:
            yield child
        elif child.tag in ("AlternateContent", "Choice", "Fallback"):
            yield from _members(child)


def _lets_nothing_through(picture: Shape) -> bool:
    from PIL import Image

    tree = picture.sheet.tree
    link = tree.links.get(value(picture.element, "blipFill/blip", "rembed"))
    if not link or picture.element.find("blipFill/blip/alphaModFix") is not None:
        return False
    try:
        with Image.open(io.BytesIO(tree.package.read(link.part)), formats=("PNG", "JPEG", "GIF")) as image:
            return not image.has_transparency_data or not any(
                image.convert("RGBA").getchannel("A").histogram()[:250]
            )
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
