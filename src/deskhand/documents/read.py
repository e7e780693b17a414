"""A file as the model sees it."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from deskhand.core.errors import DeskhandError, WrongCall
from deskhand.core.tokens import estimate
from deskhand.core.wording import counted, listed
from deskhand.documents.content import ParserNeeded, container, identify, member, reader, text_encoding
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.encoding import Encoding
from deskhand.documents.formats import TABLES, Format, by_name, extension
from deskhand.documents.lines import open_text, whole_lines
from deskhand.documents.pages import quoted, text_page
from deskhand.documents.parts import DEEPEST, SOURCE, no_such_part, too_deep

_LARGEST_OWNER_FILE = 1024


def read(document: Document, wanted: Wanted, *, parsers: bool = False) -> Page:
    if wanted.offset is not None and wanted.offset < 0:
        raise WrongCall(f"offset is a line number, counted from 1, so it cannot be {wanted.offset}.")
    if wanted.limit is not None and wanted.limit < 1:
        raise WrongCall(
            f"limit is a number of lines, so it cannot be {wanted.limit}. Leave it out for a full page."
        )
    inner, part = member(document, wanted.part) if parsers else (document, wanted.part or None)
    if inner is document:
        return _page(document, replace(wanted, part=part), parsers)
    path = inner.name[len(document.name) + 1 :]
    note = f"[This is {quoted(path)}. Its own parts are read as part={quoted(f'{path}/NAME')}.]\n"
    spent = 2 * estimate(note)
    page = _page(inner, replace(wanted, part=part, tokens=wanted.tokens - spent), parsers)
    return replace(page, text=note + page.text)


def passages(document: Document, *, parsers: bool = False) -> Iterator[Passage]:
    """All the text of any file, and of the files in it. What is left out ends it with a `DeskhandError`."""
    return _passages(document, _kind(document, parsers), parsers, 0)


def _kind(document: Document, parsers: bool) -> Format | Encoding:
    name, size = document.name, document.file.seek(0, os.SEEK_END)
    kind = identify(name, document.file, document.encodings, parsers=parsers)
    if isinstance(kind, Format) and (kind.family or not parsers):
        return kind
    if isinstance(kind, Encoding):
        return kind
    raise DeskhandError(_refusal(name, kind, size))


def _page(document: Document, wanted: Wanted, parsers: bool) -> Page:
    kind = _kind(document, parsers)
    if isinstance(kind, Encoding):
        return _text(document, kind, wanted)
    if not parsers or not kind.family:
        raise ParserNeeded
    note = _misnamed(document.name, kind)
    page = reader(kind.family).read(document, replace(wanted, tokens=wanted.tokens - estimate(note)))
    return replace(page, text=note + page.text)


def _misnamed(name: str, kind: Format) -> str:
    promised = by_name(name)
    if promised and promised != kind:
        return f"[Despite its name, {name} is {kind.label} and not {promised.label}.]\n"
    return ""


def _text(document: Document, encoding: Encoding, wanted: Wanted) -> Page:
    name, file = document.name, document.file
    if file.seek(0, os.SEEK_END) == len(encoding.bom):
        return Page(f"[{name} is empty.]")
    note = _note(document, encoding, wanted.tokens // 2)
    tokens = wanted.tokens - estimate(note)
    return Page(note + text_page(document, encoding, replace(wanted, tokens=tokens)))


def _note(document: Document, encoding: Encoding, tokens: int) -> str:
    name = document.name
    if promised := by_name(name):
        return f"[Despite its name, {name} is plain text and not {promised.label}.]\n"
    if extension(name) in TABLES:
        from deskhand.documents.tables.note import table_note

        return table_note(name, document.file, encoding, tokens)
    return ""


def _passages(document: Document, kind: Format | Encoding, parsers: bool, depth: int) -> Iterator[Passage]:
    if isinstance(kind, Encoding):
        for number, line in whole_lines(open_text(document.file, kind)):
            yield Passage(f"line {number}", line.rstrip("\r\n"))
        return
    if not parsers or not kind.family:
        raise ParserNeeded
    yield from reader(kind.family).passages(document)


def _refusal(name: str, kind: Format | None, size: int) -> str:
    start = f"{name} ({counted(size, 'byte')}) is"
    if kind:
        return (
            f"{start} {kind.label}, which read_file cannot show. Open it with a script through run_command."
        )
    if promised := by_name(name):
        return f"{start} named as {promised.label} but is not one. Look at it with run_command."
    return (
        f"{start} binary, or text in an encoding that was not tried. Look at it with run_command. "
        "If it is text, the user can name its encoding in the `encodings` setting."
    )
