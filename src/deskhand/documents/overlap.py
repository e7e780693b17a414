"""What two versions share at their ends."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq


def common_start(a: Iterable[str], b: Iterable[str]) -> int:
    return sum(takewhile(bool, map(eq, a, b)))


def common_ends(a: Sequence[str], b: Sequence[str]) -> tuple[int, int]:
    """How many items are the same at the start, and how many of the rest at the end."""
    start = common_start(a, b)
    return start, common_start(reversed(a[start:]), reversed(b[start:]))
