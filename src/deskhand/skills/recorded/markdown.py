"""Sections and tables of Markdown, written so that any text is read back as it was."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from deskhand.core.errors import DeskhandError

_STRUCTURE = r"(?=\\*(?:#|```))"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_NO_ROWS = "None."


def section(text: str, title: str) -> str:
    found = [text[start:end].strip() for name, start, end in _sections(text) if name == title.lower()]
    if len(found) > 1:
        raise DeskhandError(f"It has the section `## {title}` more than once. Keep one.")
    if not found or not found[0]:
        raise DeskhandError(f"A recorded skill needs the section `## {title}`, which is missing or empty.")
    return found[0]


def with_section(text: str, title: str, content: str) -> str:
    section(text, title)
    start, end = next((start, end) for name, start, end in _sections(text) if name == title.lower())
    return f"{text[:start]}\n\n{content}\n" + (f"\n{text[end:]}" if text[end:] else "")


def _sections(text: str) -> Iterator[tuple[str, int, int]]:
    headings, fenced = [], False
    for line in re.finditer(r"^(?:```|## +(.*)$)", text, re.MULTILINE):
        if line[1] is None:
            fenced = not fenced
        elif not fenced:
            headings.append(line)
    ends = [*(each.start() for each in headings[1:]), len(text)]
    return ((each[1].strip().lower(), each.end(), end) for each, end in zip(headings, ends, strict=False))


def escaped(prose: str) -> str:
    return re.sub(f"(?m)^{_STRUCTURE}", r"\\", re.sub(r"\r\n?", "\n", prose).strip())


def unescaped(prose: str) -> str:
    return re.sub(rf"(?m)^\\{_STRUCTURE}", "", prose)


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    if not (body := [[each.replace("|", r"\|") for each in row] for row in rows]):
        return _NO_ROWS
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *body))


def rows(text: str, title: str, columns: Sequence[str]) -> list[list[str]]:
    if (content := section(text, title)).lower().rstrip(".") == _NO_ROWS.lower().rstrip("."):
        return []
    lines = [_cells(line) for line in content.split("\n") if "|" in line]
    if not lines or [each.lower() for each in lines[0]] != [each.lower() for each in columns]:
        raise DeskhandError(f"Its `## {title}` needs a table with the columns {', '.join(columns)}.")
    body = [row for row in lines[1:] if not all(re.fullmatch(":?-+:?", each) for each in row)]
    for row in body:
        if len(row) != len(columns):
            raise DeskhandError(
                f"In its `## {title}`, the row {row[0][:40]!r} does not have {len(columns)} cells. "
                r"Write a bar inside a cell as \|."
            )
    return body


def _cells(line: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [each.strip().replace(r"\|", "|") for each in re.split(r"(?<!\\)\|", inner)]


def cell(value: str, *, among_others: bool = False) -> str:
    """In JSON's quotes, where it could not be read back without them."""
    plain = value == value.strip() != "" and value.isprintable() and not value.startswith('"')
    if plain and not (among_others and re.search('[,，"]', value)):
        return value
    return json.dumps(value, ensure_ascii=False)


def value_of(written: str) -> str:
    try:
        return str(json.loads(written)) if re.fullmatch(_QUOTED, written) else written
    except ValueError:
        raise DeskhandError(f"It has {written[:60]} in a table. In quotes, double each backslash.") from None


def values_of(written: str) -> tuple[str, ...]:
    return tuple(value_of(each.strip()) for each in re.findall(rf"{_QUOTED}|[^,，\s][^,，]*", written))
