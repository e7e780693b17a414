"""A table that a computer is asked to read as items, and what it finds there."""

from dataclasses import dataclass

from deskhand.core.procedures import Kind


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    needed: bool


@dataclass(frozen=True)
class ListedRow:
    number: int
    cells: dict[str, str]
    fault: str = ""
    """Why its cells cannot be relied on."""


@dataclass(frozen=True)
class Listing:
    rows: tuple[ListedRow, ...]
