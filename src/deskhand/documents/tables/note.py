"""The note above a table's text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import BinaryIO

from deskhand.core.tokens import head
from deskhand.core.wording import counted, listed
from deskhand.documents.encoding import UTF8, Encoding
from deskhand.documents.tables.header import is_total
from deskhand.documents.tables.survey import Table, survey
from deskhand.documents.tables.values import remarks
from deskhand.documents.wording import line_list, quote

_SURVEYED_CHARACTERS = 8 << 20


def table_note(name: str, file: BinaryIO, encoding: Encoding, tokens: int) -> str:
    table = survey(name, file, encoding, _SURVEYED_CHARACTERS)
    if table is None:
        return "[No table was found at the start of this file.]\n"
    lines = [" ".join(_layout(table, encoding)), *table.faults(), *_rows(table), *_columns(table)]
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
            columns[found].append(quote(name) if table.layout.headed and name else str(index + 1))
    for found, names in columns.items():
        yield f"Column {listed(names)}: {found}."
    if table.sample_is_full:
        yield f"Values were looked at in the first {counted(len(table.sample), 'row')} only."
