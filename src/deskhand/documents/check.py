"""What is found in a file that is about to be handed over, whatever its format."""

import importlib
import os
from collections.abc import Callable
from typing import cast

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted
from deskhand.documents.content import ParserNeeded, identify, label, reader
from deskhand.documents.document import Document, Wanted
from deskhand.documents.encoding import Encoding
from deskhand.documents.findings import Inspection, unopened
from deskhand.documents.formats import Family, Format, by_content, by_name, extension
from deskhand.documents.text_checks import PARSED, TEXTS, inspect_text

_MAIL_TOKENS = 2000


def inspect(document: Document, *, parsers: bool = False) -> Inspection:
    """Without `parsers`, anything but plain text and CSV raises `ParserNeeded`."""
    try:
        return _inspect(document, parsers)
    except DeskhandError as error:
        return unopened(str(error))


def _inspect(document: Document, parsers: bool) -> Inspection:
    name, size = document.name, document.file.seek(0, os.SEEK_END)
    if not size:
        return unopened("the file is empty")
    if not parsers and (by_content(name, document.file) or extension(name) in PARSED):
        raise ParserNeeded
    kind = identify(name, document.file, document.encodings, parsers=parsers)
    if promise := _broken_promise(name, kind):
        actual = "plain text" if isinstance(kind, Encoding) else label(kind)
        return unopened(
            f"its name promises {promise}, but it is {actual}. Save it in that format, or rename it."
        )
    if isinstance(kind, Encoding):
        return inspect_text(document, kind)
    if not kind or not kind.family:
        return Inspection(
            f"{label(kind)}, {counted(size, 'byte')}", ("only that it exists and is not empty",)
        )
    if not parsers:
        raise ParserNeeded
    if kind.family == "mail":
        reader(kind.family).read(document, Wanted(_MAIL_TOKENS))
        return Inspection(kind.label, ("only that it opens",))
    return _inspector(kind.family)(document)


def _broken_promise(name: str, kind: Format | Encoding | None) -> str | None:
    if promised := by_name(name):
        # Any zip is a zip archive, and WPS writes Office's formats under its own names.
        wider = promised.family == "archives" or extension(name) in (".wps", ".et", ".dps")
        fits = kind == promised or (
            wider and isinstance(kind, Format) and kind.signature == promised.signature
        )
        return None if fits else promised.label
    is_text = isinstance(kind, Encoding) or (kind is not None and kind.text)
    return "text" if extension(name) in TEXTS and not is_text else None


def _inspector(family: Family) -> Callable[[Document], Inspection]:
    module = importlib.import_module(f"deskhand.documents.{family}.inspector")
    return cast(Callable[[Document], Inspection], module.inspect)
