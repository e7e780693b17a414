"""Recording what one tab plays. The tab is closed when the recording ends, which leaves the meeting."""

import asyncio
import re
import time
from array import array
from base64 import b64decode
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import Error

from deskhand.core.codec import Json
from deskhand.core.errors import DeskhandError
from deskhand.core.recordings import End
from deskhand.core.speech import RATE
from deskhand.host.browser.aiming import site_of
from deskhand.host.browser.mixing import LAG, Mixer
from deskhand.host.browser.tabs import Tab, Tabs
from deskhand.host.browser.traffic import Traffic
from deskhand.host.recording import store_of
from deskhand.host.site import Site

HUNG_UP_SECONDS = 30
"""A call that drops, or moves to another room, is back by then."""
_AUDIBLE = 200
_LARGEST_PIECE, _MOST_RELAYS = 100_000, 100
_RELAY = re.compile(r"turns?:([\w.-]{1,253})(?::\d+)?(?:\?.*)?")


class Tap:
    def __init__(self, site: Site, tabs: Tabs, traffic: Traffic, recording: str) -> None:
        self.tab: Tab = tabs.active
        self.recording = recording
        self._tabs, self._traffic, self._settings = tabs, traffic, site.settings.recordings
        self._store = store_of(site)
        self._mixer, self._relays = Mixer(), set[str]()
        self._began = self._sounded = time.monotonic()
        self._connected: float | None = None
        self._closing = asyncio.Event()

    async def start(self) -> None:
        found = await asyncio.to_thread(self._store.take, self.recording)
        self._feed, self._size = found.feed, found.size
        await self.tab.page.expose_binding("deskhandHears", self._hear)
        await self.tab.page.add_init_script(files(__package__).joinpath("tapping.js").read_text("utf-8"))
        self._traffic.calls.append(self._relays)
        self._storing = asyncio.create_task(self._store_all())

    async def close(self) -> None:
        """With the browser. The recording stays on, since another process may bring the tab back."""
        self._closing.set()
        await self._storing

    def _hear(self, caller: Json, news: object = None, *_: object) -> None:
        """The page's own scripts can call this too, with anything."""
        if any(
            self._traffic.policy.withholding("site", x) for x in (self.tab.site, site_of(caller["frame"]))
        ):
            return
        match news:
            case {"stretch": str(stretch), "sound": str(sound)} if len(stretch + sound) < _LARGEST_PIECE:
                with suppress(ValueError):
                    samples = array("h", b64decode(sound))
                    self._mixer.add(stretch, samples, self._now)
                    self._sounded = time.monotonic() if max(samples) > _AUDIBLE else self._sounded
            case {"relays": list(urls)} if len(self._relays) < _MOST_RELAYS:
                named = (_RELAY.fullmatch(str(each)) for each in urls[:_MOST_RELAYS])
                self._relays.update(each[1].lower() for each in named if each)
            case {"connected": True}:
                self._connected = time.monotonic()

    @property
    def _now(self) -> int:
        return int((time.monotonic() - self._began) * RATE)

    async def _store_all(self) -> None:
        with suppress(DeskhandError, OSError):  # It was stopped or deleted, or the disk takes no more.
            while not (end := self._end()):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closing.wait(), 1)
                if self._closing.is_set() or self._tabs.gone:
                    return await self._add(self._mixer.take())
                await self._add(self._mixer.take(self._now - LAG))
            await self._add(self._mixer.take())
            await asyncio.to_thread(self._store.end, self.recording, end)
        self._traffic.calls = [each for each in self._traffic.calls if each is not self._relays]
        with suppress(Error, DeskhandError):
            if self.tab in self._tabs.all:
                await self._tabs.close(self.tab)
        return None

    async def _add(self, sound: bytes) -> None:
        await asyncio.to_thread(self._store.add, self.recording, self._feed, self._size, sound)
        self._size += len(sound)

    def _end(self) -> End | None:
        now = time.monotonic()
        hung_up = self._connected and now > max(self._connected, self._sounded) + HUNG_UP_SECONDS
        if hung_up or self.tab not in self._tabs.all:
            return "left"
        return "quiet" if now > self._sounded + self._settings.quiet_minutes * 60 else None
