"""Text that leaves the slide or its box, or that something else lies on."""

from collections.abc import Iterator
from itertools import combinations

from deskhand.documents.findings import Flaw
from deskhand.documents.ooxml.tree import value
from deskhand.documents.slides.deck import Sheet
from deskhand.documents.slides.geometry import Box
from deskhand.documents.slides.placement import Placed, placed
from deskhand.documents.slides.shapes import Shape
from deskhand.documents.slides.text import text_of
from deskhand.documents.slides.typesetting import Line

MOST_SHAPES = 400
"""On one slide, for comparing each with every other."""

_SLACK = 4.0
_SOLID = ("rect", "roundRect", "ellipse")
_SHORTEN = "Shorten or split the text, enlarge the box or use a smaller size."
_UNSHRUNK = (
    " PowerPoint shrinks text only when someone edits it, though a picture of the slide may show it shrunk."
)


def misfits(slide: Sheet, shapes: list[Shape], place: str) -> Iterator[Flaw]:
    moving = {each.get("spid") for each in slide.tree.root.iterfind("timing//spTgt")}
    items = [placed(shape, shape.frame) for shape in shapes if shape.frame and not shape.hidden]
    still = [item for item in items if not _is_among(item.shape, moving)]
    compared = still if len(still) <= MOST_SHAPES else []
    for item in items:
        if _is_among(item.shape, moving) and not item.box.shared(slide.deck.area).area:
            continue
        if found := _off_slide(item, slide.deck.area) or _out_of_box(item) or _off_card(item, compared):
            kind, what = found
            advice = _UNSHRUNK * (item.fit == "normAutofit")
            yield Flaw(f"{place}, {item.shape.label}", what + advice, True, kind, _lines_out(item))
    for below, above in combinations((each for each in compared if not each.frame.slanted), 2):
        if below.reach.meets(above.reach) and (what := _collision(below, above)):
            advice = "Move or resize one of them, or shorten the text."
            yield Flaw(
                f"{place}, {above.shape.label}", f"{what} {below.shape.label}. {advice}", True, "overlap"
            )


def _is_among(shape: Shape | None, ids: set[str | None]) -> bool:
    return bool(ids) and shape is not None and (shape.about("id") in ids or _is_among(shape.group, ids))


def _lines_out(item: Placed) -> int:
    """So that an overflow which an edit made worse does not pass as the original's."""
    return max(sum(line.box.beyond(item.stored)[0] > 0 for line in item.lines), 1)


def _off_slide(item: Placed, area: Box) -> tuple[str, str] | None:
    far, side = item.ink.beyond(area)
    where = f"runs {_inches(far)} off the {side} of the slide"
    if item.is_text and far > _SLACK and not item.frame.slanted and not _is_ornament(item):
        inside = item.box.beyond(area)[0] <= _SLACK
        return (
            "off the slide",
            f"its text {where}. {_remedy(item, side) if inside else 'Move or resize its box.'}",
        )
    if item.shape.table is not None and far > _SLACK:
        advice = "Rows grow with their text: split it over slides or use a smaller size."
        return "off the slide", f"the table {where}. {advice if side == 'bottom' else 'Move or narrow it.'}"
    if item.shape.tag == "graphicFrame" and far > 3 * _SLACK:
        return "off the slide", f"it {where}. Move or resize it."
    return None


def _out_of_box(item: Placed) -> tuple[str, str] | None:
    """Nobody sees the edge of a plain text box. A placeholder's is the template's margin."""
    if not item.is_text or item.frame.slanted or not (item.shape.drawn or item.shape.role):
        return None
    far, side = item.ink.beyond(item.box)
    allowed = max(_SLACK, item.size * 0.4) if item.shape.drawn else item.size * 1.5
    if far <= allowed or (item.fit == "spAutoFit" and not item.shape.drawn):
        return None
    return (
        "out of its box",
        f"its text runs {_inches(far)} out of the {side} of its box. {_remedy(item, side)}",
    )


def _off_card(item: Placed, items: list[Placed]) -> tuple[str, str] | None:
    """A card is a visible shape on which a plain text box was put."""
    if not item.is_text or item.shape.drawn or item.frame.slanted or item not in items or _is_ornament(item):
        return None
    cards = (
        each
        for each in reversed(items[: items.index(item)])
        if each.box.meets(item.box)
        and each.box.shared(item.box).area > item.box.area * 0.9
        and each.shape.tag == "sp"
        and each.shape.drawn
    )
    if card := next(cards, None):
        far, side = item.ink.beyond(card.box)
        if far > max(_SLACK, item.size * 0.4):
            where = f"{_inches(far)} out of the {side} of {card.shape.label} behind it"
            return "out of its box", f"its text runs {where}. {_remedy(item, side)}"
    return None


def _remedy(item: Placed, side: str) -> str:
    if item.shape.role and not item.box.area:
        return "The placeholder has no size: set all of left, top, width and height."
    unwrapped = value(item.shape.element, "txBody/bodyPr", "wrap") == "none"
    return "Turn word wrap on." if unwrapped and side in ("left", "right") else _SHORTEN


def _collision(below: Placed, above: Placed) -> str:
    if _is_ornament(below) or _is_ornament(above):
        return ""
    if below.lines and _reaches(below, above.box) and _hides(above.shape):
        return "it covers the text of"
    if below.lines and above.lines and below.ink.shared(above.ink).area:
        near = [line for line in above.lines if line.box.shared(below.ink).area]
        # The same words twice in nearly one place make a shadow or an outline.
        shadow = above.is_text and text_of(above.shape) == text_of(below.shape)
        if any(_reaches(below, line.box) for line in near[:200]) and not (
            shadow and above.ink.beyond(below.ink)[0] < _SLACK
        ):
            return "its text lies on the text of"
    if _spills_onto(above, below):
        return "its text runs into"
    return ""


def _reaches(item: Placed, box: Box) -> bool:
    return bool(item.ink.shared(box).area) and any(_touches(line, box) for line in item.lines)


def _touches(line: Line, box: Box) -> bool:
    shared = line.box.shared(box)
    return shared.height > min(line.box.height, box.height) * 0.35 + 2 and shared.width > line.size * 0.9


def _spills_onto(text: Placed, other: Placed) -> bool:
    """Text may be put on a picture or a chart on purpose, but then its box is on it too."""
    graphic = other.shape.tag in ("pic", "graphicFrame") or (other.shape.opaque and bool(other.lines))
    apart = text.stored.shared(other.stored).area < min(text.stored.area, other.stored.area) * 0.1
    return graphic and apart and _reaches(text, other.box)


def _hides(shape: Shape) -> bool:
    return shape.tag == "graphicFrame" or (shape.outline in _SOLID and shape.opaque)


def _is_ornament(item: Placed) -> bool:
    """A huge numeral or quotation mark, which designs put behind text and over edges."""
    return item.size >= 72 and item.is_text and len(text := text_of(item.shape)) <= 2 and not text.isalpha()


def _inches(length: float) -> str:
    return f"{length / 72:.1f} in"
