"""Finding files by name and by content."""

import fnmatch
import os
import time
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import regex

from deskhand.core.effects import Read
from deskhand.core.errors import DeskhandError
from deskhand.core.orders import Report, Search
from deskhand.core.wording import counted, listed
from deskhand.documents.search import matching_lines
from deskhand.host.names import files_under, missing
from deskhand.host.opening import opened
from deskhand.host.permit import Permit
from deskhand.host.site import is_placeholder

_MOST = 200
_SECONDS = 30
_LONGEST_PATTERN = 2000


class Searcher:
    def __init__(self, permit: Permit, action: Search) -> None:
        if len(action.pattern) > _LONGEST_PATTERN:
            raise DeskhandError(f"A pattern has at most {_LONGEST_PATTERN} characters.")
        self._permit, self._site = permit, permit.site
        self._place = permit.require(Read, action.path)
        self._glob = action.pattern.lower().removeprefix("**/")
        self._pattern = _compiled(action.pattern)
        self._unread: list[str] = []

    def run(self) -> Report:
        if not os.path.exists(self._place.path):
            raise missing(self._site, self._place.path)
        paths = files_under(self._site, self._place.path) if self._place.folder else [self._place.path]
        lines: list[str] = []
        end, count, stop_at = "That is all.", 0, time.monotonic() + _SECONDS
        for path in paths:
            count += 1
            lines += [line for _, line in zip(range(_MOST + 1), self._matches(path), strict=False)]
            if len(lines) > _MOST or time.monotonic() > stop_at:
                end = "The search stopped here. Narrow the pattern or the path to see the rest."
                break
        found = f"{min(len(lines), _MOST)} found in the names and text of {counted(count, 'file')}."
        unread = f" Not opened: {listed(self._unread)}." if self._unread else ""
        return Report("\n".join([*lines[:_MOST], f"[{found} {end}{unread}]"]))

    def _matches(self, path: str) -> Iterator[str]:
        shown, name = self._site.shown(path), os.path.basename(path)
        by_glob = any(fnmatch.fnmatchcase(each.lower(), self._glob) for each in (name, shown))
        try:
            if by_glob or self._pattern.search(name, timeout=1):
                yield shown
            if os.path.islink(path):
                return
            if not self._may_open(path):
                self._unread.append(shown)
                return
            with opened(path) as file:
                for number, line in matching_lines(file, self._pattern, self._site.settings.encodings):
                    yield f"{shown}:{number}: {line}"
        except TimeoutError:
            raise DeskhandError("The pattern takes too long to match. Make it simpler.") from None
        except OSError:
            self._unread.append(shown)

    def _may_open(self, path: str) -> bool:
        status = os.stat(path)
        inside = self._place.zone == "workspace" and self._place.folder
        linked_outside = inside and status.st_nlink > 1 and self._links[status.st_ino] < status.st_nlink
        forbidden = self._permit.restriction(Read, path) or path.startswith("/proc/")
        return not (linked_outside or forbidden or is_placeholder(status))

    @cached_property
    def _links(self) -> Counter[int]:
        return self._site.link_counts()


def _compiled(pattern: str) -> regex.Pattern[str]:
    """The text as typed, or as a regular expression where it is one: `a(1).txt` should find itself."""
    literal = regex.escape(pattern)
    try:
        return regex.compile(f"(?:{pattern})|{literal}", regex.IGNORECASE)
    except (regex.error, RecursionError, OverflowError):
        return regex.compile(literal, regex.IGNORECASE)
