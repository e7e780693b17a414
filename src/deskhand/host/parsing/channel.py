"""Taking a child's replies out of all that it prints, in bounded memory and linear time."""

import asyncio

from deskhand.host.parsing.protocol import Mark

LONGEST_REPLY = 140 << 20
"""Room for a file of 100 MiB in base64."""

_REMARK_BYTES = 2000


class Channel:
    def __init__(self, expected: int) -> None:
        self.replies: list[tuple[Mark, bytearray]] = []
        self.overflowed = False
        self.news = asyncio.Event()
        self._expected, self._room = expected, LONGEST_REPLY
        self._line, self._remarks = bytearray(), b""

    @property
    def remarks(self) -> str:
        """The end of what else was printed since the last reply."""
        return (self._remarks + self._line[-_REMARK_BYTES:]).decode(errors="replace").strip()

    def add(self, data: bytes) -> None:
        if self.overflowed:
            return
        *ended, rest = data.split(b"\n")
        for piece in ended:
            self._line += piece
            self._end_line()
        self._line += rest
        if len(self._line) > self._room:
            self._line, self.overflowed = bytearray(), True
            self.news.set()

    def take(self) -> tuple[Mark, bytearray]:
        mark, said = self.replies.pop(0)
        self._room += len(said)
        return mark, said

    def _end_line(self) -> None:
        line, self._line = self._line, bytearray()
        mark = next((each for each in Mark if line.startswith(each.value)), None)
        if mark is None:
            self._remarks = (self._remarks + line[-_REMARK_BYTES:] + b"\n")[-_REMARK_BYTES:]
        elif self._expected:
            del line[: len(mark.value)]
            self.replies.append((mark, line))
            self._expected, self._room, self._remarks = self._expected - 1, self._room - len(line), b""
            self.news.set()
