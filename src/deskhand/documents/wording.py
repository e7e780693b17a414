"""Samples of a file's lines and values, as messages show them."""

from collections.abc import Sequence

from deskhand.core.wording import listed


def line_list(numbers: Sequence[int]) -> str:
    return f"line{'' if len(numbers) == 1 else 's'} {listed(numbers)}"


def quote(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:40] + "…")
