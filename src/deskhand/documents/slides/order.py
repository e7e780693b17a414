"""The order in which a person reads the shapes of a slide."""

import math
from itertools import chain
from typing import NamedTuple

from deskhand.documents.slides.geometry import Box
from deskhand.documents.slides.shapes import MARGINAL, Shape

_DEEPEST = 8


class _Item(NamedTuple):
    stored: int
    core: Box
    shape: Shape


def reading_order(shapes: list[Shape]) -> list[Shape]:
    """The title, then rows from the top and columns from the left, then the footer."""
    content = [shape for shape in shapes if not shape.is_title and shape.role not in MARGINAL]
    items = [_Item(index, _core(shape), shape) for index, shape in enumerate(content)]
    return [
        *(shape for shape in shapes if shape.is_title),
        *(item.shape for item in _ordered(items, _DEEPEST)),
        *(shape for shape in shapes if shape.role in MARGINAL),
    ]


def _core(shape: Shape) -> Box:
    """Smaller than the shape, since neighbours often overlap a little. Text often lies on a picture."""
    box = shape.frame.box if shape.frame else Box(0, 0, 0, 0)
    share = 0.45 if shape.tag == "pic" else 0.1
    x, y = box.width * share, box.height * share
    return Box(box.left + x, box.top + y, box.right - x, box.bottom - y)


def _ordered(items: list[_Item], depth: int) -> list[_Item]:
    if len(items) < 2 or not depth:
        return sorted(items, key=lambda item: item.stored)
    rows = _bands(items, 1)
    choices = (_joined(rows), _bands(items, 0), rows)
    bands = next((each for each in choices if len(each) > 1), None)
    if bands is None:
        return _ordered(items, 0)
    return list(chain.from_iterable(_ordered(band, depth - 1) for band in bands))


def _bands(items: list[_Item], axis: int) -> list[list[_Item]]:
    bands: list[list[_Item]] = []
    end = -math.inf
    for item in sorted(items, key=lambda item: item.core[axis]):
        if item.core[axis] > end:
            bands.append([])
        bands[-1].append(item)
        end = max(end, item.core[axis + 2])
    return bands


def _joined(rows: list[list[_Item]]) -> list[list[_Item]]:
    """Headings over columns look like a row of a list. What was made column by column is read so."""
    joined: list[list[_Item]] = []
    before = range(0)
    for row in rows:
        made = range(min(item.stored for item in row), max(item.stored for item in row) + 1)
        if len(row) > 1 and len(before) > 1 and (made.start in before or before.start in made):
            joined[-1] += row
        else:
            joined.append(list(row))
        before = made
    return joined
