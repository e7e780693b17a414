"""A file as the model sees it."""

import os
from typing import BinaryIO

from deskhand.core.errors import DeskhandError, WrongCall
from deskhand.core.tokens import estimate
from deskhand.core.wording import counted
from deskhand.documents.content import ParserNeeded, identify
from deskhand.documents.document import Document, Page, Wanted
from deskhand.documents.encoding import Encoding
from deskhand.documents.formats import TABLES, Format, by_name, extension
from deskhand.documents.pages import text_page


def read(document: Document, wanted: Wanted, *, parsers: bool = False) -> Page:
    name, file, encodings = document.name, document.file, document.encodings
    offset, limit, tokens = wanted.offset, wanted.limit, wanted.tokens
    if offset is not None and offset < 0:
        raise WrongCall(f"offset is a line number, counted from 1, so it cannot be {offset}.")
    if limit is not None and limit < 1:
        raise WrongCall(f"limit is a number of lines, so it cannot be {limit}. Leave it out for a full page.")
    size = file.seek(0, os.SEEK_END)
    match identify(name, file, encodings):
        case Encoding(bom=bom) if size == len(bom):
            return Page(f"[{name} is empty.]")
        case Encoding() as encoding:
            note = _note(name, file, encoding, tokens // 2)
            return Page(note + text_page(name, file, encoding, offset or 1, limit, tokens - estimate(note)))
        case Format() if not parsers:
            raise ParserNeeded
        case Format(family="image"):
            from deskhand.documents.images import view

            description, image = view(name, file)
            return Page(f"[{name}: {description}]", (image,))
        case unreadable:
            raise DeskhandError(_refusal(name, unreadable, size))


def _note(name: str, file: BinaryIO, encoding: Encoding, tokens: int) -> str:
    if promised := by_name(name):
        return f"[Despite its name, {name} is plain text and not {promised.label}.]\n"
    if extension(name) in TABLES:
        from deskhand.documents.tables.note import table_note

        return table_note(name, file, encoding, tokens)
    return ""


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
