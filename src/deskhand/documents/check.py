"""Whether a file that is about to be handed over opens, and how far that was checked."""

import json
import os
import tomllib
import zipfile
from collections.abc import Callable, Sequence
from typing import BinaryIO, NoReturn, TextIO
from xml.parsers import expat

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted
from deskhand.documents.content import ParserNeeded, identify, label
from deskhand.documents.document import Document
from deskhand.documents.encoding import UTF8, Encoding
from deskhand.documents.findings import Finding, Flaw, Inspection
from deskhand.documents.formats import TABLES, Format, by_name, extension
from deskhand.documents.lines import counted_lines, open_text
from deskhand.documents.tables.survey import survey

_PARSED_BYTES = 32 << 20
_UNPACKED_BYTES = 1 << 30


def inspect(document: Document, *, parsers: bool = False) -> Inspection:
    found = check(document.name, document.file, document.encodings, parsers=parsers)
    return Inspection(found.note) if found.ok else Inspection("", flaws=(Flaw("", found.note),))


def check(name: str, file: BinaryIO, encodings: Sequence[str], *, parsers: bool = False) -> Finding:
    size = file.seek(0, os.SEEK_END)
    if not size:
        return Finding(False, "the file is empty")
    kind, promised = identify(name, file, encodings), by_name(name)
    if promised and kind != promised:
        actual = "plain text" if isinstance(kind, Encoding) else label(kind)
        return Finding(False, f"its name promises {promised.label}, but it is {actual}")
    if not parsers and (isinstance(kind, Format) or extension(name) in _PARSERS):
        raise ParserNeeded
    if isinstance(kind, Encoding):
        return _text(name, file, kind, size)
    if extension(name) in (*TABLES, *_PARSERS, ".txt", ".md", ".html"):
        return Finding(False, f"its name promises text, but it is {label(kind)}")
    match kind:
        case Format(family="image"):
            return _image(name, file)
        case Format(family="zip"):
            return _container(file, kind)
    return Finding(
        True, f"{label(kind)}, {counted(size, 'byte')}; checked only that it exists and is not empty"
    )


def _image(name: str, file: BinaryIO) -> Finding:
    from deskhand.documents.images import describe

    try:
        return Finding(True, describe(name, file))
    except DeskhandError as error:
        return Finding(False, str(error))


def _container(file: BinaryIO, kind: Format) -> Finding:
    try:
        with zipfile.ZipFile(file) as archive:
            parts = archive.infolist()
            locked = any(part.flag_bits & 1 for part in parts)
            if locked or sum(part.file_size for part in parts) > _UNPACKED_BYTES:
                why = "has a password" if locked else "is too large to unpack"
                return Finding(True, f"{kind.label} that {why}; only its list of parts was checked")
            damaged = archive.testzip()
    except MemoryError:
        raise
    except Exception as error:  # Each compression method has error types of its own.
        return Finding(False, f"its zip container cannot be read ({error})")
    if damaged or not parts:
        return Finding(False, f"its part {damaged} is damaged" if damaged else "the zip container is empty")
    return Finding(True, f"{kind.label}; only its zip container ({counted(len(parts), 'part')}) was checked")


def _text(name: str, file: BinaryIO, encoding: Encoding, size: int) -> Finding:
    if all(line.isspace() for line in counted_lines(open_text(file, encoding))):
        return Finding(False, "the file is blank")
    if extension(name) in TABLES:
        finding = _table(name, file, encoding)
    elif size > _PARSED_BYTES:
        finding = Finding(True, f"text, {counted(size, 'byte')}; too large to check further")
    elif extension(name) in _PARSERS:
        finding = _parsed(open_text(file, encoding), *_PARSERS[extension(name)])
    else:
        finding = Finding(True, f"text, {counted(sum(1 for _ in open_text(file, encoding)), 'line')}")
    return Finding(True, f"{finding.note}, in {encoding}") if finding.ok and encoding != UTF8 else finding


def _table(name: str, file: BinaryIO, encoding: Encoding) -> Finding:
    table = survey(name, file, encoding, _PARSED_BYTES)
    if table is None:
        return Finding(False, "the table has only empty cells")
    if faults := table.faults():
        return Finding(False, " ".join(faults))
    return Finding(True, table.shape() + ("" if table.complete else "; the rest was not checked"))


def _parsed(text: TextIO, language: str, parse: Callable[[str], object]) -> Finding:
    try:
        parse(text.read())
    except (ValueError, RecursionError, expat.ExpatError) as error:
        return Finding(False, f"not valid {language}: {error}")
    return Finding(True, f"{language}, parsed without errors")


def _json(text: str) -> object:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is Python's own, and other programs reject it. Use null")

    return json.loads(text, parse_constant=refuse)


def _xml(text: str) -> object:
    try:
        return expat.ParserCreate(namespace_separator=" ").Parse(text, True)
    except expat.ExpatError as error:
        if expat.ErrorString(error.code) == expat.errors.XML_ERROR_NO_MEMORY:
            raise MemoryError from error
        raise


_PARSERS: dict[str, tuple[str, Callable[[str], object]]] = {
    ".json": ("JSON", _json),
    ".geojson": ("JSON", _json),
    ".toml": ("TOML", tomllib.loads),
    ".xml": ("XML", _xml),
    ".svg": ("XML", _xml),
}
