"""A PDF as the model sees it, page by page."""

import time
from collections.abc import Iterator
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.core.wording import counted, listed
from deskhand.documents import numbered, ocr
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.pdf.opening import is_cut_off, opened
from deskhand.documents.pdf.page import leaf_of

MOST_BOOKMARKS = 5000


def read(document: Document, wanted: Wanted) -> Page:
    deadline = time.monotonic() + numbered.LAST_SECOND if document.ocr else None
    with opened(document) as pdf:
        first = wanted.part is None and (wanted.offset or 1) == 1
        heading = "\n".join(_overview(document, pdf, wanted.tokens // 8)) if first else ""
        return Page(
            numbered.leaf_through(
                document.name,
                wanted,
                len(pdf),
                lambda number: leaf_of(pdf, number, deadline),
                heading=heading,
            )
        )


def passages(document: Document) -> Iterator[Passage]:
    began, unread = time.monotonic(), []
    with opened(document) as pdf:
        for number in range(1, len(pdf) + 1):
            in_time = document.ocr and time.monotonic() < began + numbered.SECONDS
            leaf = leaf_of(pdf, number, began + numbered.LAST_SECOND if in_time else None)
            unread += [number] * leaf.unread
            yield from (Passage(f"page {number}", line) for line in leaf.lines)
    if unread:
        advice = "read_file reads scans by OCR." if ocr.installed() else ocr.HOW_TO_GET
        raise DeskhandError(f"{document.name} has no text to search on {numbered.ranges(unread)}. {advice}")


def _overview(document: Document, pdf: pdfium.PdfDocument, tokens: int) -> Iterator[str]:
    yield f"[{document.name}: PDF, {counted(len(pdf), 'page')}]"
    if is_cut_off(document):
        yield "[The file is cut off, so pages or their contents may be missing.]"
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield "[An XFA form: its real pages and values are not shown. The user can print it to a new PDF.]"
    if signatures := raw.FPDF_GetSignatureCount(pdf):
        yield f"[{counted(signatures, 'signature field')}, not verified. Changing a signed file voids it.]"
    if count := pdf.count_attachments():
        names = [_file_name(pdf.get_attachment(number)) for number in range(min(count, 100))]
        yield f"[{counted(count, 'attachment')}, not shown, which pypdf can save: {listed(names, 5)}]"
    if len(pdf) > 1:
        yield from _bookmarks(pdf, tokens)


def _file_name(attachment: pdfium.PdfAttachment) -> str:
    name = attachment.get_name()
    # PDFium takes the older of a file's two names for Latin-1, even when it is marked as UTF-16.
    if name.startswith("þÿ"):
        name = name.encode("latin-1", "replace").decode("utf-16", "replace")
    return " ".join(name.split())[:80]


def _bookmarks(pdf: pdfium.PdfDocument, tokens: int) -> Iterator[str]:
    marks = list(islice(pdf.get_toc(), MOST_BOOKMARKS))
    entries = {}
    # Upper levels first, so that a short list still covers the whole file.
    for number, mark in sorted(enumerate(marks), key=lambda each: each[1].level):
        target = mark.get_dest()
        index = target.get_index() if target else None
        title = " ".join(mark.get_title().split())[:80]
        entry = "> " * mark.level + title + ("" if index is None else f" (page {index + 1})")
        if (tokens := tokens - estimate(entry) - 1) < 0:
            break
        entries[number] = entry
    if marks:
        rest = [f"{len(marks) - len(entries):,} more"] * (len(entries) < len(marks))
        yield f"[Bookmarks: {'; '.join([*(entries[number] for number in sorted(entries)), *rest])}]"
