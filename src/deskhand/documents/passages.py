"""Find the one place that an edit means, or say what is there instead."""

import io
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, islice

from deskhand.core.errors import DeskhandError
from deskhand.documents.endings import flatten, unflattened
from deskhand.documents.lines import counted_lines
from deskhand.documents.wording import line_list

_MOST_PLACES = 1000
_NAMED_PLACES = 8
_FRAGMENT = 4
_MOST_FRAGMENTS = 60
_QUOTED = 2000


def locate(name: str, text: str, old: str) -> int:
    """Where `old` is in `text`, both flattened."""
    places = _places(flatten(text), old)
    if len(places) == 1:
        return places[0]
    lines = list(counted_lines(io.StringIO(text, newline="")))
    if not places:
        raise DeskhandError(f"`old` does not occur in {name}, so nothing was changed. {_hint(lines, old)}")
    ends = list(accumulate(map(len, lines)))
    numbers = list(
        dict.fromkeys(bisect_right(ends, unflattened(text, at)) + 1 for at in places[:_NAMED_PLACES])
    )
    times = f"{len(places)}{' or more' if len(places) == _MOST_PLACES else ''}"
    where = ("first at " if len(places) > _NAMED_PLACES else "") + line_list(numbers)
    raise DeskhandError(
        f"`old` occurs {times} times in {name} ({where}). Include more of the text around it."
    )


def _places(text: str, part: str) -> list[int]:
    """Overlapping ones too: `aa` in `aaa` could mean either."""

    def every() -> Iterator[int]:
        at = -1
        while (at := text.find(part, at + 1)) >= 0:
            yield at

    return list(islice(every(), _MOST_PLACES))


def _hint(lines: list[str], old: str) -> str:
    squeezed = [_squeeze(line) for line in lines]
    text, wanted = "".join(squeezed), _squeeze(old)
    start = _nearest(text, wanted) if wanted else None
    if start is None:
        return "Nothing there is close to it. Read the file again and copy the text exactly."
    ends = list(accumulate(map(len, squeezed)))
    first, last = bisect_right(ends, start), bisect_right(ends, start + len(wanted) - 1)
    how = "differs only in whitespace" if text.startswith(wanted, start) else "is the nearest"
    passage = flatten("".join(lines[first : last + 1])).rstrip("\n")
    cut = "\n[The passage goes on.]" if len(passage) > _QUOTED else ""
    return f"This passage from line {first + 1} {how}. Copy from it exactly:\n{passage[:_QUOTED]}{cut}"


def _squeeze(text: str) -> str:
    return "".join(text.split())


def _nearest(text: str, wanted: str) -> int | None:
    """Fragments of `wanted` vote for where it would start, rare ones with more weight.

    This takes linear time, which difflib does not.
    """
    if (exact := text.find(wanted)) >= 0:
        return exact
    size = min(_FRAGMENT, max(len(wanted) // 3, 2))
    offsets = range(0, len(wanted) - size + 1, len(wanted) // _MOST_FRAGMENTS + 1)
    votes: defaultdict[int, list[float]] = defaultdict(list)
    for offset in offsets:
        places = _places(text, wanted[offset : offset + size])
        for at in places:
            votes[max(at - offset, 0)].append(1 / len(places))
    likely = [start for start, weights in votes.items() if len(weights) * 5 >= len(offsets)]
    return max(likely, key=lambda start: sum(votes[start]), default=None)
