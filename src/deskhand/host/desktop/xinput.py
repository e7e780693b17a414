"""Real keys and clicks on an X display."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import xcffib
import xcffib.xproto as xproto
import xcffib.xtest
from PIL.Image import Image

from deskhand.core.errors import DeskhandError
from deskhand.host.desktop.chords import Chord
from deskhand.host.desktop.controls import Point, Window
from deskhand.host.desktop.x11 import Server

BUTTONS = {"left": 1, "middle": 2, "right": 3}
KEY_DOWN, _KEY_UP, BUTTON_DOWN, BUTTON_UP, _MOTION = 2, 3, 4, 5, 6
SYMBOLS = {
    "Control": 0xFFE3,
    "Alt": 0xFFE9,
    "Shift": 0xFFE1,
    "Meta": 0xFFEB,
    "Space": 0x20,
    "Insert": 0xFF63,
    "Enter": 0xFF0D,
    "Tab": 0xFF09,
    "Escape": 0xFF1B,
    "Backspace": 0xFF08,
    "Delete": 0xFFFF,
    "Home": 0xFF50,
    "End": 0xFF57,
    "PageUp": 0xFF55,
    "PageDown": 0xFF56,
    "\n": 0xFF0D,
    "\t": 0xFF09,
    **{f"Arrow{side}": 0xFF51 + n for n, side in enumerate(("Left", "Up", "Right", "Down"))},
    **{f"F{n + 1}": 0xFFBE + n for n in range(12)},
}
_PATIENCE_SECONDS = 10
_PAGER = 2
_TAKEN = "Something else has the keyboard, such as a lock screen or another program's menu. Nothing was sent."


class Devices:
    """They reach whatever is in front."""

    def __init__(self, server: Server) -> None:
        self._server, self._test = server, server.connection(xcffib.xtest.key)

    def move(self, point: Point) -> None:
        self._fake(_MOTION, 0, point)

    def button(self, number: int, *, down: bool) -> None:
        self._fake(BUTTON_DOWN if down else BUTTON_UP, number)

    def click(self, number: int, times: int) -> None:
        for _ in range(times):
            self.button(number, down=True)
            self.button(number, down=False)

    def wheel(self, right: int, down: int) -> None:
        self.click(5 if down > 0 else 4, abs(down))
        self.click(7 if right > 0 else 6, abs(right))

    def strike(self, codes: Sequence[int]) -> None:
        for code in codes:
            self._fake(KEY_DOWN, code)
        for code in reversed(codes):
            self._fake(_KEY_UP, code)

    def batches(self, chords: Sequence[Chord]) -> Iterator[list[list[int]]]:
        """Key codes for some of them at a time.

        What the layout lacks is put on unused keys, until the next batch is asked for.
        """
        core, setup = self._server.core, self._server.connection.get_setup()
        layout = core.GetKeyboardMapping(setup.min_keycode, setup.max_keycode - setup.min_keycode + 1).reply()
        width, symbols = layout.keysyms_per_keycode, list(layout.keysyms)
        rows = {setup.min_keycode + n // width: symbols[n : n + width] for n in range(0, len(symbols), width)}
        shift = [code for code, row in rows.items() if row[0] == SYMBOLS["Shift"]][:1]
        codes = {row[1]: [*shift, code] for code, row in rows.items()}
        codes |= {row[0]: [code] for code, row in reversed(rows.items())}
        spare, left = [code for code, row in rows.items() if not any(row)], list(reversed(chords))
        while left:
            borrowed: dict[int, list[int]] = {}
            batch = []
            try:
                while left:
                    if (symbol := _symbol(left[-1].key)) not in codes and symbol not in borrowed:
                        if len(borrowed) == len(spare):
                            break
                        borrowed[symbol] = [spare[len(borrowed)]]
                        core.ChangeKeyboardMapping(1, borrowed[symbol][0], width, [symbol] * width)
                    held = [codes[SYMBOLS[name]][-1] for name in left.pop().held]
                    batch.append(list(dict.fromkeys([*held, *(codes.get(symbol) or borrowed[symbol])])))
                if not batch:
                    raise DeskhandError(f"This keyboard has no free key on which to type {left[-1].key}.")
                yield batch
            finally:
                for [code] in borrowed.values():
                    core.ChangeKeyboardMapping(1, code, width, [0] * width)
                self._server.connection.flush()

    def _fake(self, kind: int, detail: int, point: Point = (0, 0)) -> None:
        self._test.FakeInput(kind, detail, 0, self._server.root, *point, 0, is_checked=True).check()


class XDisplay:
    def __init__(self, server: Server) -> None:
        self.server, self.devices = server, Devices(server)
        self._unseen = server.connection.generate_id()

    def windows(self) -> list[Window]:
        return self.server.windows()

    def picture(self, window: Window) -> Image:
        return self.server.picture(window)

    def front(self, window: Window) -> None:
        with self.server.speaking():
            self._check_grab(window)
            if self._has_menu(window):
                return
            self.server.tell(self.server.root, window.handle, "_NET_ACTIVE_WINDOW", _PAGER)
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not (self._focused(window) and self.server.windows()[-1:] == [window]):
                if self._focused(window) and time.monotonic() > deadline - _PATIENCE_SECONDS + 0.3:
                    break  # Something stays on top, which need not be in the way.
                if time.monotonic() > deadline:
                    raise DeskhandError("The window could not be brought to the front, so nothing was sent.")
                time.sleep(0.01)
            self.heard(window)

    def keys(self, window: Window, chord: Chord) -> None:
        self._strike(window, [chord])

    def type(self, window: Window, text: str) -> None:
        self._strike(window, [Chord(each) for each in text])

    def click(self, window: Window, point: Point, button: str, clicks: int) -> None:
        with self._only(window, point):
            self.devices.click(BUTTONS[button], clicks)
        self.heard(window)

    def drag(self, window: Window, start: Point, end: Point) -> None:
        with self._only(window, end, start):
            self.devices.button(1, down=True)
        with self.server.speaking():
            try:
                for part in range(1, 9):
                    self.heard(window)
                    x, y = (a + (b - a) * part // 8 for a, b in zip(start, end, strict=True))
                    self.devices.move((x, y))
            finally:
                self.devices.button(1, down=False)
        self.heard(window)

    def scroll(self, window: Window, point: Point, right: int, down: int) -> None:
        with self._only(window, point):
            self.devices.wheel(right, down)
        self.heard(window)

    def dismiss(self, window: Window) -> None:
        with self.server.speaking():
            self.server.tell(self.server.root, window.handle, "_NET_CLOSE_WINDOW", 0, _PAGER)

    def close(self) -> None:
        self.server.close()

    def has_the_keyboard(self, window: Window) -> bool:
        with self.server.speaking(), suppress(DeskhandError):
            self._check_grab(window)
            return True
        return False

    def heard(self, window: Window) -> None:
        """Until the program has read all that was sent to it, where it answers pings."""
        server = self.server
        with server.speaking(), suppress(xcffib.Error):
            if (ping := server.atom("_NET_WM_PING")) not in server.numbers(window.handle, "WM_PROTOCOLS"):
                return time.sleep(0.1)
            self._listen(xproto.EventMask.SubstructureNotify)
            try:
                server.tell(window.handle, window.handle, "WM_PROTOCOLS", ping, 0, window.handle)
                deadline = time.monotonic() + _PATIENCE_SECONDS
                while time.monotonic() < deadline:
                    if not (event := server.connection.poll_for_event()):
                        time.sleep(0.005)
                        if window.handle not in server.numbers(server.root, "_NET_CLIENT_LIST"):
                            break
                    elif isinstance(event, xproto.ClientMessageEvent) and event.data.data32[0] == ping:
                        break
            finally:
                self._listen(0)
        return None

    def _listen(self, mask: int) -> None:
        self.server.core.ChangeWindowAttributesChecked(self.server.root, xproto.CW.EventMask, [mask]).check()
        while self.server.connection.poll_for_event():
            pass

    def _strike(self, window: Window, chords: list[Chord]) -> None:
        with self.server.speaking():
            for batch in self.devices.batches(chords):
                with self._only(window):
                    for codes in batch:
                        self.devices.strike(codes)
                self.heard(window)

    @contextmanager
    def _only(self, window: Window, *points: Point) -> Iterator[None]:
        """No other client is served between the check and the input, so nothing can come in front."""
        server = self.server
        with server.speaking():
            server.core.GrabServerChecked().check()
            try:
                self._check_grab(window)
                if not (self._focused(window) or self._has_menu(window)):
                    raise DeskhandError("Another window took the focus, so nothing more was sent.")
                for point in points:
                    self._point_at(window, point)
                yield
            finally:
                server.core.UngrabServerChecked().check()

    def _point_at(self, window: Window, point: Point) -> None:
        server = self.server
        under = server.core.TranslateCoordinates(server.root, server.root, *point).reply().child
        menus = [layer.id for layer in server.above(window) if layer.pid == window.pid]
        if not (under in menus or (under == server.top_of(window.handle) and window.box.holds(point))):
            raise DeskhandError(
                "Another window covers that place, or it is off the screen. Nothing was sent."
            )
        self.devices.move(point)

    def _check_grab(self, window: Window) -> None:
        """Every lock screen of X holds the keyboard, also one that tells the system nothing."""
        server, free = self.server, xproto.GrabMode.Async
        whole = [
            each for each in server.layers() if each.pid not in (None, window.pid) and each.box == server.box
        ]
        # A window that does not show can never have it, so the try is refused either way and disturbs nobody.
        server.core.CreateWindow(
            0, self._unseen, server.root, 0, 0, 1, 1, 0, xproto.WindowClass.InputOnly, 0, 0, []
        )
        status = server.core.GrabKeyboard(False, self._unseen, 0, free, free).reply().status
        server.core.DestroyWindow(self._unseen)
        if status == xproto.GrabStatus.AlreadyGrabbed and (whole or not self._has_menu(window)):
            raise DeskhandError(_TAKEN)

    def _has_menu(self, window: Window) -> bool:
        """Open, and above all else. It takes the keys whatever has the focus."""
        layers = self.server.above(window)
        kinds = self.server.numbers(layers[-1].id, "_NET_WM_WINDOW_TYPE") if layers else ()
        menus = (
            self.server.atom(f"_NET_WM_WINDOW_TYPE_{kind}")
            for kind in ("POPUP_MENU", "DROPDOWN_MENU", "COMBO")
        )
        return any(kind in kinds for kind in menus) and layers[-1].pid == window.pid

    def _focused(self, window: Window) -> bool:
        focus = self.server.core.GetInputFocus().reply().focus
        return focus > 1 and self.server.top_of(focus) == self.server.top_of(window.handle)


def _symbol(key: str) -> int:
    return SYMBOLS.get(key) or (ord(key) if ord(key) < 0x100 else 0x1000000 + ord(key))
