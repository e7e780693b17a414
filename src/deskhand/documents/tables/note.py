"""The note above a table's text."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from deskhand.core.tokens import head
from deskhand.core.wording import counted, listed
from deskhand.documents.encoding import UTF8, Encoding
from deskhand.documents.lines import LONGEST, open_text
from deskhand.documents.tables.header import is_total
from deskhand.documents.tables.kinds import described
from deskhand.documents.tables.survey import Table, survey
from deskhand.documents.tables.values import kind_of, remarks
from deskhand.documents.wording import line_list, quote

_SURVEYED_CHARACTERS = 8 << 20
_COUNTED_BYTES = 256 << 20
_LARGE_ROWS = 50


def table_note(name: str, file: BinaryIO, encoding: Encoding, tokens: int) -> str:
    table = survey(name, file, encoding, _SURVEYED_CHARACTERS)
    if table is None:
        return "[No table was found at the start of this file.]\n"
    lines = [
        " ".join(_layout(table, encoding)),
        *table.faults(),
        *_rows(table),
        *_columns(table),
        *_overview(table),
    ]
    if not table.complete and file.seek(0, os.SEEK_END) <= _COUNTED_BYTES:
        lines.insert(1, f"The whole file has {counted(_line_count(file, encoding), 'line')}.")
    note = "\n".join(lines)
    if "AMBIGUOUS" in note:
        note += "\nWhere something is ambiguous, ask the user or say what you assumed."
    if (start := head(note, tokens)) != note:
        note = f"{start}… (this note is cut)"
    return f"[{note}]\n"


def _layout(table: Table, encoding: Encoding) -> Iterator[str]:
    layout, first = table.layout, table.layout.first
    yield f"{table.shape()}. Separator {layout.separator!r}, encoding {encoding}."
    if encoding != UTF8 and encoding.bom:
        yield "It starts with a BOM."
    if layout.rivals:
        yield f"AMBIGUOUS, the separator could also be {layout.rivals[0]!r}."
    if layout.spaced:
        yield "A space precedes quoted values (skipinitialspace)."
    if layout.headed:
        yield f"Header on line {first.line}: {listed([quote(cell) for cell in first.cells], 12)}."
    else:
        yield f"Line {first.line} looks like data, so there may be no header."
    if first.line > 1:
        yield f"Skip the {counted(first.line - 1, 'line')} above it."
    if layout.headed and (twice := [name for name, n in Counter(first.cells).items() if name and n > 1]):
        yield f"Names used more than once: {listed([quote(name) for name in twice])}."


def _rows(table: Table) -> Iterator[str]:
    if lines := table.where("short"):
        yield f"Fewer than {table.width} cells at {lines}."
    if lines := table.where("empty"):
        yield f"Empty rows, not counted, at {lines}."
    if lines := table.where("header"):
        yield f"The header is repeated at {lines}."
    rows = [*table.sample, table.last] if table.last else []
    if totals := sorted({row.line for row in rows if is_total(row)}):
        yield f"Possibly totals and not data at {line_list(totals)}."


def _columns(table: Table) -> Iterator[str]:
    columns: defaultdict[str, list[str]] = defaultdict(list)
    for index, name in enumerate(table.layout.first.cells):
        if found := "; ".join(remarks(name, [row.cells[index] for row in table.sample])):
            columns[found].append(_label(table, index))
    for found, names in columns.items():
        yield f"Column {listed(names)}: {found}."
    if table.sample_is_full:
        yield f"Values were looked at in the first {counted(len(table.sample), 'row')} only."


def _overview(table: Table) -> Iterator[str]:
    """What a small table shows by itself."""
    if table.rows <= _LARGE_ROWS:
        return
    if table.complete and table.last:
        cells = listed([quote(cell) for cell in table.last.cells], 12)
        yield f"Last row, on line {table.last.line}: {cells}."
    yield f"Columns: {'; '.join(f'{_label(table, n)}: {_kinds(table, n)}' for n in range(table.width))}."


def _kinds(table: Table, index: int) -> str:
    filled = [(kind_of(cell), row.line) for row in table.sample if (cell := row.cells[index].strip())]
    places = {kind: f"line {line}" for kind, line in reversed(filled)}
    return described(Counter(kind for kind, _ in filled), len(table.sample), places)


def _label(table: Table, index: int) -> str:
    name = table.layout.first.cells[index]
    return quote(name) if table.layout.headed and name else str(index + 1)


def _line_count(file: BinaryIO, encoding: Encoding) -> int:
    feeds, returns, last = 0, 0, ""
    for last in iter(partial(open_text(file, encoding).read, LONGEST), ""):
        feeds, returns = feeds + last.count("\n"), returns + last.count("\r")
    return (feeds or returns) + (not last.endswith(("\n", "\r")))
