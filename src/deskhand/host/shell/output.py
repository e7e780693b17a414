"""Collects what a command prints, in bounded memory, and turns it into text."""

import codecs
import re

HEAD_BYTES = 4 * 1024 * 1024
TAIL_BYTES = 256 * 1024

# Control characters that text has no use for, unlike tabs, line ends, bells and escape sequences.
_CONTROLS = bytes([*range(0x07), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_PICTURES = {code: 0x2400 + code for code in _CONTROLS}
_NOT_TEXT = re.compile(f"[{re.escape(_CONTROLS.decode())}\udc80-\udcff]")
_CONTINUATIONS = bytes(range(0x80, 0xC0))


class Output:
    def __init__(self) -> None:
        self._head = bytearray()
        self._tail = bytearray()
        self._left_out = 0

    def add(self, data: bytes) -> None:
        room = HEAD_BYTES - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        if (excess := len(self._tail) - TAIL_BYTES) > 0:
            del self._tail[:excess]
            self._left_out += excess

    def take(self, *, final: bool) -> str:
        """What was added since the last take. Half a character waits for its rest, unless this is final."""
        head, last, left_out = bytes(self._head), bytes(self._tail), self._left_out
        text = ""
        if left_out:
            whole, rest = _split_unfinished(head)[0], last[:3].lstrip(_CONTINUATIONS) + last[3:]
            left_out += len(head) - len(whole) + len(last) - len(rest)
            text, last = f"{_render(whole)}\n[{left_out:,} bytes of output left out]\n", rest
        else:
            last = head + last
        last, unfinished = (last, b"") if final else _split_unfinished(last)
        self._head, self._tail, self._left_out = bytearray(unfinished), bytearray(), 0
        return text + _render(last)


def _split_unfinished(data: bytes) -> tuple[bytes, bytes]:
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    decoder.decode(data[-3:])
    unfinished = decoder.getstate()[0]
    return data[: len(data) - len(unfinished)], unfinished


def _render(data: bytes) -> str:
    """Text before and after a binary stretch is kept, as it often says what went wrong."""
    text = data.decode(errors="surrogateescape")
    first = _NOT_TEXT.search(text)
    last = first and _NOT_TEXT.search(text[::-1])
    if not (first and last):
        return text
    start = text.rfind("\n", 0, first.start()) + 1
    end = text.find("\n", len(text) - last.start()) + 1 or len(text)
    return text[:start] + _render_odd(text[start:end].encode(errors="surrogateescape")) + text[end:]


def _render_odd(data: bytes) -> str:
    text = data.decode(errors="replace")
    undecodable = "\ufffd" in text
    controls = len(data) - len(data.translate(None, _CONTROLS))
    if controls > max(1, len(data) * (0.01 if undecodable else 0.3)):
        return f"[{len(data):,} bytes of binary output, not shown]\n"
    return ("[Some of this output is not UTF-8.]\n" if undecodable else "") + text.translate(_PICTURES)
