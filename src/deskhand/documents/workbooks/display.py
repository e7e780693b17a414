"""A cell's value in words."""

import json
import re
from datetime import date, datetime, time, timedelta

from deskhand.documents.tables.values import is_value
from deskhand.documents.workbooks.book import Cell, Error
from deskhand.documents.workbooks.number_formats import spelled

NOT_CALCULATED = "(not calculated)"
_MISLEADING = re.compile(
    r'^["=#\s[]|\s$| \[|[|\x00-\x1f\x85\u2028\u2029]|^(?:true|false|\d+:[\d:.]+|\(not calculated\))$', re.I
)
_LONGEST_VALUE = 60


def text_of(cell: Cell) -> str:
    match cell.value:
        case str(text) | Error(text):
            return text
        case None:
            return NOT_CALCULATED
        case bool(truth):
            return "TRUE" if truth else "FALSE"
        case int(number) | float(number):
            return spelled(number, cell.style.code)
        case datetime() as moment:
            return f"{moment.date()} {_clock(moment.time())}"
        case date() as day:
            return str(day)
        case time() as moment:
            return _clock(moment)
        case timedelta() as span:
            return _duration(span)


def displayed(cell: Cell) -> str:
    """A number as its format rounds and groups it."""
    if isinstance(cell.value, int | float) and not isinstance(cell.value, bool):
        return spelled(cell.value, cell.style.code, as_displayed=True, grouped=True)
    return text_of(cell)


def in_grid(cell: Cell, longest: int) -> str:
    """Text that could pass for something else, or break the grid, is written as a JSON string."""
    text = cell.value
    if not isinstance(text, str):
        return text_of(cell).replace("|", "¦")
    start = text[:longest]
    if not start or _MISLEADING.search(start) or (len(text) < _LONGEST_VALUE and is_value(text)):
        start = json.dumps(start, ensure_ascii=False)
    return start + (f"…(+{len(text) - longest:,} characters)" if len(text) > longest else "")


def _clock(moment: time) -> str:
    return moment.isoformat("milliseconds" if moment.microsecond else "seconds")


def _duration(span: timedelta) -> str:
    hours, rest = divmod(abs(span), timedelta(hours=1))
    clock = _clock(time(0, *divmod(rest.seconds, 60), rest.microseconds))
    return f"{'-' if span < timedelta() else ''}{hours}{clock[2:]}"
