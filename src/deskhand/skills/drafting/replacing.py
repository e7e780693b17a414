"""Putting a parameter wherever its value stood."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import quote, quote_plus

from deskhand.core.codec import Json
from deskhand.skills.drafting.dates import day_of
from deskhand.skills.drafting.draft import ShownValue

_NO_VALUES = ("action", "role", "columns", "program", "desktop", "credential", "hosts", "timeout", "reason")
_TEXT_IS_NO_VALUE = ("press", "keys", "menu", "scroll", "switch_tab", "wait")
_ORIGIN = r"\bhttps?://[^/\s?#]*"
_LATIN = "0-9A-Za-zÀ-ɏͰ-ӿ"


def pattern_of(text: str) -> str:
    """It never matches a part of a longer word or number. Chinese has no spaces to go by."""
    start = f"(?<![{_LATIN}])" * bool(re.match(f"[{_LATIN}]", text)) + "(?<![0-9][.,:])" * text[0].isdigit()
    end = f"(?![{_LATIN}])" * bool(re.match(f"[{_LATIN}]", text[-1])) + "(?![.,:][0-9])" * text[-1].isdigit()
    if day_of(text):
        start, end = "(?<![0-9])", "(?![0-9])"
    return start + re.escape(text) + end


def stands_in(value: str, text: str) -> bool:
    return bool(value) and value in text and bool(re.search(pattern_of(value), text))


def names(path: str, text: str) -> bool:
    """Many programs add a file's ending themselves."""
    name = posixpath.basename(path)
    return stands_in(name, text) or posixpath.basename(text) == posixpath.splitext(name)[0] != ""


def replaced(text: str, values: Sequence[ShownValue], workspace: str, key: str = "path") -> str:
    # Only a title may have a file's name without its ending. Elsewhere that word is something else.
    ending = r"(?![/\\])" if key in ("inside", "expect") else r"(?=\.\w)"
    spellings = {
        spelling: value
        for value in values
        for spelling in (
            value.text,
            *((quote(value.text, ""), quote_plus(value.text)) if key == "url" else ()),
        )
        if value.varies and spelling and spelling in text
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    patterns = [pattern_of(each) + ending * spellings[each].names_a_file for each in longest_first]
    fixed = [_ORIGIN, *[re.escape(workspace)] * bool(workspace), r"\{"]
    whole = [pattern for each, pattern in zip(longest_first, patterns, strict=True) if "/" in each]

    def put(found: re.Match[str]) -> str:
        value = spellings.get(found[0])
        return _placeholder(value) if value else found[0].replace("{", "{{")

    return re.sub("|".join([*whole, *fixed[:-1], *patterns, fixed[-1]]), put, text)


def _placeholder(value: ShownValue) -> str:
    day = day_of(value.text) if value.kind == "date" else None
    return f"{{{value.name}:{day[1]}}}" if day and day[1] else f"{{{value.name}}}"


def mapped(arguments: Json, change: Callable[[str, str], str]) -> Json:
    """With each text that may hold a value changed. `change` gets it and its key."""

    def walk(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: walk(each, name) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [walk(each, key) for each in value]
        fixed = key in _NO_VALUES or (key == "text" and arguments.get("action") in _TEXT_IS_NO_VALUE)
        return change(value, "" if fixed else key) if isinstance(value, str) else value

    return dict(walk(arguments, ""))


def texts_of(arguments: Json) -> Iterator[tuple[str, str]]:
    found: list[tuple[str, str]] = []

    def note(text: str, key: str) -> str:
        found.append((key, text))
        return text

    mapped(arguments, note)
    return ((key, text) for key, text in found if key)


def templates(steps: Sequence[Json], values: Sequence[ShownValue], workspace: str) -> Iterator[Json]:
    """A label or an address that had the word before the value was entered does not come from it."""
    met: list[ShownValue] = []

    def change(text: str, key: str) -> str:
        usable = [] if not key else met if key in ("name", "inside") else values
        if key == "url":
            query = text.partition("?")[2]
            usable = [
                v for v in values if v in met or re.search("[0-9]", v.text) or quote_plus(v.text) in query
            ]
        return replaced(text, usable, workspace, key)

    for arguments in steps:
        own = list(texts_of(arguments))
        met += [value for value in values if value not in met and any(_is_met(value, *each) for each in own)]
        yield mapped(arguments, change)


def _is_met(value: ShownValue, key: str, text: str) -> bool:
    if key == "name":
        return text == value.text or (value.names_a_file and text.startswith(f"{value.text}."))
    return key not in ("inside", "url") and stands_in(value.text, text)
