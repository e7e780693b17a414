"""What python-pptx lacks for work from a template."""

import copy
from collections.abc import Iterator
from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn

_RELATED = qn("r:id").removesuffix("id")
_OF_THE_SLIDE = (RELATIONSHIP_TYPE.SLIDE_LAYOUT, RELATIONSHIP_TYPE.NOTES_SLIDE, RELATIONSHIP_TYPE.COMMENTS)


def remove_slide(deck: Any, slide: Any) -> None:
    entry = _entry(deck, slide)
    entry.getparent().remove(entry)
    deck.part.drop_rel(entry.rId)
    for listed in deck.element.xpath(f"p:extLst//*[local-name()='sldId' and @id='{entry.id}']"):
        listed.getparent().remove(listed)
    # A new slide is named by the number of slides, and would otherwise get the name of one that is there.
    deck.part.rename_slide_parts([each.rId for each in deck.slides._sldIdLst])


def move_slide(deck: Any, slide: Any, number: int) -> None:
    """`number` counts from 1."""
    entries, entry = deck.slides._sldIdLst, _entry(deck, slide)
    entries.remove(entry)
    entries.insert(number - 1, entry)


def copy_slide(deck: Any, slide: Any) -> Any:
    """To the end. Its charts and SmartArt cannot be shared with a copy, so add those anew."""
    links = [link for link in slide.part.rels.values() if link.reltype not in _OF_THE_SLIDE]
    if any(link.reltype in (RELATIONSHIP_TYPE.CHART, RELATIONSHIP_TYPE.DIAGRAM_DATA) for link in links):
        raise ValueError(
            "It has a chart or SmartArt. Fill this slide itself, or add a slide and a new chart."
        )
    made = deck.slides.add_slide(slide.slide_layout)
    ids = {
        link.rId: made.part.relate_to(
            link.target_ref if link.is_external else link.target_part, link.reltype, link.is_external
        )
        for link in links
    }
    shapes = made.shapes._spTree
    shapes[:] = [copy.deepcopy(shape) for shape in slide.shapes._spTree]
    if (background := slide.element.cSld.find(qn("p:bg"))) is not None:
        shapes.addprevious(copy.deepcopy(background))
    for element in made.element.iter():
        element.attrib.update(
            {k: ids[v] for k, v in element.attrib.items() if k.startswith(_RELATED) and v in ids}
        )
    return made


def set_text(shape: Any, text: str) -> None:
    """Of a shape or table cell, a paragraph for each line, in the look of those that were there."""
    body = shape.text_frame._txBody
    models = body.findall(qn("a:p"))
    for index, line in enumerate(text.split("\n")):
        body.append(paragraph := copy.deepcopy(models[min(index, len(models) - 1)]))
        first = paragraph.find(qn("a:r"))
        for piece in paragraph.xpath("a:r | a:br | a:fld"):
            if piece is not first:
                paragraph.remove(piece)
        (paragraph.add_r() if first is None else first).text = line
    for paragraph in models:
        body.remove(paragraph)


def replace(deck: Any, old: str, new: str) -> int:
    """On every slide, in tables and groups too, however the text is split into runs. Never returns 0."""
    times = 0
    for texts in _paragraphs(deck):
        end = len(whole := "".join(piece.text or "" for piece in texts))
        while old and (start := whole.rfind(old, 0, end)) >= 0:
            _splice(texts, start, start + len(old), new)
            times, end = times + 1, start
    if not times:
        raise ValueError(f"{old!r} is on no slide. Copy it exactly.")
    return times


def remove_empty_placeholders(slide: Any) -> None:
    for shape in list(slide.placeholders):
        if shape.has_text_frame and not shape.text_frame.text.strip():
            shape.element.getparent().remove(shape.element)


def _entry(deck: Any, slide: Any) -> Any:
    return deck.slides._sldIdLst[deck.slides.index(slide)]


def _paragraphs(deck: Any) -> Iterator[list[Any]]:
    for slide in deck.slides:
        for paragraph in slide.element.iter(qn("a:p")):
            yield list(paragraph.iter(qn("a:t")))


def _splice(texts: list[Any], start: int, end: int, new: str) -> None:
    at = 0
    for piece in texts:
        text = piece.text or ""
        if at < end and start < at + len(text):
            piece.text, new = text[: max(start - at, 0)] + new + text[end - at :], ""
        at += len(text)
