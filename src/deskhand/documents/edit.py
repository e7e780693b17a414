"""Change a text file's bytes, and nothing in them but what was asked."""

import io
import re
from collections.abc import Sequence

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted
from deskhand.documents.content import label, text_encoding
from deskhand.documents.encoding import UTF8, Encoding
from deskhand.documents.endings import ENDING, flatten, prevailing, unflattened
from deskhand.documents.formats import by_content, by_name
from deskhand.documents.overlap import common_ends
from deskhand.documents.passages import locate
from deskhand.documents.unified import unified

LARGEST = 32 << 20
"""The most bytes that are edited or compared, as both hold the whole text in memory."""


def replace(name: str, data: bytes, old: str, new: str, encodings: Sequence[str]) -> bytes:
    """`data` with the one occurrence of `old` changed to `new`."""
    old, new = flatten(old), flatten(new)
    if not old:
        raise DeskhandError("`old` is empty. Give the text to replace, or use write_file for the whole file.")
    if old == new:
        raise DeskhandError(f"`old` and `new` are the same, line endings aside, so {name} was not changed.")
    encoding, text = _editable(name, data, encodings)
    at = locate(name, text, old)
    # What `new` only repeats is context, and keeps its bytes.
    head, tail = common_ends(old, new)
    start, end = unflattened(text, at + head), unflattened(text, at + len(old) - tail)
    inserted = _with_endings(new[head : len(new) - tail], text, start, end)
    return _splice(name, data, encoding, text, slice(start, end), inserted)


def rewrite(name: str, data: bytes | None, content: str, encodings: Sequence[str]) -> bytes:
    """`content` as the bytes of a file that holds `data` now, or is new."""
    if promised := by_name(name):
        raise DeskhandError(
            f"{name} was not written: its name promises {promised.label}, and text under that name would "
            "not open. Make it with a script through run_command, or use a name such as .txt, .md or .csv."
        )
    encoding = text_encoding(io.BytesIO(data), encodings) if data else None
    if not data or not encoding:
        return _encode(name, content, UTF8)
    if ending := prevailing(encoding.decode(data[:LARGEST], "replace")):
        content = re.sub(r"\r?\n", ending, content)
    return encoding.bom + _encode(name, content.removeprefix("\ufeff") if encoding.bom else content, encoding)


def diff(name: str, before: bytes | None, after: bytes, encodings: Sequence[str]) -> str:
    """A unified diff of bounded size, or a sentence in brackets where there can be none."""
    if before == after:
        return f"[{name} is unchanged.]"
    old, new = _comparable(before or b"", encodings), _comparable(after, encodings)
    if old is None or new is None:
        was = "nothing" if before is None else _summary(name, before, encodings)
        return f"[{name} changes from {was} to {_summary(name, after, encodings)}. No lines are compared.]"
    if old != new:
        return f"--- {'/dev/null' if before is None else name}\n+++ {name}\n{unified(old, new)}"
    return f"[{name} is new and empty.]" if before is None else f"[Only the encoding of {name} changes.]"


def _editable(name: str, data: bytes, encodings: Sequence[str]) -> tuple[Encoding, str]:
    advice = "so it was not changed. Change it with a script through run_command."
    if len(data) > LARGEST:
        raise DeskhandError(f"{name} is larger than {LARGEST >> 20} MiB, {advice}")
    encoding = text_encoding(io.BytesIO(data), encodings)
    if not encoding:
        raise DeskhandError(f"{name} is {label(by_content(name, io.BytesIO(data)))} and not text, {advice}")
    try:
        return encoding, encoding.decode(data)
    except UnicodeError:
        raise DeskhandError(f"{name} has bytes that are not valid {encoding.codec}, {advice}") from None


def _with_endings(new: str, text: str, start: int, end: int) -> str:
    """The replaced lines hand on their endings in order; further lines end like the one they are in."""
    replaced = iter(ENDING.findall(text, start, end))
    following = ENDING.search(text, start)
    further = following[0] if following else prevailing(text) or "\n"
    return re.sub("\n", lambda _: next(replaced, further), new)


def _splice(name: str, data: bytes, encoding: Encoding, text: str, span: slice, inserted: str) -> bytes:
    """Cuts the bytes and not the text, since some code pages have two codes for one character."""
    start = len(encoding.bom) + len(_encode(name, text[: span.start], encoding))
    end = start + len(_encode(name, text[span], encoding))
    result = data[:start] + _encode(name, inserted, encoding) + data[end:]
    if encoding.decode(result, "replace") != text[: span.start] + inserted + text[span.stop :]:
        raise DeskhandError(
            f"{name} was not changed: the edit would not read back the same in {encoding.codec}. "
            "Convert the file to UTF-8 with run_command first, if the user agrees."
        )
    return result


def _encode(name: str, text: str, encoding: Encoding) -> bytes:
    try:
        return text.encode(encoding.codec)
    except UnicodeEncodeError as error:
        remedy = (
            ", or convert the file to UTF-8 with run_command if the user agrees" if encoding.guessed else ""
        )
        raise DeskhandError(
            f"{name} was not changed: its encoding, {encoding.codec}, has no {text[error.start]!r}. "
            f"Write it without that character{remedy}."
        ) from None


def _comparable(data: bytes, encodings: Sequence[str]) -> str | None:
    encoding = text_encoding(io.BytesIO(data), encodings) if len(data) <= LARGEST else None
    return encoding.decode(data, "replace") if encoding else None


def _summary(name: str, data: bytes, encodings: Sequence[str]) -> str:
    file = io.BytesIO(data)
    kind = "text" if text_encoding(file, encodings) else label(by_content(name, file))
    return f"{kind} ({counted(len(data), 'byte')})"
