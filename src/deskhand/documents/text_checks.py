"""What is looked for in text, tables and data files before they are handed over."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NoReturn, TextIO
from xml.parsers import expat

from deskhand.core.wording import counted
from deskhand.documents import geojson
from deskhand.documents.document import Document
from deskhand.documents.encoding import UTF8, Encoding
from deskhand.documents.findings import Flaw, Inspection, unopened
from deskhand.documents.formats import TABLES, extension
from deskhand.documents.lines import counted_lines, open_text, whole_lines
from deskhand.documents.tables.survey import Oddity, survey
from deskhand.documents.wording import line_list, quote

_PARSED_BYTES = 32 << 20
_PROSE = (".txt", ".md")
_PROSE_BYTES = 4 << 20
_MISREAD: tuple[Oddity, ...] = ("broken", "trailing", "long")
_FENCE = re.compile(r"\s*(```|~~~)")
_CODE = re.compile(r"`[^`]*`|^(?: {4}|\t).*")
# Notes and logs have TODO, NaN, ${HOME} and <name> in them on purpose.
_UNMISTAKABLE = re.compile(
    r"(?i)\{\{ ?\w+ ?\}\}|lorem|\[(?:insert|your|enter|fill in) |.*(?:待填|待补|此处|请填写)"
)


def inspect_text(document: Document, encoding: Encoding) -> Inspection:
    suffix, size = extension(document.name), document.file.seek(0, os.SEEK_END)
    if all(line.isspace() for line in counted_lines(open_text(document.file, encoding))):
        return unopened("the file is blank")
    text = open_text(document.file, encoding)
    if suffix in TABLES:
        found = _table(document, encoding)
    elif size > _PARSED_BYTES:
        found = Inspection(f"text, {counted(size, 'byte')}", notes=("It is too large to check further.",))
    elif suffix in PARSED:
        found = _parsed(text, suffix)
    else:
        found = Inspection(f"text, {counted(sum(1 for _ in text), 'line')}")
        if suffix in _PROSE and size <= _PROSE_BYTES:
            flaws = tuple(_placeholders(open_text(document.file, encoding)))
            found = replace(found, checked=("placeholders",), flaws=flaws)
    return (
        replace(found, summary=f"{found.summary}, in {encoding}")
        if found.summary and encoding != UTF8
        else found
    )


def _placeholders(text: TextIO) -> Iterator[Flaw]:
    from deskhand.documents.placeholders import leftovers

    lines: dict[str, list[int]] = {}
    fence = ""
    for number, line in whole_lines(text):
        if (found := _FENCE.match(line)) and fence in ("", found[1]):
            fence = "" if fence else found[1]
        elif not fence:
            for mark in filter(_UNMISTAKABLE.match, leftovers(_CODE.sub("", line))):
                lines.setdefault(mark, []).append(number)
    for mark, numbers in lines.items():
        what = f"the placeholder {quote(mark)} is left. Fill it in or remove it."
        yield Flaw(line_list(numbers), what, True, count=len(numbers))


def _table(document: Document, encoding: Encoding) -> Inspection:
    table = survey(document.name, document.file, encoding, _PARSED_BYTES)
    if table is None:
        return unopened("the table has only empty cells")
    kinds: list[Oddity] = [kind for kind in _MISREAD if table.odd_rows[kind]]
    flaws = [
        Flaw("", fault, identity=kind, count=table.odd_rows[kind])
        for kind, fault in zip(kinds, table.faults(), strict=True)
    ]
    notes = () if table.complete else ("The rest was not checked.",)
    return Inspection(table.shape(), ("quoting", "row lengths"), tuple(flaws), notes)


def _parsed(text: TextIO, suffix: str) -> Inspection:
    language, parse = PARSED[suffix]
    try:
        value = parse(text.read())
    except (ValueError, RecursionError, expat.ExpatError) as error:
        return unopened(f"not valid {language}: {error}")
    if suffix == ".geojson" or geojson.is_features(value):
        return geojson.inspect(value)
    return Inspection(language, ("syntax",))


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


PARSED: dict[str, tuple[str, Callable[[str], object]]] = {
    ".json": ("JSON", _json),
    ".geojson": ("JSON", _json),
    ".toml": ("TOML", tomllib.loads),
    ".xml": ("XML", _xml),
    ".svg": ("XML", _xml),
}
TEXTS = (*TABLES, *PARSED, *_PROSE, ".html", ".htm", ".eml")
"""The extensions that promise text."""
