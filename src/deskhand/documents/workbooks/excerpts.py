"""As much of one sheet as fits in a number of tokens."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from deskhand.core.tokens import estimate, head
from deskhand.documents.workbooks.areas import Area
from deskhand.documents.workbooks.grid import Grid
from deskhand.documents.workbooks.outline import Outline

_SAMPLE = 10


@dataclass(frozen=True)
class Excerpt:
    lines: list[str]
    grid: Grid
    shown: list[int]
    """The rows, as far as none is left out."""
    following: int | None

    @property
    def whole(self) -> bool:
        return self.following is None and not self.grid.further


def page_of(outline: Outline, area: Area, first: int, limit: int | None, tokens: int) -> Excerpt:
    """The header is repeated on every page."""
    grid = Grid(outline.sheet, area, tokens // 4)
    above = _bracketed([_summary(outline), *outline.warnings()], tokens // 4)
    if grid.columns:
        above.append(grid.letters())
    if (header := outline.header) and header.line < max(first, area.top):
        names = Grid(outline.sheet, area._replace(top=header.line, bottom=header.line), tokens // 4)
        above += (line for _, line in names.lines(names.rows(1)))
    return _filled(above, grid, first, limit, tokens)


def opening_of(outline: Outline, tokens: int, *, sample: bool) -> Excerpt:
    """The whole sheet if it fits. Otherwise its columns' types, and a sample or a full page of its rows."""
    # No cell takes less than half a token, so a large sheet need not be tried.
    if outline.sheet.census.total() < 2 * tokens and (whole := page_of(outline, Area(), 1, None, tokens)).whole:
        return whole
    grid = Grid(outline.sheet, Area(), tokens // 4)
    types = f"Columns: {'; '.join(outline.types())}."
    about = _bracketed([" ".join([_summary(outline), *outline.extras()]), *outline.warnings(), types], tokens // 2)
    above = [*about, grid.letters()]
    if not sample:
        return _filled(above, grid, 1, None, tokens)
    titles = sum(1 for number in outline.sheet.census.rows[:100] if number < outline.top)
    found = _filled(above, grid, 1, titles + _SAMPLE, tokens)
    if found.following is not None:
        rows = grid.rows(max(found.following, outline.end[0].number if outline.end else 0))
        last = list(grid.lines(islice(rows, len(outline.end))))
        lines = ["…"] * (bool(last) and last[0][0] > found.following) + [line for _, line in last]
        if cost([*found.lines, *lines]) <= tokens:
            found.lines.extend(lines)
    return found


def cost(lines: Iterable[str]) -> int:
    return sum(estimate(line + "\n") for line in lines)


def _summary(outline: Outline) -> str:
    return " ".join([outline.title(), *outline.facts()])


def _bracketed(lines: list[str], tokens: int) -> list[str]:
    text = "\n".join(lines)
    start = head(text, tokens - 8)
    return [f"[{start}{'… (this note is cut)' * (start != text)}]"]


def _filled(above: list[str], grid: Grid, first: int, limit: int | None, tokens: int) -> Excerpt:
    """With at least one row, so that paging always advances."""
    lines, tokens = list(above), tokens - cost(above)
    shown: list[int] = []
    rows: Iterator[tuple[int, str]] = grid.lines(grid.rows(first))
    for number, line in rows:
        tokens -= cost([line])
        if shown and (tokens < 0 or len(shown) == limit):
            return Excerpt(lines, grid, shown, number)
        lines.append(line)
        shown.append(number)
    return Excerpt(lines, grid, shown, None)
