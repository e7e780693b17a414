"""Which rows are a table together, and how tables and plain lines are written."""

from collections.abc import Iterator

from deskhand.documents.printed.grid import SPANNED, Grid, cells
from deskhand.documents.printed.pieces import NUMBER, Row, Rules, joined

_LONGEST_INTERRUPTION = 8
_TALLEST_CELL = 12


def block_lines(rows: list[Row], rules: Rules) -> Iterator[str]:
    start = 0
    while start < len(rows):
        end = _table_end(rows, start, rules) if _is_divided(rows[start], rules) else start + 1
        if end - start > 1:
            yield from _table(rows[start:end], rules)
        else:
            yield " | ".join(piece.text for piece in rows[start])
        start = end


def _is_divided(row: Row, rules: Rules) -> bool:
    return len(row) > 1 or len(rules.walls(row)) > 2


def _table_end(rows: list[Row], start: int, rules: Rules) -> int:
    """In doubt a table goes on: cut off from their headings, rows would lose their empty columns."""
    end, interrupted = start + 1, False
    for number in range(start + 1, len(rows)):
        row, above = rows[number], rows[number - 1]
        if number - end > _LONGEST_INTERRUPTION:
            break
        divided = _is_divided(row, rules)
        gap = (row[0].top - above[0].bottom) / row[0].size
        if gap > 0.8 and _begins_a_grid(row, above, rules):
            break
        if divided and not interrupted and gap < 1 and number == end:
            end = number + 1
            continue
        grid = Grid([*rows[start : min(start + 3, end)], *rows[max(start + 3, end - 12) : end]])
        if not divided:
            places = grid.touched(row[0])
            interrupted |= len(places) > 1 or gap > 2.5
            if not interrupted and number == end and _ends_a_cell(row, above, places, gap, rules):
                end = number + 1
        elif interrupted and end == start + 1 and len(rows[start]) < 3:
            break
        elif grid.fits(row) or (not interrupted and (gap < 2 or number == start + 1) and number == end):
            end, interrupted = number + 1, False
        else:
            break
    return end


def _begins_a_grid(row: Row, above: Row, rules: Rules) -> bool:
    walls = rules.walls(row)
    joining = (rule for rule in rules.upright if rule.start < above[0].middle and row[0].middle < rule.end)
    return len(walls) > 1 and walls != rules.walls(above) and not any(joining)


def _ends_a_cell(row: Row, above: Row, places: range, gap: float, rules: Rules) -> bool:
    if NUMBER.fullmatch(row[0].text):
        return True
    return gap < 1 and (places.start > 0 or bool(rules.walls(row) and not rules.between(above, row)))


def _table(rows: list[Row], rules: Rules) -> Iterator[str]:
    lines = cells(rows, rules)
    bands = [[lines[0]]]
    for above, row, line in zip(rows, rows[1:], lines[1:], strict=False):
        if rules.between(above, row):
            bands.append([])
        bands[-1].append(line)
    first = 0
    for band in bands:
        ruled = len(bands) > 1 and all(len(rules.walls(row)) > 2 for row in rows[first : first + len(band)])
        wrapped = ruled and _is_one_row(band, heading=not first)
        first += len(band)
        for line in [list(map(_cell, zip(*band, strict=True)))] if wrapped else band:
            yield "|" + "".join(f" {_escaped(cell)} |" if cell else " |" for cell in line)


def _is_one_row(band: list[list[str]], *, heading: bool) -> bool:
    """Between two rules stand either cells whose text wraps, or several rows with no rule of their own."""
    with_numbers = sum(any(map(NUMBER.fullmatch, line)) for line in band)
    heights = [sum(map(bool, column)) for column in zip(*band, strict=True)]
    return len(band) <= _TALLEST_CELL and with_numbers <= 1 and (heading or 1 in heights)


def _cell(lines: tuple[str, ...]) -> str:
    return joined([line for line in lines if line != SPANNED]) or max(lines)


def _escaped(cell: str) -> str:
    return cell.replace("|", "\\|")
