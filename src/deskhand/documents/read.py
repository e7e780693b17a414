"""A file as the model sees it."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from deskhand.core.errors import DeskhandError, WrongCall
from deskhand.core.tokens import estimate
from deskhand.core.wording import counted
from deskhand.documents.content import ParserNeeded, container, identify, member, reader, text_encoding
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.encoding import UTF8, Encoding
from deskhand.documents.formats import OLE, TABLES, Format, by_name, extension
from deskhand.documents.lines import open_text, whole_lines
from deskhand.documents.pages import quoted, text_page
from deskhand.documents.parts import SOURCE, Unpacking, no_such_part

_LARGEST_OWNER_FILE = 1024
_TEXT_NAMES = (*TABLES, ".txt", ".xml", ".html", ".htm", ".eml", ".rtf")
_PREFIXES = 4
"""How often a footer may name a part."""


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
    return _inner_page(inner, inner.name[len(document.name) + 1 :], replace(wanted, part=part))


def passages(document: Document, *, parsers: bool = False) -> Iterator[Passage]:
    """All the text of any file, and of the files in it. What is left out ends it with a `DeskhandError`."""
    unpacking = Unpacking()
    yield from _passages(document, parsers, unpacking, 0)
    unpacking.finish()


def _kind(document: Document, parsers: bool) -> Format | Encoding | None:
    name, size = document.name, document.file.seek(0, os.SEEK_END)
    if (promised := by_name(name)) and not size:
        raise DeskhandError(
            f"{name} is empty (0 bytes), and not {promised.label}. It may not have been saved or "
            "downloaded in full: get another copy."
        )
    if promised and _is_owner_file(name, size):
        raise DeskhandError(
            f"{name} is no document, but the owner file that Office keeps beside one that is open. "
            f"Read the file whose name ends in {os.path.basename(name)[2:]} instead."
        )
    kind = identify(name, document.file, document.encodings, parsers=parsers)
    if kind == OLE:  # Only a look inside tells a locked file from an old one with another name.
        raise ParserNeeded
    return kind


def _is_owner_file(name: str, size: int) -> bool:
    return os.path.basename(name).startswith("~$") and size <= _LARGEST_OWNER_FILE


def _page(document: Document, wanted: Wanted, parsers: bool) -> Page:
    kind = _kind(document, parsers)
    if isinstance(kind, Encoding):
        return _text(document, kind, wanted)
    if kind and kind.text and wanted.part == SOURCE:
        return Page(text_page(document, text_encoding(document.file, document.encodings) or UTF8, wanted))
    if not kind or not kind.family:
        raise _refusal(document, kind)
    if not parsers:
        raise ParserNeeded
    note = _misnamed(document.name, kind)
    page = reader(kind.family).read(document, replace(wanted, tokens=wanted.tokens - estimate(note)))
    return replace(page, text=note + page.text)


def _inner_page(inner: Document, path: str, wanted: Wanted) -> Page:
    """Its reader knows nothing of the way to it, so that is put into the footer here."""
    note = f"[This is {inner.name}. A part of it is read with part={quoted(f'{path}/NAME')}.]\n"
    tokens = wanted.tokens - estimate(note) - _PREFIXES * estimate(quoted(path))
    try:
        page = _page(inner, replace(wanted, tokens=tokens), True)
    except DeskhandError as error:
        if wanted.part or "part=" in str(error):
            raise DeskhandError(f"{error} Put {quoted(f'{path}/')} before the name of a part.") from error
        raise
    start, ending, footer = page.text.rpartition("\n")
    return replace(page, text=note + start + ending + _rerouted(footer, path))


def _rerouted(footer: str, path: str) -> str:
    def through(found: re.Match[str]) -> str:
        if not found["part"]:
            return f"part={quoted(path)}, offset="
        return f'part={quoted(path)[:-1]}/{found["part"]}"{found["onward"]}'

    return re.sub(r'part="(?P<part>(?:[^"\\]|\\.)+)"(?P<onward>(?:,| and) offset=|)|offset=', through, footer)


def _misnamed(name: str, kind: Format) -> str:
    promised = by_name(name)
    if kind.named_by(name) or not (promised or extension(name) in _TEXT_NAMES):
        return ""
    return f"[Despite its name, {name} is {kind.label}{f' and not {promised.label}' if promised else ''}.]\n"


def _text(document: Document, encoding: Encoding, wanted: Wanted) -> Page:
    if wanted.part not in (None, SOURCE):
        raise no_such_part(document.name, str(wanted.part), ())
    if document.file.seek(0, os.SEEK_END) == len(encoding.bom):
        return Page(f"[{document.name} is empty.]")
    note = _note(document, encoding, wanted.tokens // 2)
    return Page(note + text_page(document, encoding, replace(wanted, tokens=wanted.tokens - estimate(note))))


def _note(document: Document, encoding: Encoding, tokens: int) -> str:
    name, promised = document.name, by_name(document.name)
    note = f"[Despite its name, {name} is plain text and not {promised.label}.]\n" if promised else ""
    if extension(name) in TABLES or (
        promised and (promised.family == "workbooks" or promised.modern == "xlsx")
    ):
        from deskhand.documents.tables.note import table_note

        return note + table_note(name, document.file, encoding, tokens - estimate(note))
    return note


def _passages(document: Document, parsers: bool, unpacking: Unpacking, depth: int) -> Iterator[Passage]:
    kind = _kind(document, parsers)
    if isinstance(kind, Encoding):
        for number, line in whole_lines(open_text(document.file, kind)):
            yield Passage(f"line {number}", line.rstrip("\r\n"))
        return
    if not kind or not kind.family:
        # Like a program in a folder, one in an archive has no text to miss.
        if depth and not kind and not by_name(document.name):
            return
        raise _refusal(document, kind)
    if not parsers:
        raise ParserNeeded
    yield from reader(kind.family).passages(document)
    for each in holder.members(document) if (holder := container(kind)) else ():
        if _is_owner_file(each.name, each.size):
            continue
        with unpacking.noting(f"{document.name}/{each.name}"):
            inner = unpacking.opened(document, each, depth + 1)
            for place, text in _passages(inner, parsers, unpacking, depth + 1):
                yield Passage(_within(each.name, place), text)


def _within(name: str, place: str) -> str:
    """Such as `part "old.zip/a.xlsx", Sales!B7`."""
    if place.startswith('part "'):
        return f"part {quoted(name)[:-1]}/" + place.removeprefix('part "')
    return f"part {quoted(name)}, {place}"


def _refusal(document: Document, kind: Format | None) -> DeskhandError:
    start = f"{document.name} ({counted(document.file.seek(0, os.SEEK_END), 'byte')}) is"
    if kind:
        return DeskhandError(
            f"{start} {kind.label}, which read_file cannot show. Open it with a script through run_command."
        )
    if promised := by_name(document.name):
        return DeskhandError(
            f"{start} named as {promised.label} but is not one. It may be damaged, or encrypted by a "
            "company's protection software. Look at it with run_command."
        )
    return DeskhandError(
        f"{start} binary, or text in an encoding that was not tried. Look at it with run_command. "
        "If it is text, the user can name its encoding in the `encodings` setting."
    )
