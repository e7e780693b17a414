"""The one way that lines are counted, so that a number from any message is a valid `offset`."""

import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TextIO

from deskhand.documents.document import Passage
from deskhand.documents.encoding import Encoding

WIDTH = 1000
"""A line counts once for each so many characters, which puts every part of it within a page's reach."""
LONGEST = 4000 * WIDTH
"""A line beyond this is never held in memory whole."""


class _Borrowed(io.TextIOWrapper):
    def close(self) -> None:
        """The file is the caller's, and must outlive this view of it."""


def open_text(file: BinaryIO, encoding: Encoding) -> TextIO:
    """From the start, with line endings as they are."""
    file.seek(len(encoding.bom))
    return _Borrowed(file, encoding.codec, errors="replace", newline="")


def whole_lines(text: TextIO) -> Iterator[tuple[int, str]]:
    """Each line with its ending, and the number of its first part."""
    number = 1
    while line := text.readline(LONGEST):
        yield number, line
        number += (len(line) + WIDTH - 1) // WIDTH


def counted_lines(text: TextIO) -> Iterator[str]:
    """One string for each line number. Joined, they are the text."""
    return iter(lambda: text.readline(WIDTH), "")


def numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Extracted text as it is paged, with each offset: broken at line feeds and every `WIDTH` characters."""
    rows = (row for line in lines for row in line.split("\n"))
    return enumerate((row[at : at + WIDTH] for row in rows for at in range(0, len(row) or 1, WIDTH)), 1)


def extracted_passages(lines: Iterable[str]) -> Iterator[Passage]:
    """Each line whole, under the offset at which `numbered` starts it."""
    number = 1
    for row in (row for line in lines for row in line.split("\n")):
        if row:
            yield Passage(f"line {number}", row)
        number += (len(row) + WIDTH - 1) // WIDTH or 1
