"""A table's cells in their columns, whatever they span."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from deskhand.documents.web.tree import Element

LEFT, ABOVE = "←", "↑"


@dataclass
class Cell:
    across: int
    down: int
    lines: list[str] = field(default_factory=list)
    holds_table: bool = False

    @classmethod
    def of(cls, element: Element) -> "Cell":
        """Within the standard's bounds. A rowspan of 0 reaches the end."""
        return cls(_span(element, "colspan", 1000) or 1, _span(element, "rowspan", 65534) or 65534)


@dataclass
class Grid:
    layout: bool
    """It only arranges the page, and says so."""
    rows: list[list[Cell]] = field(default_factory=list)
    group_ends: set[int] = field(default_factory=set)
    """The rows before which spans stop."""

    @property
    def tabular(self) -> bool:
        return not self.layout and any(len(row) > 1 for row in self.rows)

    def spanned(self) -> int:
        """How many places its cells cover besides their own."""
        return sum(
            cell.across * min(cell.down, len(self.rows) - index) - 1
            for index, row in enumerate(self.rows)
            for cell in row
        )

    def lines(self) -> Iterator[str]:
        tabular = self.tabular
        covered: dict[int, int] = {}
        for index, row in enumerate(self.rows):
            if index in self.group_ends:
                covered.clear()
            texts = _placed(row, covered) if tabular else []
            if not tabular or any(cell.holds_table for cell in row):
                yield from (line for cell in row for line in cell.lines)
            elif any(cell.lines for cell in row):
                yield f"| {' | '.join(texts)} |"


def _placed(row: list[Cell], covered: dict[int, int]) -> list[str]:
    """`covered` has, for each column, how many more rows a cell from above takes."""
    texts = dict.fromkeys(covered, ABOVE)
    for column in list(covered):
        covered[column] -= 1
        if not covered[column]:
            del covered[column]
    column = 0
    for cell in row:
        while column in texts:
            column += 1
        for step in range(cell.across):
            texts[column + step] = LEFT if step else " ¶ ".join(filter(None, cell.lines)).replace("|", "\\|")
            if cell.down > 1:
                covered[column + step] = cell.down - 1
    return [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]


def _span(element: Element, name: str, most: int) -> int:
    value = element.get(name, "").strip()[:9]
    return min(int(value), most) if value.isdecimal() else 1
