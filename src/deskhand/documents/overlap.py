"""What two versions share."""

import time
from collections.abc import Hashable, Iterable, Sequence
from difflib import Match, SequenceMatcher
from itertools import takewhile
from operator import eq


class Hurried(SequenceMatcher[Hashable]):
    """difflib can take cubic time. Giving up on matches makes a diff longer, never wrong."""

    def __init__(self, a: Sequence[Hashable], b: Sequence[Hashable], deadline: float) -> None:
        super().__init__(None, a, b)
        self._deadline = deadline

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        if time.monotonic() > self._deadline:
            return Match(alo, blo, 0)
        return super().find_longest_match(alo, ahi, blo, bhi)


def common_start(a: Iterable[Hashable], b: Iterable[Hashable]) -> int:
    return sum(takewhile(bool, map(eq, a, b)))


def common_ends(a: Sequence[Hashable], b: Sequence[Hashable]) -> tuple[int, int]:
    """How many items are the same at the start, and how many of the rest at the end."""
    start = common_start(a, b)
    return start, common_start(reversed(a[start:]), reversed(b[start:]))
