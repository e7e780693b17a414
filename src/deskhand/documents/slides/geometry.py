"""Where things are on a slide, in points from its top left corner."""

import cmath
import math
from collections.abc import Iterable
from typing import NamedTuple

from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import whole

_EMU = 12700
_FARTHEST = 27_273_042_316_900


def points(element: Element | None, name: str) -> float:
    return 0 if element is None else length(element.get(name, ""))


def length(emu: str, default: float = 0) -> float:
    return min(max(whole(emu), -_FARTHEST), _FARTHEST) / _EMU if emu else default


def degrees(element: Element | None) -> float:
    return 0 if element is None else whole(element.get("rot")) / 60000


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )

    def shared(self, other: "Box") -> "Box":
        """Its width or height is negative where they do not meet."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def beyond(self, outer: "Box") -> tuple[float, str]:
        """How far it sticks out at most, and on which side."""
        return max(
            (outer.left - self.left, "left"),
            (outer.top - self.top, "top"),
            (self.right - outer.right, "right"),
            (self.bottom - outer.bottom, "bottom"),
        )


def hull(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Frame(NamedTuple):
    """A rectangle that is turned clockwise about its centre."""

    centre: complex
    width: float
    height: float
    angle: float = 0

    @classmethod
    def of(cls, transform: Element, corner: str = "off", extent: str = "ext") -> "Frame":
        start, size = transform.find(corner), transform.find(extent)
        width, height = points(size, "cx"), points(size, "cy")
        centre = complex(points(start, "x") + width / 2, points(start, "y") + height / 2)
        return cls(centre, width, height, degrees(transform))

    @property
    def box(self) -> Box:
        return self.placed(Box(0, 0, self.width, self.height))

    @property
    def slanted(self) -> bool:
        return 3 < self.angle % 90 < 87

    def placed(self, box: Box) -> Box:
        """The bounds on the slide of what is measured from this frame's own corner."""
        middle = complex(box.left + box.right - self.width, box.top + box.bottom - self.height) / 2
        turn = _turn(self.angle)
        centre, cos, sin = self.centre + middle * turn, abs(turn.real), abs(turn.imag)
        x, y = (box.width * cos + box.height * sin) / 2, (box.width * sin + box.height * cos) / 2
        return Box(centre.real - x, centre.imag - y, centre.real + x, centre.imag + y)

    def quartered(self, angle: float) -> "Frame":
        """The same rectangle, seen from one of its sides."""
        return Frame(self.centre, self.height, self.width, self.angle + angle)

    def out_of(self, group: Element) -> "Frame":
        """From the coordinates inside a group with this transform to those around it."""
        outer, inner = Frame.of(group), Frame.of(group, "chOff", "chExt")
        if not inner.width and not inner.height:
            return self
        across = outer.width / inner.width if inner.width else 1
        down = outer.height / inner.height if inner.height else 1
        flip_x, flip_y = (-1 if group.get(flip) in ("1", "true") else 1 for flip in ("flipH", "flipV"))
        offset = self.centre - inner.centre
        moved = complex(offset.real * across * flip_x, offset.imag * down * flip_y)
        if 45 <= self.angle % 180 < 135:
            across, down = down, across
        angle = outer.angle + self.angle * flip_x * flip_y
        return Frame(
            outer.centre + moved * _turn(outer.angle), self.width * across, self.height * down, angle
        )


def _turn(angle: float) -> complex:
    return cmath.rect(1, math.radians(angle))
