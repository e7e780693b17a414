"""A legacy file as the model sees it."""

from collections.abc import Iterator
from dataclasses import replace

from deskhand.core.tokens import estimate
from deskhand.documents.content import reader
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.legacy.conversion import modern


def read(document: Document, wanted: Wanted) -> Page:
    twin = modern(document)
    note = (
        f"[{document.name} is {twin.was.label}, read as LibreOffice converts it. "
        f"A script needs a copy from `soffice --headless --convert-to {twin.was.modern}`.]\n"
    )
    page = reader(twin.family).read(twin.document, replace(wanted, tokens=wanted.tokens - estimate(note)))
    return replace(page, text=note + page.text)


def passages(document: Document) -> Iterator[Passage]:
    twin = modern(document)
    return reader(twin.family).passages(twin.document)
