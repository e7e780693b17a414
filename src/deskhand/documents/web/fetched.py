"""What a web server sent, as the model sees it: a page's main text with whole links, or any document."""

import io
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from lxml import etree

from deskhand.core.errors import WrongCall
from deskhand.core.web_addresses import Address
from deskhand.documents.content import identify
from deskhand.documents.document import Document, Page, Wanted
from deskhand.documents.formats import HTML, by_content
from deskhand.documents.lines import WIDTH
from deskhand.documents.markup import codecs_for
from deskhand.documents.pages import paged
from deskhand.documents.parts import SOURCE, no_such_part
from deskhand.documents.read import read
from deskhand.documents.web.layout import laid_out
from deskhand.documents.web.tree import Element, parsed, source

ALL = "all"
_SHORT_PAGE = 4000
"""In characters. Up to here menus cost little, and picking out the main text can only lose something."""
_LEAST_MAIN_TEXT = 500


def read_fetched(document: Document, wanted: Wanted, url: str, charset: str) -> Page:
    document = _recoded(document, charset)
    if wanted.part == SOURCE or identify(document.name, document.file, document.encodings) != HTML:
        return read(document, wanted, parsers=True)
    if wanted.part not in (None, ALL):
        raise no_such_part(document.name, str(wanted.part), [ALL, SOURCE])
    root = parsed(document.name, source(document)[0])
    _complete_links(root, url)
    lines, remarks = laid_out(document.name, root).lines, []
    size = sum(map(len, lines))
    if not wanted.part and size > _SHORT_PAGE and len(main := _main_text(root)) >= _LEAST_MAIN_TEXT:
        lines, remarks = main.splitlines(), [f'This is the main text. For the whole page give part="{ALL}".']
    if size < _LEAST_MAIN_TEXT and root.find(".//script") is not None:
        remarks.append("Its scripts were not run, and may be what fills it.")
    title = " ".join(root.findtext("head/title", "").split())
    return paged(document, _wrapped([f"Title: {title}", *lines] if title else lines), wanted, remarks=remarks)


def _recoded(document: Document, charset: str) -> Document:
    """What the server says of the encoding goes before what the page says, unless any server would say it."""
    for codec in codecs_for(charset):
        if codec != "cp1252" and not by_content(document.name, document.file):
            document.file.seek(0)
            with suppress(UnicodeError):
                return replace(
                    document, file=io.BytesIO(document.file.read().decode(codec).encode("utf-8-sig"))
                )
    return document


def _complete_links(root: Element, url: str) -> None:
    with suppress(ValueError):
        url = urljoin(url, next((base.get("href", "") for base in root.iter("base")), ""))
    for element in root.iter("a", "img"):
        name = "href" if element.tag == "a" else "src"
        target = element.attrib.pop(name, "").strip()
        with suppress(ValueError, WrongCall):
            if target.startswith("mailto:"):
                element.set(name, target)
            elif target and not target.startswith("#"):
                element.set(name, str(Address.of(urljoin(url, target))))


def _main_text(root: Element) -> str:
    import trafilatura

    html = etree.tostring(root, encoding="unicode", method="html")
    return trafilatura.extract(html, output_format="markdown", include_links=True, favor_recall=True) or ""


def _wrapped(lines: list[str]) -> Iterator[str]:
    """At spaces, since paging would cut a long line in the middle of a link."""
    for line in lines:
        if len(line) < WIDTH:
            yield line
        else:
            yield from textwrap.wrap(line, WIDTH - 1, break_long_words=False, break_on_hyphens=False)
