"""Which items of one version are which of the other, in about linear time."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from deskhand.documents.overlap import Hurried, common_ends

Pair = tuple[int, int]
Aligned = tuple[int | None, int | None]
"""A position in each version, or in only one."""

_SECONDS = 3.0
_LONGEST_SEARCHED = 20_000


def equal_pairs(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[Pair]:
    """Items that occur once on each side are the anchors, and difflib only searches between them."""
    deadline, theirs = time.monotonic() + _SECONDS, unique(enumerate(b))
    pairs = ascending([(i, theirs[item]) for item, i in unique(enumerate(a)).items() if item in theirs])
    for old, new in list(gaps(pairs, range(len(a)), range(len(b)))):
        found = _searched(a[old.start : old.stop], b[new.start : new.stop], deadline)
        pairs += [(old[i], new[j]) for i, j in found]
    return sorted(pairs)


def unique(found: Iterable[tuple[int, Hashable]]) -> dict[Hashable, int]:
    """Each item that occurs once, with where."""
    places = list(found)
    counts = Counter(item for _, item in places)
    return {item: place for place, item in places if counts[item] == 1}


def ascending(pairs: Sequence[Pair]) -> list[Pair]:
    """The most of these pairs, which ascend on the left, that also ascend on the right."""
    ends: list[int] = []
    previous: list[int | None] = []
    for n, (_, right) in enumerate(pairs):
        length = bisect_left(ends, right, key=lambda end: pairs[end][1])
        previous.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [n]
    chain, at = [], ends[-1] if ends else None
    while at is not None:
        chain.append(pairs[at])
        at = previous[at]
    return chain[::-1]


def gaps(pairs: Iterable[Pair], old: range, new: range) -> Iterator[tuple[range, range]]:
    """The stretches that the pairs leave out on both sides."""
    left, right = old.start, new.start
    for i, j in (*pairs, (old.stop, new.stop)):
        if left < i and right < j:
            yield range(left, i), range(right, j)
        left, right = i + 1, j + 1


def merged(pairs: Iterable[Pair], old: int, new: int) -> Iterator[Aligned]:
    """All of that many items in order, with what was removed before what took its place."""
    left = right = 0
    for i, j in (*pairs, (old, new)):
        yield from ((each, None) for each in range(left, i))
        yield from ((None, each) for each in range(right, j))
        if i < old:
            yield i, j
        left, right = i + 1, j + 1


def _searched(a: Sequence[Hashable], b: Sequence[Hashable], deadline: float) -> Iterator[Pair]:
    start, end = common_ends(a, b)
    yield from ((n, n) for n in range(start))
    yield from ((len(a) - n, len(b) - n) for n in range(1, end + 1))
    old, new = (each[start : len(each) - end][:_LONGEST_SEARCHED] for each in (a, b))
    for i, j, size in Hurried(old, new, deadline).get_matching_blocks():
        yield from ((start + i + n, start + j + n) for n in range(size))
