"""A desktop as a person watches it and takes it over. They sit at their own, which needs only the look."""

import asyncio
import base64
import math
import re
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from deskhand.core.errors import DeskhandError
from deskhand.core.marks import Worked
from deskhand.core.orders import Report
from deskhand.core.policy import Policy
from deskhand.core.scenes import Frame, Gesture, Keys, Pointer, Scene, Typing, Wheel
from deskhand.host.desktop import pixels, reaching
from deskhand.host.desktop.aiming import Target, chord_for
from deskhand.host.desktop.chords import Chord
from deskhand.host.desktop.controls import Point
from deskhand.host.desktop.observing import Observer
from deskhand.host.desktop.seat import Seat
from deskhand.host.desktop.sights import Click, Input, Release, Turn
from deskhand.host.desktop.telling import trail

if TYPE_CHECKING:
    from deskhand.host.desktop.hand import Desktops
    from deskhand.host.desktop.xinput import XDisplay

_PATIENCE_SECONDS, _FRAME_SECONDS, _STILL_SECONDS = 3, 0.1, 0.5
_NOTCH = 50
"""Pixels of a browser's wheel."""


class DesktopScreen:
    def __init__(self, desktops: "Desktops", seat: Seat) -> None:
        self._desktops, self.seat = desktops, seat
        self._frame: Frame | None = None
        self._sum = 0
        self._typing_in: tuple[str, ...] | None = None
        self._observer: Observer | None = None
        self._taking, self._following = asyncio.Lock(), asyncio.Lock()

    async def frame(self, after: int) -> Frame | None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if self.seat.private:
                async with self._taking:
                    with suppress(DeskhandError):
                        await asyncio.to_thread(self._take)
                if self._frame and self._frame.number > after:
                    return self._frame
            await asyncio.sleep(_STILL_SECONDS if self.seat.frozen else _FRAME_SECONDS)
        return None

    async def follow(self, gestures: Sequence[Gesture]) -> tuple[Scene, ...]:
        """The programs run from here until the next look or step. What they change is the person's."""
        if not self.seat.private:
            raise DeskhandError("This is your own desktop. Use its mouse and keyboard.")
        worked = []
        async with self._following:
            if self.seat.frozen:
                await asyncio.to_thread(self.seat.private.thaw)
            for gesture in (each for whole in gestures for each in _in_pieces(whole)):
                worked.append(await self._scene_of(gesture))
                if self._observer and not self._observer.ended:
                    for given in _inputs(gesture):
                        await self._observer.before(given)
                await asyncio.to_thread(self._pass_on, gesture)
        return tuple(filter(None, worked))

    async def observe(self, policy: Policy) -> None:
        if self._observer and not self._observer.ended:
            self._observer.policy = policy
            return
        await (observer := Observer(self._desktops, self.seat, policy)).start()
        self._observer = observer

    async def observed(self, last: bool) -> tuple[Worked, ...]:
        async with self._following:
            return await self._observer.drain(last) if self._observer else ()

    async def look(self, policy: Policy, tokens: int) -> Report:
        seat, desktops = self.seat, self._desktops
        self._typing_in = None
        await seat.still()
        if not await desktops.lit(seat.where):
            return Report("The user's screen is locked, so it was not looked at.")
        teller = desktops.teller(policy, replace(desktops.viewer, tokens=tokens))
        listing = await desktops.listing(seat.where, policy)
        for window in reversed(await seat.windows()):
            with suppress(DeskhandError):
                if policy.judge(seat.view(window)).verdict == "allow":
                    report = await teller.look(await desktops.target(seat, window))
                    return replace(report, text=f"{listing}\n{report.text}")
        return Report(listing)

    async def return_to(self, scene: Scene) -> bool:
        """Only a window that is still open, since a program cannot be put back as it was."""
        with suppress(DeskhandError):
            own = [each for each in await self.seat.windows() if each.program == scene.name]
            if same := [each for each in own if each.title.lstrip("*") == scene.title.lstrip("*")]:
                if self.seat.private:
                    await asyncio.to_thread(self._raise, same[-1].handle)
                return True
        return False

    async def close(self) -> None:
        if self._observer:
            await self._observer.end()
        await self.seat.close()

    @property
    def _display(self) -> "XDisplay":
        return cast("XDisplay", self.seat.display)

    def _raise(self, id: int) -> None:
        with (server := self._display.server).speaking():
            server.tell(server.root, id, "_NET_ACTIVE_WINDOW", 2)

    def _take(self) -> None:
        picture = self._display.server.screen()
        if (total := zlib.crc32(picture.tobytes())) != self._sum or not self._frame:
            title = next((each.title for each in reversed(self._display.windows())), "")
            number, data = (
                self._frame.number + 1 if self._frame else 1,
                base64.b64encode(pixels.jpeg(picture, 70)),
            )
            self._sum, self._frame = total, Frame(number, data.decode(), *picture.size, title)

    async def _scene_of(self, gesture: Gesture) -> Scene | None:
        clicks = isinstance(gesture, Pointer) and gesture.does == "down" and gesture.clicks < 2
        types = isinstance(gesture, Typing) or (isinstance(gesture, Keys) and _writes(gesture.chord))
        if not (clicks or types or isinstance(gesture, Keys)) or (types and self._typing_in is not None):
            return None
        point = _point(gesture) if isinstance(gesture, Pointer) else None
        windows = await self.seat.windows()
        under = [each for each in windows if point and each.box.holds(point)]
        if not (window := next(reversed(under or windows), None)):
            return None
        root = await self.seat.controls(window)
        path = root and (reaching.at(root, point) if point else reaching.focus(root))
        self._typing_in = trail(path or ()) if types else None
        action = (
            f"press {gesture.chord}"
            if isinstance(gesture, Keys) and not types
            else "type"
            if types
            else "click"
        )
        desktops = self._desktops
        teller = desktops.teller(Policy("read_only"), desktops.viewer)
        scene = await teller.scene(Target(self.seat, desktops.spotter, window, root))
        return replace(scene, action=action, control=trail(path or ()))

    def _pass_on(self, gesture: Gesture) -> None:
        from deskhand.host.desktop.xinput import BUTTONS

        display = self._display
        with display.server.speaking():
            match gesture:
                case Pointer(does=does, button=button):
                    display.devices.move(_point(gesture))
                    if does != "move":
                        display.devices.button(BUTTONS[button], down=does == "down")
                case Wheel(right=right, down=down):
                    display.devices.move(_point(gesture))
                    display.devices.wheel(_notches(right), _notches(down))
                case Keys() | Typing():
                    self._strike(_chords(gesture))

    def _strike(self, chords: list[Chord]) -> None:
        display = self._display
        for batch in display.devices.batches(chords):
            for codes in batch:
                display.devices.strike(codes)
            for window in display.windows()[-1:]:
                display.heard(window)


