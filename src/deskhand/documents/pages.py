"""A stretch of a file's text, with a footer that says where it stands."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.core.wording import counted
from deskhand.documents.document import Document, Page, Wanted
from deskhand.documents.encoding import UTF8, Encoding
from deskhand.documents.lines import WIDTH, counted_lines, numbered, open_text

_FOOTER_TOKENS = 80
_COUNTED_BYTES = 8 << 20


def paged(
    document: Document,
    lines: Iterable[str],
    wanted: Wanted,
    *,
    heading: str = "",
    remarks: Sequence[str] = (),
) -> Page:
    """A page of text that a reader took from a file, or from `wanted.part` of it.

    The lines have no endings, and count as `lines.numbered` says. `heading` stands above every page, and
    `remarks` are sentences for the footer.
    """
    top = f"{heading}\n" if heading else ""
    pieces = (f"{piece}\n" for _, piece in numbered(lines))
    tokens = wanted.tokens - estimate(top + " ".join(remarks))
    skipped, shown, more = _stretch(document.name, pieces, wanted, tokens)
    if not shown:
        return Page(top + _footer(f"{_subject(document.name, wanted)} has no text.", *remarks))
    total = f"{skipped + len(shown) + more + sum(1 for _ in pieces)}"
    return Page(
        f"{top}{''.join(shown)}\n{_footer(_place(skipped, len(shown), total, more, wanted), *remarks)}"
    )


def text_page(document: Document, encoding: Encoding, wanted: Wanted) -> str:
    size = document.file.seek(0, os.SEEK_END)
    lines = counted_lines(open_text(document.file, encoding))
    skipped, shown, more = _stretch(document.name, lines, wanted, wanted.tokens)
    if more and size > _COUNTED_BYTES:
        total = f"a {size / 1e6:,.0f} MB file"
    else:
        total = f"{skipped + len(shown) + more + sum(1 for _ in lines)}"
    place = _place(skipped, len(shown), total, more, wanted)
    return f"{''.join(shown)}\n{_footer(place, *_remarks(shown, encoding))}"


def quoted(part: str) -> str:
    """As it is written in a call."""
    return json.dumps(part, ensure_ascii=False)


def _stretch(name: str, lines: Iterator[str], wanted: Wanted, tokens: int) -> tuple[int, list[str], bool]:
    """How many lines were skipped, those to show, and whether another was read but left out."""
    offset = wanted.offset or 1
    skipped = sum(1 for _ in islice(lines, min(offset - 1, sys.maxsize)))
    shown, more = _take(lines, wanted.limit, tokens - _FOOTER_TOKENS - estimate(wanted.part or ""))
    if skipped and not shown:
        raise DeskhandError(
            f"{_subject(name, wanted)} has {counted(skipped, 'line')}, so there is nothing at "
            f"offset {offset}. Give an offset from 1 to {skipped}."
        )
    return skipped, shown, more


def _take(lines: Iterator[str], limit: int | None, tokens: int) -> tuple[list[str], bool]:
    """At least one line, so that paging always advances."""
    shown: list[str] = []
    for line in lines:
        tokens -= estimate(line)
        if shown and (tokens < 0 or len(shown) == limit):
            return shown, True
        shown.append(line)
    return shown, False


def _subject(name: str, wanted: Wanted) -> str:
    return f"Part {quoted(wanted.part)} of {name}" if wanted.part else name


def _place(skipped: int, shown: int, total: str, more: bool, wanted: Wanted) -> str:
    place = f"Lines {skipped + 1}-{skipped + shown} of {total}."
    if not more:
        return f"{place} End of {f'part {quoted(wanted.part)}' if wanted.part else 'file'}."
    part = f"part={quoted(wanted.part)}, " if wanted.part else ""
    return f"{place} Read on with {part}offset={skipped + shown + 1}."


def _footer(*sentences: str) -> str:
    return f"[{' '.join(sentences)}]"


def _remarks(shown: list[str], encoding: Encoding) -> Iterator[str]:
    if any(len(line) == WIDTH and line[-1] not in "\r\n" for line in shown):
        yield f"A long line counts as one for each {WIDTH} characters."
    if any("\0" in line for line in shown):
        yield "The text contains NUL characters."
    yield from encoding_remarks(encoding, shown)


def encoding_remarks(encoding: Encoding, shown: Sequence[str]) -> Iterator[str]:
    if encoding.guessed:
        yield f"Encoding: {encoding}, a guess; if the text looks wrong, the user can set `encodings`."
    elif encoding != UTF8:
        yield f"Encoding: {encoding}, {'with a BOM' if encoding.bom else 'as the file declares'}."
    if any("\ufffd" in line for line in shown):
        yield f"\ufffd may stand for bytes that are not valid {encoding.codec}."
