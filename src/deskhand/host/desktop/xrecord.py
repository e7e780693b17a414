"""The real clicks and keys of an X display, by its RECORD extension. They pass on unhindered."""

import math
import os
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Any

import xcffib
from xcffib import record

from deskhand.core.errors import DeskhandError
from deskhand.host.desktop.chords import NAMED, Chord
from deskhand.host.desktop.controls import Point
from deskhand.host.desktop.sights import Click, Input, Release, Turn
from deskhand.host.desktop.x11 import Server
from deskhand.host.desktop.xinput import BUTTON_DOWN, BUTTON_UP, BUTTONS, KEY_DOWN, SYMBOLS

_EVENT = struct.Struct("=BB2xI12xhh4xH2x")
_HELD = {"Control": 4, "Alt": 8, "Shift": 1, "Meta": 64}
_NAMES = {SYMBOLS[name]: name for name in NAMED} | {0xFF8D: "Enter"}
_BUTTONS = {number: name for name, number in BUTTONS.items()}
_DOUBLE_MILLISECONDS, _DOUBLE_PIXELS = 400, 5
_ALL_CLIENTS, _FROM_SERVER, _FROM_CLIENT, _NO_OPERATION = 3, 0, 1, 127
_PATIENCE_SECONDS = 10


class Tap:
    def __init__(self, server: Server, on_input: Callable[[Input], object]) -> None:
        """Returns once it hears. `on_input` is called on a thread of its own."""
        self._server, self._on_input, self._caught_up = server, on_input, Event()
        self._last: tuple[int, int, Point, int] = (0, 0, (0, 0), 0)
        try:
            connection: Any = xcffib.Connection(os.environ["DISPLAY"])
        except xcffib.XcffibException:
            raise DeskhandError("The desktop cannot be reached, so nothing can be recorded on it.") from None
        if not connection.core.QueryExtension(6, "RECORD").reply().present:
            connection.disconnect()
            raise DeskhandError("This X server has no RECORD extension. Record on the private desktop.")
        extension, context = connection(record.key), connection.generate_id()
        # Of all that can be recorded, one request and this span of the devices' events.
        wanted = struct.pack("=BB16xBB4x", _NO_OPERATION, _NO_OPERATION, KEY_DOWN, BUTTON_UP)
        extension.CreateContext(context, 0, 1, 1, [_ALL_CLIENTS], [wanted], is_checked=True).check()
        self._connection = connection
        self._replies = extension.EnableContext(context)
        self._replies.reply()
        self._way = socket.socket(fileno=os.dup(connection.get_file_descriptor()))
        self._thread = Thread(target=self._listen, name="recording input", daemon=True)
        self._thread.start()

    def catch_up(self) -> None:
        """Until all input so far has been passed on. A request that does nothing marks the place."""
        self._caught_up.clear()
        with self._server.speaking():
            self._server.core.NoOperationChecked().check()
        if self._thread.is_alive():
            self._caught_up.wait(_PATIENCE_SECONDS)

    def close(self) -> None:
        """The server ends the recording with its connection, whatever else has gone wrong."""
        with self._way, suppress(OSError):
            self._way.shutdown(socket.SHUT_RDWR)

    def _listen(self) -> None:
        with suppress(xcffib.XcffibException, DeskhandError, RuntimeError):
            ours = self._server.connection.get_setup().resource_id_base
            while True:
                reply = self._replies.reply()
                for event in _EVENT.iter_unpack(reply.data.buf()) if reply.category == _FROM_SERVER else ():
                    if given := self._input(*event):
                        self._on_input(given)
                if (reply.category, reply.xid_base) == (_FROM_CLIENT, ours):
                    self._caught_up.set()
        self._caught_up.set()
        with suppress(xcffib.XcffibException):
            self._connection.disconnect()

    def _input(self, kind: int, detail: int, at: int, x: int, y: int, state: int) -> Input | None:
        held = tuple(name for name, bit in _HELD.items() if state & bit)
        if kind == KEY_DOWN:
            return Chord(key, held) if (key := self._key(detail)) else None
        if detail not in _BUTTONS:
            return Turn((x, y)) if kind == BUTTON_DOWN else None
        if kind != BUTTON_DOWN:
            return Release((x, y)) if kind == BUTTON_UP else None
        button, then, point, clicks = self._last
        again = (
            button == detail
            and at - then < _DOUBLE_MILLISECONDS
            and math.dist(point, (x, y)) <= _DOUBLE_PIXELS
        )
        self._last = detail, at, (x, y), clicks + 1 if again else 1
        return Click((x, y), _BUTTONS[detail], self._last[3], bool(held))

    def _key(self, code: int) -> str:
        """What is printed on it. Which character it wrote is never worked out."""
        with self._server.speaking():
            symbol = self._server.core.GetKeyboardMapping(code, 1).reply().keysyms[0]
        if symbol in _NAMES or 0x20 < symbol < 0x7F:
            return _NAMES.get(symbol) or chr(symbol)
        keypad, dead = 0xFF80 <= symbol <= 0xFFBD, 0xFE50 <= symbol <= 0xFE93
        return "?" if keypad or dead or symbol < 0xFD00 or 0x1000000 <= symbol < 0x1110000 else ""