def _in_pieces(gesture: Gesture) -> list[Gesture]:
    """A line end or a tab may take the rest elsewhere."""
    if not isinstance(gesture, Typing):
        return [gesture]
    return [Typing(piece) for piece in re.split(r"([\n\t])", gesture.text) if piece]


def _chords(gesture: Keys | Typing) -> list[Chord]:
    if isinstance(gesture, Typing):
        return [chord_for(each) for each in gesture.text if each.isprintable() or each in "\n\t"]
    with suppress(DeskhandError):  # A browser also names keys such as Shift or Dead.
        # On a Mac the person's Command stands for Control.
        return [Chord.of(gesture.chord.replace("Meta+", "Control+"))]
    return []


def _inputs(gesture: Gesture) -> Sequence[Input]:
    match gesture:
        case Pointer(does="down"):
            return [Click(_point(gesture), gesture.button, gesture.clicks)]
        case Pointer():
            return [Release(_point(gesture))] if gesture.does == "up" else []
        case Wheel():
            return [Turn(_point(gesture))]
        case _:
            return _chords(gesture)


def _writes(chord: str) -> bool:
    """It may be a character of a password, and so is not named. Some systems give AltGr as Control+Alt."""
    return bool(re.fullmatch(r"(Control\+Alt\+)?(Shift\+)?.", chord))


def _point(gesture: Pointer | Wheel) -> Point:
    return round(min(max(gesture.x, 0), 9999)), round(min(max(gesture.y, 0), 9999))


def _notches(distance: float) -> int:
    return int(math.copysign(math.ceil(min(abs(distance) / _NOTCH, 20)), distance))
