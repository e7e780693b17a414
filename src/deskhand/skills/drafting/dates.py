"""Dates as people type them into fields and file names."""

import re
from contextlib import suppress
from datetime import date

DATE = re.compile(
    r"(?<![0-9])(?:(?P<y>20[0-9]{2})(?:[-_./年](?P<m>[0-9]{1,2})[-_./月](?P<d>[0-9]{1,2})日?"
    r"|(?P<m2>[01][0-9])(?P<d2>[0-3][0-9]))|(?P<d3>[0-9]{1,2})\.(?P<m3>[0-9]{1,2})\.(?P<y3>20[0-9]{2}))(?![0-9])"
)
_ISO = "%Y-%m-%d"


def day_of(text: str) -> tuple[date, str] | None:
    """The day, and its format unless that is ISO's. With slashes and the year last, nobody can tell."""
    if not (found := DATE.fullmatch(text)):
        return None
    groups = sorted((found.span(key), key[0], value) for key, value in found.groupdict().items() if value)
    padded = all(len(value) > 1 for _, _, value in groups) and "年" not in text
    padded |= any(value.startswith("0") for _, _, value in groups)
    form = text
    for (start, end), part, _ in reversed(groups):
        form = form[:start] + ("%Y" if part == "y" else f"%{'' if padded else '-'}{part}") + form[end:]
    numbers = {part: int(value) for _, part, value in groups}
    with suppress(ValueError):
        return date(numbers["y"], numbers["m"], numbers["d"]), "" if form == _ISO else form
    return None


def dates_in(text: str) -> list[str]:
    return [found[0] for found in DATE.finditer(text) if day_of(found[0])]
