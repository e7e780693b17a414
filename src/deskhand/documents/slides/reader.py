"""A presentation as the model sees it: slide by slide, or the layouts that new slides are made from."""

import re
from collections.abc import Iterator

from deskhand.core.errors import DeskhandError, WrongCall
from deskhand.core.wording import counted
from deskhand.documents import numbered
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.pages import paged, quoted
from deskhand.documents.parts import one_line
from deskhand.documents.slides.deck import Deck, Sheet
from deskhand.documents.slides.description import described, heading
from deskhand.documents.slides.remarks import comments, notes
from deskhand.documents.slides.shapes import MARGINAL, fixtures, shapes_of, ungrouped
from deskhand.documents.slides.text import paragraphs_of, text_of
from deskhand.documents.slides.wording import texts

_LAYOUTS = "layouts"
_PLACES = "Places and sizes are in inches."


def read(document: Document, wanted: Wanted) -> Page:
    deck, part = Deck(document), (wanted.part or "").strip().lower()
    top = f"{document.name}: {counted(len(deck), 'slide')}, {deck.size}."
    if part == _LAYOUTS or not (part or len(deck)):
        about = f"[{top} Its layouts, each with its index in slide_layouts. {_PLACES}]"
        return paged(document, _layouts(deck), wanted, heading=about)
    numbers = _chosen(deck, part)
    fully = bool(part) and len(numbers) == 1
    more = _PLACES if fully else f'part="1" gives a slide with all shapes and places; also part="{_LAYOUTS}".'
    about = f"[{top} #N is a shape_id. {more}]"
    return paged(document, _slides(deck, numbers, fully), wanted, heading=about)


def passages(document: Document) -> Iterator[Passage]:
    deck, causes = Deck(document), []
    behind: dict[Sheet, None] = {}
    for number in range(1, len(deck) + 1):
        try:
            slide = deck.slide(number)
            found = [each.text for each in texts(slide, ungrouped(shapes_of(slide)), "")]
            new = [sheet for sheet in slide.backdrop() if sheet not in behind]
            behind |= dict.fromkeys(new)
            found += [text_of(shape) for sheet in new for shape in fixtures(sheet)]
            yield from (Passage(f"slide {number}", line) for text in found for line in text.splitlines())
        except DeskhandError as error:
            causes.append(f"Slide {number} was not searched: {error}")
    if causes:
        raise DeskhandError(" ".join(causes[:3]))


def _chosen(deck: Deck, part: str) -> range:
    try:
        return numbered.chosen(deck.package.name, re.sub(r"^slides? ?(?=\d)", "", part), len(deck))
    except WrongCall:
        slides = f'a slide or a range, such as "1" or "1-{len(deck)}", or ' if len(deck) else ""
        raise WrongCall(
            f"{deck.package.name} has {counted(len(deck), 'slide')}, so part cannot be {part[:40]!r}. "
            f'Give {slides}"{_LAYOUTS}".'
        ) from None


def _slides(deck: Deck, numbers: range, fully: bool) -> Iterator[str]:
    told: set[Sheet] = set()
    for number in numbers:
        try:
            yield from list(_slide(deck, number, fully, told))
        except DeskhandError as error:
            yield f"[Slide {number} cannot be read. {error}]"


def _slide(deck: Deck, number: int, fully: bool, told: set[Sheet]) -> Iterator[str]:
    slide, section = deck.slide(number), deck.section(number)
    about = [
        f"Slide {number}",
        *["hidden"] * slide.hidden,
        *([f"layout {quoted(slide.behind.name)}"] if slide.behind else []),
        *([f"starts section {quoted(section)}"] if section else []),
    ]
    yield one_line(f"[{', '.join(about)}]")
    yield from described(shapes_of(slide), fully=fully)
    for sheet in (each for each in slide.backdrop() if each not in told):
        told.add(sheet)
        if fixed := [text for shape in fixtures(sheet) if (text := text_of(shape))]:
            yield one_line(
                f"On every slide of this {'layout' if sheet.behind else 'master'}: {' | '.join(fixed)}"
            )
    if spoken := notes(slide).splitlines():
        yield f"Notes: {spoken[0]}"
        yield from (f"  {line}" for line in spoken[1:] if line.strip())
    yield from map(one_line, comments(slide))


def _layouts(deck: Deck) -> Iterator[str]:
    for index, master in enumerate(deck.masters()):
        fonts = f"headings in {quoted(master.fonts['+mj-lt'])}, text in {quoted(master.fonts['+mn-lt'])}"
        yield one_line(f"[slide_masters[{index}]: {fonts}]")
        yield from _fixed(master)
        for position, layout in enumerate(deck.layouts(master)):
            yield one_line(f"[Layout {position} {quoted(layout.name)}]")
            yield from _placeholders(layout)
            yield from _fixed(layout)


def _placeholders(layout: Sheet) -> Iterator[str]:
    for shape in ungrouped(shapes_of(layout)):
        if shape.mark is not None and shape.role not in MARGINAL:
            size = "".join(f", {each.runs[0].size:g} pt" for each in paragraphs_of(shape)[:1])
            prompt = f": {text_of(shape)}" if shape.mark.get("hasCustomPrompt") in ("1", "true") else ""
            yield one_line(heading(shape, placed=True) + size + prompt)


def _fixed(sheet: Sheet) -> Iterator[str]:
    shown = [shape for shape in fixtures(sheet) if shape.tag == "pic" or text_of(shape)]
    return (line if line.startswith(" ") else f"Fixed: {line}" for line in described(shown, fully=True))
