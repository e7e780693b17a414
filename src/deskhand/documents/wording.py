"""Counts and lists as they are written in messages."""

from collections.abc import Sequence

_LISTED = 8


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Sequence[object], most: int = _LISTED) -> str:
    return ", ".join(map(str, items[:most])) + (", …" if len(items) > most else "")


def line_list(numbers: Sequence[int]) -> str:
    return f"line{'' if len(numbers) == 1 else 's'} {some(numbers)}"


def quote(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:40] + "…")
