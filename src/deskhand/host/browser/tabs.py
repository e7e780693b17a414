"""The open tabs, and what happens in them by itself: dialogs, popups, downloads, requests."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

from playwright.async_api import (
    BrowserContext,
    Dialog,
    Download,
    ElementHandle,
    Error,
    FileChooser,
    Page,
    Request,
)

from deskhand.core.effects import Weight
from deskhand.core.errors import DeskhandError
from deskhand.core.pages import Move
from deskhand.host.browser.outline import Outline
from deskhand.host.browser.traffic import Traffic, address_of

T = TypeVar("T")

ALERT = "The page showed an alert: "
MOST_TABS = 20
LOAD_SECONDS = 30
_REQUEST_SECONDS = 3
_AWAITED = ("document", "xhr", "fetch", "script")


@dataclass(eq=False)
class Tab:
    number: int
    page: Page
    opener: "Tab | None" = None
    outline: Outline = field(default_factory=Outline)
    located: dict[str, ElementHandle] = field(default_factory=dict)
    """The element that was judged last, by its ref."""
    dialog: Dialog | None = None
    chooser: FileChooser | None = None
    """It has asked a person for a file."""
    weight: Weight | None = None
    """Of the last move, which may be what a dialog asks about once more."""
    trail: list[tuple[Move, str]] = field(default_factory=list)
    """The moves since it was loaded that can be made again, each with its control's landmark."""
    loaded: str = ""
    """Its address before those."""
    live: bool = False
    """It has a WebSocket, so a click may change something without any request."""
    stuck: bool = False
    inherited: str = ""
    """The site of the page that opened it, which can write into it while it has no address."""

    @property
    def site(self) -> str:
        if address := address_of(self.page.url):
            return address.site
        return self.inherited if self.page.url.startswith("about:") else ""


