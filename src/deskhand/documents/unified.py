"""Unified diffs that stay short and quick, whatever the texts."""

import io
import time
from collections.abc import Iterator, Sequence

from deskhand.documents.overlap import Hurried, common_ends, common_start

_CONTEXT = 3
_SECONDS = 0.5
_COMPARED_LINES = 20_000
_SHOWN_LINES = 200
_SHOWN_CHARACTERS = 12_000
_CLIP = 400

Change = tuple[str, int, int, int, int]


def unified(before: str, after: str) -> str:
    """The hunks, without file names."""
    a, b = (io.StringIO(text, newline="").readlines() for text in (before, after))
    head, tail = (max(same - _CONTEXT, 0) for same in common_ends(a, b))
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    matcher = Hurried(a[:_COMPARED_LINES], b[:_COMPARED_LINES], time.monotonic() + _SECONDS)
    groups = list(matcher.get_grouped_opcodes(_CONTEXT))
    partial = max(len(a), len(b)) > _COMPARED_LINES
    if partial and len(groups) > 1:
        # The last hunk may only be where the two were cut off.
        groups.pop()
    shown, cut = _fit(line for group in groups for line in _hunk(group, a, b, head))
    if cut or partial:
        shown.append(f"[The diff is cut here. The changes reach to line {head + len(b)} at most.]")
    return "\n".join(shown)


def _fit(lines: Iterator[str]) -> tuple[list[str], bool]:
    shown: list[str] = []
    room = _SHOWN_CHARACTERS
    for line in lines:
        room -= len(line) + 1
        if room < 0 or len(shown) == _SHOWN_LINES:
            return shown, True
        shown.append(line)
    return shown, False


def _hunk(group: Sequence[Change], a: list[str], b: list[str], skipped: int) -> Iterator[str]:
    (_, a_from, _, b_from, _), (_, _, a_to, _, b_to) = group[0], group[-1]
    yield f"@@ -{_range(skipped + a_from, a_to - a_from)} +{_range(skipped + b_from, b_to - b_from)} @@"
    for tag, a_start, a_end, b_start, b_end in group:
        old, new = a[a_start:a_end], b[b_start:b_end]
        if tag == "equal":
            yield from _marked(" ", old, [])
        else:
            yield from _marked("-", old, new)
            yield from _marked("+", new, old)


def _range(start: int, length: int) -> str:
    return str(start + 1) if length == 1 else f"{start + bool(length)},{length}"


def _marked(mark: str, lines: list[str], counterparts: list[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        yield mark + _clip(line.rstrip("\r\n"), counterparts[index] if index < len(counterparts) else "")
        if line[-1] not in "\r\n":
            yield "\\ No newline at end of file"


def _clip(line: str, counterpart: str) -> str:
    """A long line is shown from just before where it first differs."""
    if len(line) <= _CLIP:
        return line
    start = max(common_start(line, counterpart) - _CLIP // 4, 0)
    rest = len(line) - start - _CLIP
    before = f"[{start:,} characters cut]" if start else ""
    return before + line[start : start + _CLIP] + (f"[{rest:,} characters cut]" if rest > 0 else "")
