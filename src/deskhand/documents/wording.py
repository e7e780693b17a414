"""Samples of a file's lines and values, as messages show them."""

from collections.abc import Sequence

_LISTED = 8


def some(items: Sequence[object], most: int = _LISTED) -> str:
    return ", ".join(map(str, items[:most])) + (", …" if len(items) > most else "")


def line_list(numbers: Sequence[int]) -> str:
    return f"line{'' if len(numbers) == 1 else 's'} {some(numbers)}"


def quote(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:40] + "…")
