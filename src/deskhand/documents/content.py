"""The first question of every reader: is this text, a known format, or neither?"""

import importlib
from collections.abc import Sequence
from typing import BinaryIO, cast

from deskhand.documents.document import Document, Reader
from deskhand.documents.encoding import Encoding, detect
from deskhand.documents.formats import OLE, ZIP, Family, Format, by_content
from deskhand.documents.markup import by_text, declared
from deskhand.documents.parts import DEEPEST, Container, chosen, too_deep


class ParserNeeded(Exception):
    """The file takes a real parser, which the caller did not allow in this process."""


class Declared(Encoding):
    """An encoding that the file names for itself."""

    @property
    def guessed(self) -> bool:
        return False


def identify(
    name: str, file: BinaryIO, encodings: Sequence[str], *, parsers: bool = False
) -> Format | Encoding | None:
    """A `Format` wherever a family's reader is due, so also for HTML and mail.

    With `parsers` it looks inside a zip or OLE container, and raises a `DeskhandError` for one that is
    locked, damaged or too large. Without, the name says which of those formats it is.
    """
    # The signature comes first, as a PDF can be valid ASCII.
    kind = by_content(name, file)
    if kind and parsers and kind.signature in (ZIP.signature, OLE.signature):
        from deskhand.documents.containers import inside

        return inside(name, file, kind)
    if kind:
        return kind
    encoding = _encoding(file, encodings)
    return by_text(name, file, encoding) or encoding


def text_encoding(file: BinaryIO, encodings: Sequence[str]) -> Encoding | None:
    """Of plain text, and of the source of HTML and the like. None for binary."""
    kind = by_content("", file)
    return None if kind and not kind.text else _encoding(file, encodings)


def _encoding(file: BinaryIO, encodings: Sequence[str]) -> Encoding | None:
    if not (named := declared(file)):
        return detect(file, encodings)
    # Exports cut a field in the middle of a character, which makes the rest no less what it claims.
    found = detect(file, named) or Encoding(named[-1])
    return Declared(found.codec) if found.guessed else found


def label(kind: Format | None) -> str:
    return kind.label if kind else "binary data"


def reader(family: Family) -> Reader:
    return cast(Reader, importlib.import_module(f"deskhand.documents.{family}.reader"))


def container(kind: Format | Encoding | None) -> Container | None:
    """The reader of a format that holds other files."""
    if isinstance(kind, Format) and kind.family in ("archives", "mail"):
        return cast(Container, reader(kind.family))
    return None


def member(document: Document, part: str | None) -> tuple[Document, str | None]:
    """The innermost file that `part` leads to through archives and mail, and what is left of `part`.

    Any other file comes back as it is. This runs parsers.
    """
    depth = 0
    while part:
        holder = container(identify(document.name, document.file, document.encodings, parsers=True))
        if not holder or not (found := chosen(holder.members(document), part)):
            return document, part
        if (depth := depth + 1) > DEEPEST:
            raise too_deep(f"{document.name}/{found[0].name}")
        document, part = found[0].within(document), found[1]
    return document, None