class Tabs:
    def __init__(self, context: BrowserContext, traffic: Traffic, is_own: Callable[[], bool]) -> None:
        self.all: list[Tab] = []
        self.downloads: list[Download] = []
        self.unsaved: list[Download] = []
        """The last one, which can still be saved under another path."""
        self.receiver: Callable[[Download], None] | None = None
        """Takes a person's downloads, which no step will save."""
        self.notes: list[str] = []
        self.requests = 0
        self.gone = False
        self._context, self._traffic, self._is_own = context, traffic, is_own
        self._numbers = count(1)
        self._pending: dict[Request, float] = {}
        self._popups = 0
        self._stirred = asyncio.Event()
        self._unfinished: set[asyncio.Future[Any]] = set()
        self._active = self._add(context.pages[0])
        context.on("page", self._on_page)
        context.on("request", self._on_request)
        context.on("requestfinished", self._on_answer)
        context.on("requestfailed", self._on_answer)
        context.on("close", self._on_end)

    @property
    def active(self) -> Tab:
        return self._active

    @property
    def busy(self) -> bool:
        return bool(self._pending) or self._popups < self._traffic.popups

    def switch(self, tab: Tab) -> None:
        self._active = tab
        self._stirred.set()

    def numbered(self, text: str) -> Tab:
        if tab := next((each for each in self.all if str(each.number) == text.strip()), None):
            return tab
        numbers = ", ".join(str(each.number) for each in self.all)
        raise DeskhandError(f"Give a tab's number as `text`. The tabs are: {numbers}.")

    async def new(self) -> Tab:
        if len(self.all) >= MOST_TABS:
            raise DeskhandError(f"{MOST_TABS} tabs are open, which is the most. Close one first.")
        page = await self._context.new_page()
        return next(tab for tab in self.all if tab.page is page)

    async def close(self, tab: Tab) -> None:
        if self.all == [tab]:
            await self.new()
        await tab.page.close()

    def urls(self, with_frames: bool) -> list[str]:
        return [
            f.url for tab in self.all for f in (tab.page.frames if with_frames else [tab.page.main_frame])
        ]

    async def unless_dialog(self, tab: Tab, work: Awaitable[T]) -> T | None:
        """A page answers nothing while it has a dialog open, not even that the click was made."""
        self._unfinished.add(working := asyncio.ensure_future(work))
        working.add_done_callback(self._on_finished)
        await self.until(lambda: working.done() or bool(tab.dialog), LOAD_SECONDS + 5)
        if not working.done() and not tab.dialog:
            tab.stuck = True
            raise DeskhandError("The page does not answer. Open it again with browser_open.")
        return working.result() if working.done() else None

    async def until(self, condition: Callable[[], object], seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition() and not self.gone:
                    self._stirred.clear()
                    await self._stirred.wait()

    def begin(self) -> None:
        """What was under way before a step, such as a long poll, is not waited for."""
        self._pending.clear()
        self._popups = self._traffic.popups

    async def settle(self, halt: asyncio.Event) -> None:
        """Until what the step has set off has been loaded, or has had its time."""
        began = time.monotonic()
        while not halt.is_set() and not self.gone and not self.active.dialog:
            waited = time.monotonic() - began
            opening = self._popups < self._traffic.popups
            if not any(waited < most for most in (*self._pending.values(), *[LOAD_SECONDS] * opening)):
                break
            self._stirred.clear()
            await self.until(self._stirred.is_set, 0.1)
        self.begin()

    def _add(self, page: Page) -> Tab:
        self.all.append(tab := Tab(next(self._numbers), page))
        page.on("dialog", lambda dialog: self._on_dialog(tab, dialog))
        page.on("popup", lambda popup: self._on_popup(tab, popup))
        page.on("download", self._on_download)
        page.on("filechooser", lambda asked: setattr(tab, "chooser", asked if self._traffic.person else None))
        page.on("close", lambda _: self._on_close(tab))
        page.on("crash", lambda _: setattr(tab, "stuck", True))
        page.on("websocket", lambda _: setattr(tab, "live", True))
        page.on("domcontentloaded", lambda _: self._on_load(tab))
        return tab

    def _on_page(self, page: Page) -> None:
        if self._is_own():
            return
        self._popups += 1
        if (url := page.url.partition("#")[0]) in self._traffic.unwanted or len(self.all) >= MOST_TABS:
            self._traffic.unwanted.discard(url)
            self._unfinished.add(closing := asyncio.ensure_future(page.close()))
            closing.add_done_callback(self._on_finished)
            return
        tab = self._add(page)
        tab.opener, tab.loaded = self._active, page.url
        self.switch(tab)

    def _on_popup(self, opener: Tab, page: Page) -> None:
        for tab in (each for each in self.all if each.page is page):
            tab.opener, tab.inherited = opener, opener.site

    def _on_load(self, tab: Tab) -> None:
        tab.trail, tab.located, tab.loaded, tab.chooser = [], {}, tab.page.url, None

    def _on_close(self, tab: Tab) -> None:
        self.all.remove(tab)
        if tab is self._active and self.all:
            self.switch(tab.opener if tab.opener in self.all and tab.opener else self.all[-1])
        self._stirred.set()

    async def _on_dialog(self, tab: Tab, dialog: Dialog) -> None:
        if dialog.type in ("confirm", "prompt"):
            tab.dialog = dialog
            self._stirred.set()
            return
        if dialog.type == "alert" and not self._traffic.policy.withholding("site", tab.site):
            self.notes = [*self.notes[-4:], f"{ALERT}{dialog.message[:500]}"]
        with suppress(Error):
            await dialog.accept()

    def _on_download(self, download: Download) -> None:
        (self.receiver or self.downloads.append)(download)
        self._popups += 1
        self._stirred.set()

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _AWAITED:
            self.requests += 1
            self._pending[request] = LOAD_SECONDS if _is_decisive(request) else _REQUEST_SECONDS

    def _on_answer(self, request: Request) -> None:
        if self._pending.pop(request, None):
            self._stirred.set()

    def _on_finished(self, work: asyncio.Future[Any]) -> None:
        self._unfinished.discard(work)
        if not work.cancelled():
            work.exception()  # Nobody waits any more for a click that opened a dialog.
        self._stirred.set()

    def _on_end(self, _: BrowserContext) -> None:
        self.gone = True
        self._stirred.set()


def _is_decisive(request: Request) -> bool:
    """A tab's own page is worth a longer wait than an advertisement's, or a poll."""
    with suppress(Error):
        return request.is_navigation_request() and not request.frame.parent_frame
    return False
