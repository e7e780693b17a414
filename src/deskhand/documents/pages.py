"""A stretch of a text file, with a footer that says where it stands."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.core.wording import counted
from deskhand.documents.encoding import UTF8, Encoding
from deskhand.documents.lines import WIDTH, counted_lines, open_text

_FOOTER_TOKENS = 80
_COUNTED_BYTES = 8 << 20


def text_page(
    name: str, file: BinaryIO, encoding: Encoding, offset: int, limit: int | None, tokens: int
) -> str:
    size = file.seek(0, os.SEEK_END)
    lines = counted_lines(open_text(file, encoding))
    skipped = sum(1 for _ in islice(lines, min(offset - 1, size)))
    shown, more = _take(lines, limit, tokens - _FOOTER_TOKENS)
    if not shown:
        raise DeskhandError(
            f"{name} has {counted(skipped, 'line')}, so there is nothing at offset {offset}. "
            f"Give an offset from 1 to {skipped}."
        )
    last = skipped + len(shown)
    if not more:
        place = f"Lines {offset}-{last} of {last}. End of file."
    elif size <= _COUNTED_BYTES:
        place = (
            f"Lines {offset}-{last} of {last + 1 + sum(1 for _ in lines)}. Read on with offset={last + 1}."
        )
    else:
        place = f"Lines {offset}-{last} of a {size / 1e6:,.0f} MB file. Read on with offset={last + 1}."
    return f"{''.join(shown)}\n[{' '.join([place, *_remarks(shown, encoding)])}]"


def _take(lines: Iterator[str], limit: int | None, tokens: int) -> tuple[list[str], bool]:
    """At least one line, so that paging always advances; and whether another was read but left out."""
    shown: list[str] = []
    for line in lines:
        tokens -= estimate(line)
        if shown and (tokens < 0 or len(shown) == limit):
            return shown, True
        shown.append(line)
    return shown, False


def _remarks(shown: list[str], encoding: Encoding) -> Iterator[str]:
    if any(len(line) == WIDTH and line[-1] not in "\r\n" for line in shown):
        yield f"A long line counts as one for each {WIDTH} characters."
    if encoding.guessed:
        yield f"Encoding: {encoding}, a guess; if the text looks wrong, the user can set `encodings`."
    elif encoding != UTF8:
        yield f"Encoding: {encoding}, with a BOM."
    if any("\0" in line for line in shown):
        yield "The text contains NUL characters."
    if any("\ufffd" in line for line in shown):
        yield f"\ufffd may stand for bytes that are not valid {encoding.codec}."
