"""An image file as the model sees it."""

from collections.abc import Iterator

from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.images import view


def read(document: Document, wanted: Wanted) -> Page:
    description, image = view(document.name, document.file)
    return Page(f"[{document.name}: {description}]", (image,))


def passages(document: Document) -> Iterator[Passage]:
    return iter(())
