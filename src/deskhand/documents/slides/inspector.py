"""Whether a presentation is fit to hand over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted, listed
from deskhand.documents.document import Document
from deskhand.documents.findings import Flaw, Inspection, unopened
from deskhand.documents.formats import extension
from deskhand.documents.ooxml import proofing, repair
from deskhand.documents.ooxml.parts import inventory
from deskhand.documents.placeholders import leftovers
from deskhand.documents.slides.deck import Deck, Sheet
from deskhand.documents.slides.fit import MOST_SHAPES, misfits
from deskhand.documents.slides.remarks import notes
from deskhand.documents.slides.shapes import MARGINAL, Shape, fixtures, shapes_of, ungrouped
from deskhand.documents.slides.soundness import deck_faults, slide_faults
from deskhand.documents.slides.text import text_of
from deskhand.documents.slides.wording import texts
from deskhand.documents.wording import quote

_CHECKED = ("opens", "not empty", *proofing.CHECKED, "empty placeholders", "text fits", "overlaps")
# A layout's own text may also be meant to stay, as "Agenda" is.
_PROMPT = re.compile(r"(?i)^(?:click|add|insert|enter|type)\b|\bhere\W*$|^[单点]击|^请?(?:输入|添加)|此处")


@dataclass
class _Survey:
    is_template: bool
    flaws: list[Flaw] = field(default_factory=list)
    texts: list[proofing.Text] = field(default_factory=list)
    behind: dict[Sheet, None] = field(default_factory=dict)
    blank: list[int] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    crowded: list[int] = field(default_factory=list)
    cropped: list[int] = field(default_factory=list)
    spoken: int = 0


def inspect(document: Document) -> Inspection:
    try:
        deck = Deck(document)
        survey = _Survey(
            extension(document.name) == ".potx", [*repair.faults(deck.package), *deck_faults(deck)]
        )
        for number in range(1, len(deck) + 1):
            _look_at(deck.slide(number), number, survey)
        parts = inventory(document) | ({"slides with notes": survey.spoken} if survey.spoken else {})
    except DeskhandError as error:
        return unopened(str(error))
    for sheet in survey.behind:
        survey.texts += texts(
            sheet, fixtures(sheet), f"layout {quote(sheet.name)}" if sheet.behind else "master"
        )
    worded = [each for each in proofing.flaws(survey.texts) if not (survey.is_template and each.excusable)]
    if len(survey.blank) == len(deck) and not survey.is_template:
        survey.flaws.insert(0, Flaw("", "Every slide is empty." if len(deck) else "It has no slides."))
    flaws = tuple(dict.fromkeys([*survey.flaws, *worded]))
    summary = f"{'template' if survey.is_template else 'presentation'}, {counted(len(deck), 'slide')}"
    checked = ("opens", "text fits", "overlaps") if survey.is_template else _CHECKED
    return Inspection(f"PowerPoint {summary}", checked, flaws, tuple(_notes(survey)), parts)


def _look_at(slide: Sheet, number: int, survey: _Survey) -> None:
    place, shapes = f"slide {number}", list(ungrouped(shapes_of(slide)))
    shown = [shape for shape in shapes if not shape.hidden and shape.role not in MARGINAL]
    survey.flaws += [*slide_faults(slide, shapes, place), *misfits(slide, shapes, place)]
    if not survey.is_template:
        survey.flaws += [flaw for shape in shown for flaw in _unfilled(shape, f"{place}, {shape.label}")]
    survey.texts += texts(slide, shapes, place)
    survey.behind |= dict.fromkeys(slide.backdrop())
    survey.spoken += bool(notes(slide))
    pictured = slide.tree.root.find("cSld/bg//blip") is not None
    survey.blank += [number] * (all(map(_is_empty, shown)) and not pictured)
    survey.hidden += [number] * slide.hidden
    survey.crowded += [number] * (len(shapes) > MOST_SHAPES)
    survey.cropped += [number] * any(map(_is_cropped, shown))


def _is_empty(shape: Shape) -> bool:
    if shape.tag != "sp" or text_of(shape) or shape.element.find("spPr/blipFill") is not None:
        return False
    return bool(shape.role) or not shape.drawn


def _is_cropped(shape: Shape) -> bool:
    if shape.tag != "pic" or not shape.frame:
        return False
    return shape.frame.box.shared(shape.sheet.deck.area).area < shape.frame.box.area * 0.9


def _unfilled(shape: Shape, place: str) -> Iterator[Flaw]:
    text = text_of(shape)
    if shape.role and _is_empty(shape):
        yield Flaw(
            place, "is an empty placeholder, whose prompt shows in the editor. Fill or remove it.", True
        )
    elif _PROMPT.search(text) and not leftovers(text):
        prompts = {text_of(Shape(each, shape.sheet)) for each in shape.lineage[1:]}
        if text in prompts:
            yield Flaw(place, f"still has the template's prompt {quote(text)}. Replace it.", True)


def _notes(survey: _Survey) -> Iterator[str]:
    remarks = {
        "Empty": [] if survey.is_template else survey.blank,
        "Hidden": survey.hidden,
        "A picture is partly off the slide": survey.cropped,
        f"Not checked for overlaps, with over {MOST_SHAPES} shapes": survey.crowded,
    }
    for remark, numbers in remarks.items():
        if numbers:
            yield f"{remark}: slide{'s' * (len(numbers) > 1)} {listed(numbers)}."
    yield from proofing.font_notes(survey.texts)
