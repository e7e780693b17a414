"""A person's gestures as the few moves that would do the same: a field's last value, and no idle click."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from playwright.async_api import Download, Error

from deskhand.core.errors import DeskhandError
from deskhand.core.marks import Worked
from deskhand.core.scenes import Gesture, Keys, Pointer, Typing, Wheel
from deskhand.host.browser import downloads
from deskhand.host.browser.finding import Finder
from deskhand.host.browser.noting import Note
from deskhand.host.browser.outline import Outline, squeezed
from deskhand.host.browser.touching import Touch, touch_at
from deskhand.host.site import Site

Proof = Literal["none", "any change", "new words", "a request", "another value"]
"""What has to follow for a gesture to count."""

_ENTRIES = ("fill", "select", "check", "uncheck")
_EDITS = re.compile(
    r"(Shift\+)?.|(.*\+)?(Backspace|Delete|Arrow(Left|Right)|Home|End|Insert)"
    r"|(Control|Meta)\+(Shift\+)?[acxyzACXYZ]"
)
_STEERS = re.compile(r"(.*\+)?(Arrow\w+|Page\w+|Home|End| |Space)")
_DRAG_PIXELS = 8
_GLIMPSE_SECONDS = 0.4


@dataclass
class _Deed:
    note: Note
    touch: Touch | None
    proof: Proof
    sent: int
    seen: list[Outline] = field(default_factory=list)

    def amend(self, **changes: Any) -> None:
        self.note.worked = replace(self.note.worked, **changes)

    @property
    def action(self) -> str:
        return self.note.worked.action

    def is_on(self, touch: Touch) -> bool:
        return bool(self.touch and self.touch.id == touch.id)


class Observing:
    def __init__(self, site: Site, finder: Finder, see: Callable[[], Awaitable[Outline]]) -> None:
        self._site, self._finder, self._tabs, self._see = site, finder, finder.tabs, see
        self._done: list[Worked] = []
        self._deed: _Deed | None = None
        self._stale: Outline | None = None
        self._down = Pointer("down", 0, 0)
        self._glimpsing: asyncio.Task[None] | None = None
        self._saving: list[asyncio.Task[None]] = []
        self._tabs.receiver = self._on_download

    async def before(self, gesture: Gesture, touch: Touch | None, stale: Outline) -> None:
        """`stale` is the snapshot that is older than this gesture."""
        self._stale = stale
        match gesture:
            case Pointer("down") if touch:
                await self._pressed(gesture, touch)
            case Pointer("up", x, y) if math.dist((x, y), (self._down.x, self._down.y)) > _DRAG_PIXELS:
                await self._dragged(await touch_at(self._tabs.active, f"{max(x, 0):.0f},{max(y, 0):.0f}"))
            case Keys(chord) if touch:
                await self._keyed(chord, touch)
            case Typing(text) if touch:
                await (self._keyed(text, touch) if len(text) == 1 else self._typed(text, touch))

    async def after(self, gesture: Gesture, touch: Touch | None) -> None:
        if isinstance(gesture, Wheel) or (isinstance(gesture, Pointer) and gesture.does != "up"):
            return
        deed = self._deed
        if touch and touch.kind == "radio" and isinstance(gesture, Keys) and "Arrow" in gesture.chord:
            if now := await touch_at(self._tabs.active, ""):
                self._deed = None if deed and deed.is_on(touch) and deed.action == "check" else deed
                await self.begin("check", now)
        elif deed and deed.touch and deed.touch.takes_entry and (now := await deed.touch.again()):
            was = deed.touch
            line_break = (
                was.kind == "lines" and "Enter" in deed.note.worked.text and len(now.value) > len(was.value)
            )
            if deed.action == "press" and (line_break or (now.suggests and "Arrow" in deed.note.worked.text)):
                deed.amend(action="fill")
                deed.proof = "another value"
            if deed.action in ("fill", "select") and was.option is None:
                deed.amend(text=now.value, secret=now.secret)
                deed.proof = "none" if now.value != was.value else deed.proof

    async def begin(
        self, action: str, touch: Touch | None = None, text: str = "", proof: Proof = "none"
    ) -> _Deed:
        await self._end()
        note = Note.of(self._finder, action, touch.spot if touch else None)
        if touch:
            await note.mark(touch.spot)
        self._deed = deed = _Deed(note, touch, proof, self._finder.traffic.sent)
        deed.amend(text=text)
        if action != "fill" and proof == "none":
            self._glimpsing = asyncio.create_task(self._glimpse(deed))
        return deed

    async def did(self, action: str, text: str = "", *, secret: bool = False) -> None:
        """Something that is no work on a control, just before it is done."""
        self._stale = self._tabs.active.outline
        (await self.begin(action, text="" if secret else text)).amend(secret=secret)

    def chose(self, path: str) -> None:
        """The last click asked for a file. With no path, the person gave none."""
        if self._deed and path:
            self._deed.amend(action="upload", text=path)
            self._deed.proof = "none"
        else:
            self._deed = None

    async def take(self, last: bool) -> tuple[Worked, ...]:
        """A run of entries is kept back until it is over, since the person may yet correct any of them."""
        if last:
            await asyncio.gather(*filter(None, [self._glimpsing]), return_exceptions=True)
            self._stale = self._tabs.active.outline
            await self._end()
            await asyncio.gather(*self._saving, return_exceptions=True)
            self._tabs.receiver = None
        ready, deed = len(self._done), self._deed
        counts = deed.action if deed and deed.proof == "none" else ""
        if not last and (not counts or counts in _ENTRIES):
            while ready and self._done[ready - 1].action in _ENTRIES:
                ready -= 1
        if not last and not counts and ready and ready == len(self._done):
            ready -= 1  # A download that comes late belongs to the last click that counted.
        taken, self._done = self._done[:ready], self._done[ready:]
        return tuple(map(self._fit_to_keep, taken))

    async def _pressed(self, pointer: Pointer, touch: Touch) -> None:
        self._down, deed = pointer, self._deed
        if pointer.button == "right":
            await self.begin("right_click", touch, proof="new words")
        elif touch.kind in ("select", "date", "number"):
            await self._enter(touch, chooses=True)
        elif touch.takes_entry:
            if not (deed and deed.is_on(touch) and deed.action != "press"):
                await self.begin("click", touch, proof="new words")
        elif touch.kind in ("tick", "radio"):
            await self.begin(touch.ticking, touch)
        elif pointer.clicks == 2 and deed and deed.action == "click" and deed.is_on(touch):
            deed.amend(action="double_click")
        elif touch.kind == "nothing" and deed and deed.action == "fill" and deed.touch:
            await self.begin("press", deed.touch, "Tab", "a request")  # Some fields save when they are left.
        else:
            await self.begin("click", touch, proof="none" if touch.kind == "control" else "any change")

    async def _dragged(self, onto: Touch | None) -> None:
        deed = self._deed
        if deed and deed.action == "click" and deed.proof != "new words" and not (onto and deed.is_on(onto)):
            deed.amend(action="drag")
            deed.proof = "any change"

    async def _keyed(self, chord: str, touch: Touch) -> None:
        key, deed = chord.rpartition("+")[2] or "+", self._deed
        if key == "Tab":
            if deed and deed.action == "fill" and touch.kind != "date":
                await self.begin("press", touch, "Tab", "a request")
        elif touch.kind == "select":
            await self._enter(touch, chooses=key in ("Enter", " "))
        elif key == "Enter" and (option := await touch.suggestion()):
            await self.begin("click", option)
        elif touch.takes_entry and (
            _EDITS.fullmatch(chord) or (_STEERS.fullmatch(chord) and touch.kind != "line")
        ):
            await self._enter(
                touch, types=len(chord) == 1 or (touch.secret and key in ("Backspace", "Delete"))
            )
        elif touch.kind in ("tick", "radio") and chord in (" ", "Space"):
            await self.begin(touch.ticking, touch)
        elif touch.kind == "control" and chord in ("Enter", " ", "Space") and not touch.widget:
            await self.begin("click", touch, proof="none" if chord == "Enter" else "any change")
        elif deed and deed.note.worked.secret and _EDITS.fullmatch(chord):
            pass  # It corrects what may be a password.
        elif _STEERS.fullmatch(chord) and not (touch.takes_entry or touch.widget):
            pass  # It scrolls, or moves the focus.
        elif len(chord) == 1 and chord != " ":
            await self._typed(chord, touch)
        else:
            sure = (touch.takes_entry or touch.widget) and (key == "Enter" or key.startswith("Arrow"))
            named = None if touch.page else touch
            await self.begin(
                "press", named, "Space" if chord == " " else chord, "none" if sure else "any change"
            )

    async def _typed(self, text: str, touch: Touch) -> None:
        """Outside a field, one key is a shortcut. More may be a password, in a field that is closed to us."""
        deed = self._deed
        goes_on = deed and (
            deed.note.worked.secret or (deed.action == "press" and len(deed.note.worked.text) == 1)
        )
        if touch.takes_entry:
            await self._enter(touch, types=touch.kind != "select")
        elif len(text) == 1 and not goes_on:
            await self.begin("press", None if touch.page else touch, text, "any change")
        else:
            deed = deed if deed and goes_on else await self.begin("fill", touch)
            deed.amend(action="fill", text="", secret=True)
            deed.proof = "none"

    async def _enter(self, touch: Touch, *, types: bool = False, chooses: bool = False) -> None:
        action, deed = "select" if touch.kind == "select" else "fill", self._deed
        if not (deed and deed.action == action and deed.is_on(touch)):
            deed = await self.begin(action, touch, touch.value, "another value")
        assert deed.touch
        # A choice may lead to another page at once, so it is taken before it is made.
        option = touch.option if chooses else None
        deed.touch = replace(deed.touch, option=option)
        deed.amend(secret=touch.secret, text=deed.note.worked.text if option is None else option)
        deed.proof = "none" if types or option is not None else deed.proof

    async def _end(self) -> None:
        if self._glimpsing:
            self._glimpsing.cancel()
        if self._tabs.active.outline is self._stale:
            with suppress(Error, DeskhandError):
                await self._see()
        if not (deed := self._deed):
            return
        now = self._tabs.active.outline
        with suppress(DeskhandError):
            deed.note.worked = await deed.note.ended(*deed.seen, now)
        self._deed, worked = None, deed.note.worked
        sent = self._finder.traffic.sent != deed.sent
        changed = (now.url, now.lines) != (deed.note.before.url, deed.note.before.lines)
        proofs = {
            "none": True,
            "any change": sent or changed or bool(worked.appeared or self._tabs.active.dialog),
            "new words": bool(worked.appeared),
            "a request": sent,
        }
        if proofs.get(deed.proof):
            self._add(worked)

    def _add(self, worked: Worked) -> None:
        """A later entry in a field takes the place of the earlier one."""
        if worked.action == "fill":
            self._finder.entered.add(squeezed(worked.text))
        for n, earlier in reversed(list(enumerate(self._done))):
            if worked.action not in _ENTRIES or earlier.action not in _ENTRIES:
                break
            if worked.mark and (earlier.place, earlier.mark) == (worked.place, worked.mark):
                self._done[n] = worked
                return
        self._done.append(worked)

    async def _glimpse(self, deed: _Deed) -> None:
        """For a message that fades before the person goes on."""
        await asyncio.sleep(_GLIMPSE_SECONDS)
        await self._tabs.settle(asyncio.Event())
        with suppress(Error, DeskhandError):
            deed.seen.append(await self._see())

    def _on_download(self, download: Download) -> None:
        name, deed = downloads.name_of(download), self._deed
        if deed and (deed.proof == "none" or not self._done):
            deed.amend(files=(*deed.note.worked.files, name))
            deed.proof = "none"
        elif self._done:
            self._done[-1] = replace(self._done[-1], files=(*self._done[-1].files, name))
        self._saving.append(asyncio.create_task(self._save(download, self._saving[-1:])))

    async def _save(self, download: Download, earlier: list[asyncio.Task[None]]) -> None:
        """It is the person's own change, so no step has it. One that may not be written unasked waits."""
        await asyncio.gather(*earlier, return_exceptions=True)
        self._tabs.unsaved = [download]
        with suppress(DeskhandError, Error):
            source, name = await downloads.finished(download, asyncio.Event()), downloads.name_of(download)
            if path := downloads.free_path(self._site, self._finder.traffic.policy, name, ()):
                await asyncio.to_thread(downloads.save, self._site, {path: source})

    def _fit_to_keep(self, worked: Worked) -> Worked:
        """A skill is read by models, and a password may have become known only since."""
        if self._finder.traffic.policy.withholding("site", worked.place):
            return Worked("browser", worked.place, worked.action)
        hide = self._finder.secrets.hide
        mark = worked.mark and worked.mark.mapped(hide)
        secret = worked.secret or (worked.action in ("fill", "accept") and hide(worked.text) != worked.text)
        appeared = tuple(each for each in worked.appeared if hide(each) == each)
        text, files = "" if secret else hide(worked.text), tuple(map(hide, worked.files))
        return replace(worked, mark=mark, text=text, secret=secret, appeared=appeared, files=files)
