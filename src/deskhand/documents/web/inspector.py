"""Whether an HTML page is fit to hand over."""

import re
from collections.abc import Iterator

from deskhand.core.wording import counted, listed
from deskhand.documents.document import Document
from deskhand.documents.encoding import Encoding
from deskhand.documents.findings import Flaw, Inspection
from deskhand.documents.lines import numbered
from deskhand.documents.markup import codecs_for, declared_in
from deskhand.documents.placeholders import leftovers
from deskhand.documents.web import controls
from deskhand.documents.web.layout import laid_out
from deskhand.documents.web.tree import Element, parsed, source
from deskhand.documents.wording import quote

_REFERENCES = {
    "link": "href",
    "a": "href",
    "object": "data",
    **dict.fromkeys(("img", "script", "iframe", "frame", "embed", "source", "video", "audio"), "src"),
}
_REMOTE = re.compile(r"(?:https?:)?//([^/?#]+)", re.IGNORECASE)
# One letter is a drive.
_SCHEME = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:", re.IGNORECASE)
_MOST_FLAWS = 200
_HEAD = 8192


def inspect(document: Document) -> Inspection:
    html, encoding = source(document)
    root = parsed(document.name, html)
    notes = tuple(_notes(root, html, encoding))
    scripted = any(each.get("src") or (each.text or "").strip() for each in root.iter("script"))
    drawn = any(len(each) for each in root.iter("svg")) or any(each.get("src") for each in root.iter("img"))
    layout = laid_out(document.name, root)
    flaws = [] if layout.lines or scripted or drawn else [Flaw("", "The page is empty: it shows nothing.")]
    flaws += [*_garbled(html, encoding), *_placeholders(root, document.name)]
    holds = [counted(len(layout.lines), "line") + " of text"]
    holds += [counted(layout.tables, "table")] * bool(layout.tables) + ["scripts (not run)"] * scripted
    return Inspection(
        f"HTML page, {', '.join(holds)}", ("not empty", "placeholders", "encoding"), tuple(flaws), notes
    )


def _placeholders(root: Element, name: str) -> list[Flaw]:
    """Changes the tree, since samples of code are not looked at."""
    for sample in list(root.iter("code", "pre")):
        sample.clear(keep_tail=True)
    lines = [root.findtext("head/title", ""), *laid_out(name, root).lines]
    marks: dict[str, str] = {}
    for _, line in numbered(lines):
        for mark in leftovers(line):
            marks.setdefault(mark, line)
    return [
        Flaw(f"in {quote(line)}", f"The placeholder {quote(mark)} was left in.", excusable=True)
        for mark, line in list(marks.items())[:_MOST_FLAWS]
    ]


def _notes(root: Element, html: str, encoding: Encoding) -> Iterator[str]:
    local: dict[str, None] = {}
    hosts: dict[str, None] = {}
    for element in root.iter(*_REFERENCES):
        target = controls.address(element, _REFERENCES[str(element.tag)])
        if remote := _REMOTE.match(target):
            if element.tag != "a":
                hosts[remote[1]] = None
        elif target and not _SCHEME.match(target):
            local[target] = None
    if local:
        yield f"It refers to local files (not checked), which must go with it: {listed(list(local), 5)}."
    if hosts:
        yield f"It needs the internet to show fully: {listed(list(hosts), 5)}."
    if not (html.isascii() or encoding.bom or declared_in(html[:_HEAD].encode())):
        yield f'It names no encoding, so a browser may garble it. Add <meta charset="{encoding.codec}">.'


def _garbled(html: str, encoding: Encoding) -> Iterator[Flaw]:
    """A browser believes the page, where reading here believes its bytes."""
    label = declared_in(html[:_HEAD].encode())
    if not (
        html.isascii() or encoding.bom or not label or encoding.codec in (codecs_for(label) or ("utf-8",))
    ):
        yield Flaw(
            "", f"It names the encoding {label} but is saved in {encoding}, so a browser will garble it."
        )
