"""Lines that match a pattern."""

import time
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import regex

from deskhand.core.errors import DeskhandError
from deskhand.documents.content import text_encoding
from deskhand.documents.lines import WIDTH, open_text, whole_lines

_SECONDS = 2.0
_SECONDS_A_LINE = 1e-4
_SECONDS_A_CHARACTER = 1e-6
_CLIP = 240


def matching_lines(
    file: BinaryIO, pattern: regex.Pattern[str], encodings: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """Each matching line's number, as `read` counts, and its text round the match. Nothing for binary."""
    encoding = text_encoding(file, encodings)
    if not encoding:
        return
    # One allowance for the file, since a pattern can be slow on every line and too slow on none.
    # It grows with what was read, so a large file alone never uses it up.
    seconds = _SECONDS
    for number, line in whole_lines(open_text(file, encoding)):
        seconds += _SECONDS_A_LINE + len(line) * _SECONDS_A_CHARACTER
        began = time.monotonic()
        found = _matches(pattern, line.rstrip("\r\n"), began + seconds)
        seconds = min(seconds - (time.monotonic() - began), _SECONDS)
        for match in found:
            yield number + match.start() // WIDTH, _clip(match)


def _matches(pattern: regex.Pattern[str], line: str, deadline: float) -> list[regex.Match[str]]:
    """The first match in each part of the line that has a number of its own."""
    found = []
    start = 0
    try:
        while match := pattern.search(line, start, timeout=max(deadline - time.monotonic(), 0)):
            found.append(match)
            start = max((match.start() // WIDTH + 1) * WIDTH, match.end())
            if start >= len(line):
                break
    except TimeoutError:
        raise DeskhandError(
            f"The pattern {pattern.pattern!r} takes too long to match. "
            "Make it simpler: avoid a repeat inside a repeat, and a leading `.*`."
        ) from None
    return found


def _clip(match: regex.Match[str]) -> str:
    line = match.string
    start = max(min(match.start() - _CLIP // 3, len(line) - _CLIP), 0)
    end = start + _CLIP
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")
