"""A Word document as the model sees it."""

from collections.abc import Iterator

from deskhand.core.errors import WrongCall
from deskhand.core.tokens import estimate
from deskhand.documents import numbered
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.lines import WIDTH
from deskhand.documents.pages import paged
from deskhand.documents.word.content import Content
from deskhand.documents.word.story import Line

_ADDRESSES = "¶N is python-docx's doc.paragraphs[N]; tables, rows and sections also count from 0."
_LONGEST_TITLE = 60


def read(document: Document, wanted: Wanted) -> Page:
    content = Content(document)
    lines = _chosen(document.name, content, wanted.part)
    heading = ""
    if wanted.part is None and (wanted.offset or 1) == 1:
        heading = "\n".join(_overview(document.name, content, wanted.tokens))
    remarks = [_ADDRESSES, *content.remarks] if lines else []
    return paged(document, (line.text for line in lines), wanted, heading=heading, remarks=remarks)


def passages(document: Document) -> Iterator[Passage]:
    """Without the marks of `read`, so that a phrase is found across a link or a tracked change."""
    content, done = Content(document), 0
    for offset, line in _offsets(content.lines):
        for text in content.texts[done : line.texts]:
            yield Passage(f"line {offset} ({text.place})", text.text)
        done = max(done, line.texts)
    yield from (Passage(text.place, text.text) for text in content.texts[done:])


def _chosen(name: str, content: Content, part: str | None) -> list[Line]:
    if part is None:
        return content.lines
    if not content.pages.recorded:
        raise WrongCall(
            f"{name} does not record where its pages break, so it has no part {part[:40]!r}. "
            "Leave `part` out and use `offset`, or ask for a picture of the page."
        )
    pages = numbered.chosen(name, part, content.pages.page)
    return [line for line in content.lines if line.page < pages.stop and line.last_page >= pages.start]


def _offsets(lines: list[Line]) -> Iterator[tuple[int, Line]]:
    offset = 1
    for line in lines:
        yield offset, line
        offset += sum(-(-len(row) // WIDTH) or 1 for row in line.text.split("\n"))


def _overview(name: str, content: Content, tokens: int) -> Iterator[str]:
    yield f"[{name}: {content.summary()}]"
    if content.package.linked(content.tree.part, "vbaProject"):
        yield "[It has macros, which are not shown.]"
    if sum(estimate(line.text) for line in content.lines[:tokens]) > tokens:
        yield from _outline(content.lines, tokens // 8)


def _outline(lines: list[Line], tokens: int) -> Iterator[str]:
    headings = [(line.heading, offset, line.text) for offset, line in _offsets(lines) if line.heading]
    entries = {}
    # Upper levels first, so that a short list still covers the whole file.
    for _, offset, text in sorted(headings):
        entry = f"{' '.join(text[text.index('#') :].split())[:_LONGEST_TITLE]} (line {offset})"
        if (tokens := tokens - estimate(entry) - 1) < 0:
            break
        entries[offset] = entry
    if entries:
        rest = [f"{len(headings) - len(entries):,} more"] * (len(entries) < len(headings))
        yield f"[Headings: {'; '.join([*(entries[offset] for offset in sorted(entries)), *rest])}]"
