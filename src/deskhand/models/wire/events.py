"""The JSON objects in a response body.

This is more lenient than a reader of server-sent events, because model servers are: llama.cpp sends
an `error:` field, and others mislabel the stream or answer with one plain JSON document.
"""

import json
from collections.abc import AsyncGenerator, AsyncIterator

from deskhand.core.codec import Json
from deskhand.models.failures import Failure

_LONGEST = 32 * 1024 * 1024
_IGNORED = (b":", b"event:", b"id:", b"retry:")


async def events(chunks: AsyncIterator[bytes]) -> AsyncGenerator[Json, None]:
    parser = _Parser()
    async for chunk in chunks:
        for line in parser.lines(chunk):
            if event := parser.take(line):
                yield event
    if event := parser.take(parser.rest) or parser.document():
        yield event


class _Parser:
    def __init__(self) -> None:
        self.rest = b""
        self._data = b""
        self._plain = bytearray()
        self._streamed = False

    def lines(self, chunk: bytes) -> list[bytes]:
        *lines, self.rest = (self.rest + chunk).split(b"\n")
        if len(self.rest) + len(self._data) + len(self._plain) > _LONGEST:
            raise Failure("refused", "sent more in one piece than any reply holds")
        return lines

    def take(self, line: bytes) -> Json | None:
        line = line.removeprefix(b"\xef\xbb\xbf").strip()
        if line.startswith(b"data:"):
            return self._add(line[5:].lstrip())
        if line.startswith(b"error:"):
            return {"error": _object(line[6:]) or line[6:].decode(errors="replace")}
        if not line and self._data:
            # Skipping it could drop the middle of a call's arguments and leave them valid.
            raise Failure("transient", "sent a garbled piece of its reply")
        if not line.startswith(_IGNORED):
            self._plain += line
        return None

    def document(self) -> Json | None:
        if event := _object(bytes(self._plain)):
            return event
        if self._plain.startswith(b"<") and not self._streamed:
            raise Failure("refused", "answered with a web page, not with a model's reply")
        return None

    def _add(self, data: bytes) -> Json | None:
        self._streamed = True
        if data in (b"[DONE]", b"null"):
            return None
        event = _object(self._data + data)
        self._data = self._data + data if event is None else b""
        return event


def _object(data: bytes) -> Json | None:
    try:
        value = json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    if isinstance(value, list) and value:  # Gemini wraps its errors in a list.
        value = value[0]
    return value if isinstance(value, dict) else None
