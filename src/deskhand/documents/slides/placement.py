"""Where the lines of a shape's text come to lie on the slide."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import value, whole
from deskhand.documents.slides.geometry import Box, Frame, degrees, hull, length, points
from deskhand.documents.slides.shapes import Shape
from deskhand.documents.slides.text import inherited, is_covered, paragraphs_of, text_of
from deskhand.documents.slides.typesetting import Line, Shrinking, fraction, typeset

_INSETS = (7.2, 3.6, 7.2, 3.6)
_UPRIGHT = {"vert": 90, "eaVert": 90, "mongolianVert": 90, "wordArtVert": 90, "vert270": 270}
# The share of its width and height that a geometry keeps free of text on each side.
_NARROWED = {"ellipse": 0.146, "flowChartConnector": 0.146, "diamond": 0.25, "flowChartDecision": 0.25}
_FITS = ("noAutofit", "normAutofit", "spAutoFit")


@dataclass(eq=False)
class Placed:
    shape: Shape
    frame: Frame
    """As it is drawn: a table's is as tall as its rows have grown."""
    lines: list[Line]
    fit: str = ""
    """The shape's kind of autofit."""

    @cached_property
    def box(self) -> Box:
        return self.frame.box

    @cached_property
    def stored(self) -> Box:
        return (self.shape.frame or self.frame).box

    @cached_property
    def reach(self) -> Box:
        return hull((self.box, self.ink))

    @cached_property
    def ink(self) -> Box:
        """What must stay in sight: the text of a shape, or all of a table, a chart or a picture."""
        return hull(line.box for line in self.lines) if self.is_text else self.box

    @property
    def is_text(self) -> bool:
        return bool(self.lines) and self.shape.table is None

    @cached_property
    def size(self) -> float:
        return max((line.size for line in self.lines), default=0)


def placed(shape: Shape, frame: Frame) -> Placed:
    if shape.table is not None:
        return _table(shape, shape.table, frame)
    settings = [each for owner in shape.lineage for each in owner.iterfind("txBody/bodyPr")]
    warp = value(settings[0], "prstTxWarp", "prst") if settings else ""
    # WordArt is stretched to its box.
    if not text_of(shape) or warp not in ("", "textNoShape"):
        return Placed(shape, frame, [])
    fit = next((each for owner in settings for each in owner.iterchildren(*_FITS)), None)
    by = Shrinking(fraction(value(fit, ".", "fontScale"), 1), fraction(value(fit, ".", "lnSpcReduction"), 0))
    if turn := _UPRIGHT.get(inherited(settings, "vert")):
        frame = frame.quartered(turn)
    turned = frame._replace(angle=frame.angle + degrees(settings[0] if settings else None))
    lines = [Line(turned.placed(box), size) for box, size in _lines(shape, settings, frame, by)]
    return Placed(shape, frame, lines, "" if fit is None else str(fit.tag))


def _lines(shape: Shape, settings: list[Element], frame: Frame, by: Shrinking) -> Iterator[Line]:
    share = _NARROWED.get(shape.outline, 0)
    x, y = frame.width * share, frame.height * share
    room = _inset(Box(x, y, frame.width - x, frame.height - y), settings, ("lIns", "tIns", "rIns", "bIns"))
    columns = min(max(whole(inherited(settings, "numCol")), 1), 16)
    gap = length(inherited(settings, "spcCol"))
    width = (room.width - gap * (columns - 1)) / columns
    lines, height = typeset(paragraphs_of(shape), width, inherited(settings, "wrap") != "none", by)
    depth = min(height, max(room.height, height / columns))
    top = _anchored(room, depth, inherited(settings, "anchor"))
    for line in lines:
        column = sum(line.box.top >= depth * later for later in range(1, columns))
        yield _moved(line, room.left + column * (width + gap), top - column * depth)


def _table(shape: Shape, table: Element, frame: Frame) -> Placed:
    """The size that a file gives for the whole table counts for nothing."""
    edges = [
        *accumulate((points(each, "w") for each in table.iterfind("tblGrid/gridCol")), initial=frame.box.left)
    ]
    rows, tops = table.findall("tr"), [frame.box.top]
    needs = [0.0] * len(rows)
    lines: list[Line] = []
    for index, row in enumerate(rows):
        for column, cell in enumerate(row.findall("tc")[: len(edges) - 1]):
            if is_covered(cell) or value(cell, "tcPr", "vert") in _UPRIGHT:
                continue
            across, down = (max(whole(cell.get(span)), 1) for span in ("gridSpan", "rowSpan"))
            outer = Box(edges[column], tops[-1], edges[min(column + across, len(edges) - 1)], tops[-1])
            room = _inset(outer, cell.findall("tcPr"), ("marL", "marT", "marR", "marB"))
            own, height = typeset(paragraphs_of(shape, cell), room.width, True, Shrinking())
            lines += [_moved(line, room.left, room.top) for line in own]
            last = min(index + down, len(rows)) - 1
            needs[last] = max(needs[last], tops[-1] + height - room.height)
        tops.append(max(tops[-1] + points(row, "h"), needs[index]))
    centre = complex(edges[0] + edges[-1], tops[0] + tops[-1]) / 2
    return Placed(shape, Frame(centre, edges[-1] - edges[0], tops[-1] - tops[0]), lines)


def _inset(box: Box, settings: list[Element], names: tuple[str, ...]) -> Box:
    left, top, right, bottom = (
        length(inherited(settings, name), usual) for name, usual in zip(names, _INSETS, strict=True)
    )
    return Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom)


def _anchored(room: Box, height: float, anchor: str) -> float:
    return room.top + (room.height - height) * {"ctr": 0.5, "b": 1}.get(anchor, 0)


def _moved(line: Line, x: float, y: float) -> Line:
    left, top, right, bottom = line.box
    return Line(Box(left + x, top + y, right + x, bottom + y), line.size)
