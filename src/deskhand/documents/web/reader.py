"""An HTML page as the model sees it."""

from collections.abc import Iterator

from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.lines import extracted_passages
from deskhand.documents.pages import encoding_remarks, paged
from deskhand.documents.parts import SOURCE, no_such_part
from deskhand.documents.web.layout import laid_out
from deskhand.documents.web.tree import parsed, source

_SOURCE = f'For its source, which edit_file and the line numbers of a search refer to, give part="{SOURCE}".'


def read(document: Document, wanted: Wanted) -> Page:
    if wanted.part:
        raise no_such_part(document.name, wanted.part, [SOURCE])
    lines, remarks = _seen(document)
    return paged(document, lines, wanted, remarks=[*remarks, _SOURCE])


def passages(document: Document) -> Iterator[Passage]:
    return extracted_passages(_seen(document)[0])


def _seen(document: Document) -> tuple[list[str], list[str]]:
    html, encoding = source(document)
    root = parsed(document.name, html)
    layout = laid_out(document.name, root)
    title = " ".join(root.findtext("head/title", "").split())
    scripts = ["Its scripts were not run."] if root.find(".//script") is not None else []
    lines = [f"Title: {title}", *layout.lines] if title else layout.lines
    return lines, [*layout.remarks, *scripts, *encoding_remarks(encoding, lines)]
