"""All the words of a slide, for searching and proofing."""

from collections.abc import Iterable, Iterator

from deskhand.documents.ooxml.graphics import graphic
from deskhand.documents.ooxml.proofing import Text, is_code
from deskhand.documents.slides.deck import Sheet
from deskhand.documents.slides.remarks import comments, notes
from deskhand.documents.slides.shapes import Shape
from deskhand.documents.slides.text import is_covered, paragraphs_of, text_of


def texts(sheet: Sheet, shapes: Iterable[Shape], place: str) -> Iterator[Text]:
    for shape in shapes:
        yield from (each for each in _texts(shape, f"{place}, {shape.label}") if each.text)
    if spoken := notes(sheet):
        yield Text(f"{place}, notes", spoken)
    yield from (Text(place, comment, seen=False) for comment in comments(sheet))


def _texts(shape: Shape, place: str) -> Iterator[Text]:
    seen = not shape.hidden
    for paragraph in paragraphs_of(shape):
        code = all(is_code(run.font) for run in paragraph.runs)
        yield Text(place, paragraph.text, code=code, seen=seen)
    for number, row in enumerate(() if shape.table is None else shape.table.iterfind("tr"), 1):
        for column, cell in enumerate(row.iterfind("tc")):
            if not is_covered(cell):
                yield Text(f"{place}, row {number}", text_of(shape, cell), f"{place}, {column}", seen=seen)
    for data in shape.element.iterfind("graphic/graphicData"):
        yield from (Text(place, line, seen=seen) for line in graphic(data, shape.sheet.tree))
    yield from (Text(place, shape.about(name), seen=False) for name in ("title", "descr"))
