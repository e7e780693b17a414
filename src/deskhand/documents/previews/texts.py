"""A file's text, as much as a page of the app can hold."""

from collections.abc import Iterator
from itertools import groupby

from deskhand.core.errors import DeskhandError
from deskhand.core.previews import ReadingPreview, TextPreview
from deskhand.documents.document import Document, Wanted
from deskhand.documents.encoding import Encoding
from deskhand.documents.lines import open_text
from deskhand.documents.read import passages, read

_CHARACTERS = 200_000
_TOKENS = 50_000


def plain(document: Document, encoding: Encoding) -> TextPreview:
    text = open_text(document.file, encoding)
    return TextPreview("text", text.read(_CHARACTERS), bool(text.read(1)))


def reading(document: Document, parsers: bool) -> ReadingPreview:
    text = read(document, Wanted(_TOKENS), parsers=parsers).text
    body, _, footer = text.rpartition("\n")
    # The footer tells the model how to read on.
    shown = body if body and footer.startswith("[") else text
    return ReadingPreview("reading", shown.rstrip(), "Read on with" in footer, False)


def words(document: Document, *, lacks_libreoffice: bool) -> ReadingPreview:
    """Of a Word document, slides or a PDF, without the numbers by which a script finds each part."""
    text, cut = "", False
    try:
        for block in _blocks(document):
            text += f"{block}\n\n"
            if cut := len(text) > _CHARACTERS:
                break
    except DeskhandError:
        if not text:
            raise
        cut = True
    return ReadingPreview("reading", text[:_CHARACTERS].rstrip(), cut, lacks_libreoffice)


def _blocks(document: Document) -> Iterator[str]:
    """A paragraph, a row of a table, or a whole page or slide under its number."""
    places = groupby(passages(document, parsers=True), lambda each: each.place.partition(" (")[0])
    for place, found in places:
        texts = [each.text for each in found]
        yield " | ".join(texts) if place.startswith("line") else "\n".join([f"[{place}]", *texts])
