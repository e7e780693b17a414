"""As much of an outline as fits: long lists folded, a stretch of it, what matches, or what has changed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from deskhand.core import tokens
from deskhand.core.errors import DeskhandError
from deskhand.core.wording import clipped, counted
from deskhand.host.browser.outline import Line, Outline, squeezed

FIRST_LOOK = 3000
_KEPT_OF_A_LIST = (40, 20, 10, 5, 3)
_MOST_CHANGES = 12
_REF = re.compile(r" \[ref=\w+\]")

Numbered = tuple[int, str]


def overview(outline: Outline, room: int, ref: str = "") -> str:
    lines = outline.lines
    start, end = _span(outline, ref)
    shown = [(n, str(lines[n])) for n in range(start, end)]
    for kept in _KEPT_OF_A_LIST:
        if sum(tokens.estimate(text) + 1 for _, text in shown) <= room:
            break
        shown = list(_folded(lines, start, end, kept))
    return _fitting(shown, room, len(lines)) or "(The page is empty.)"


def stretch(outline: Outline, room: int, offset: int) -> str:
    lines = outline.lines
    if offset > len(lines):
        raise DeskhandError(f"The snapshot has only {counted(len(lines), 'line')}.")
    return _fitting(((n, str(lines[n])) for n in range(offset - 1, len(lines))), room, len(lines))


def matching(outline: Outline, room: int, words: str, ref: str, offset: int) -> str:
    """Each line that has the words, with the rest of the item that it is in."""
    lines, sought = outline.lines, squeezed(words)
    start, end = _span(outline, ref)
    wanted: set[int] = set()
    above: list[int] = []
    for n in range(start, end):
        above = [*(each for each in above if lines[each].end > n), n]
        if n >= offset - 1 and sought in squeezed(_REF.sub("", lines[n].text)):
            item = next((each for each in above if lines[each].end - each <= 8), n)
            wanted.update(above, range(item, min(lines[item].end, item + 8)))
            wanted.update(each + 1 for each in above if lines[each].role == "table")
    found = _fitting(((n, str(lines[n])) for n in sorted(wanted)), room, len(lines))
    return found or f"Nothing on the page has “{words}”."


def changes(before: Outline, after: Outline) -> str:
    if before.lines == after.lines:
        return ""
    old, new = (
        _REF.sub("", "\n".join(line.text for line in each.lines)).split("\n") if each.lines else []
        for each in (before, after)
    )
    gone, come = Counter(old) - Counter(new), Counter(new) - Counter(old)
    if not gone and not come:
        return "" if old == new else "Changed: the order of what is on the page."
    known = {line.text for line in before.lines}
    fresh = [line.text for line, bare in zip(after.lines, new, strict=True) if bare in come]
    added = [text for text in fresh if text not in known] or fresh
    # A control whose value changed is listed once.
    refs = {ref for text in added for ref in _REF.findall(text)}
    lost = zip(before.lines, old, strict=True)
    removed = [bare for line, bare in lost if bare in gone and refs.isdisjoint(_REF.findall(line.text))]
    return "\n".join(["Changed:", *_some("+", added), *_some("−", removed)])


def _some(sign: str, texts: list[str]) -> list[str]:
    telling = [text for text in texts if _REF.sub("", text) != "generic"] or texts
    more = [f"{sign} and {len(telling) - _MOST_CHANGES:,} more"] * (len(telling) > _MOST_CHANGES)
    return [*(f"{sign} {clipped(text, 200)}" for text in telling[:_MOST_CHANGES]), *more]


def _span(outline: Outline, ref: str) -> tuple[int, int]:
    if not ref:
        return 0, len(outline.lines)
    for n, line in enumerate(outline.lines):
        if f"[ref={ref}]" in line.text:
            return n, line.end
    raise DeskhandError(f"There is no {ref} on the page now. Take a ref from the latest snapshot.")


def _siblings(lines: list[Line], start: int, end: int) -> Iterator[int]:
    while start < end:
        yield start
        start = lines[start].end


def _folded(lines: list[Line], start: int, end: int, kept: int) -> Iterator[Numbered]:
    """Of a run of like items, the first few and the last, so that what follows a long table is seen too."""
    for role, alike in groupby(_siblings(lines, start, end), lambda n: lines[n].role):
        run = list(alike)
        left_out = run[kept:-1] if len(run) > max(kept + 2, 12) else []
        for n in [*run[:kept], run[-1]] if left_out else run:
            if left_out and n == run[-1]:
                more = f"… {len(left_out):,} more of kind {role}, from offset={left_out[0] + 1}"
                yield left_out[0], str(Line(lines[n].depth, role, more))
            yield n, str(lines[n])
            yield from _folded(lines, n + 1, lines[n].end, kept)


def _fitting(lines: Iterable[Numbered], room: int, total: int) -> str:
    shown: list[str] = []
    for n, text in lines:
        if (room := room - tokens.estimate(text) - 1) < 0 and shown:
            shown.append(
                f"[Line {n + 1:,} of {total:,} is next. Use browser_read with offset={n + 1}, or find.]"
            )
            break
        shown.append(text)
    return "\n".join(shown)
