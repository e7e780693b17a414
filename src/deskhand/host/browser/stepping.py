"""A task's way to its browser, which is started when a step needs it and brought back to where it was."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count

from playwright.async_api import Error

from deskhand.core.effects import Handle, Read, View
from deskhand.core.errors import DeskhandError
from deskhand.core.marks import Hand
from deskhand.core.orders import OpenPage, Order, ReadTab, Report, WorkPage
from deskhand.core.pages import Aim, Move
from deskhand.core.policy import Policy
from deskhand.core.scenes import Scene
from deskhand.host.browser import bookmarks, extracting, moves
from deskhand.host.browser.bookmarks import Bookmark
from deskhand.host.browser.browser import NO_PAGE, Browser
from deskhand.host.browser.working import Saving, Working
from deskhand.host.permit import Permit
from deskhand.host.screens import Screen
from deskhand.host.site import Site

_REOPENED = "The browser had been closed, so this tab was loaded anew and its entries were made again."
_NOT_AS_IT_WAS = "The browser had been closed, and its form did not come back as it was, so nothing was done."
_DIED = "The browser has ended unexpectedly. Open the page again with browser_open, and see how things stand."


class Browsing:
    def __init__(self, site: Site, screens: dict[Hand, Screen]) -> None:
        self._site, self._screens = site, screens
        self._turn = asyncio.Lock()
        self._requests = 0

    @property
    def _open(self) -> Browser | None:
        found = self._screens.get("browser")
        return found if isinstance(found, Browser) and not found.tabs.gone else None

    async def aim(self, move: Move) -> Aim:
        async with self._turn:
            if not (browser := self._open):
                return self._as_it_was(move)
            try:
                target = await browser.target(move)
            except Error as error:
                await browser.feel_pulse()
                raise DeskhandError(browser.secrets.hide(moves.explained(error))) from None
            browser.aimed = move, target, time.monotonic()
            return target.aim

    def _as_it_was(self, move: Move) -> Aim:
        """Nothing is loaded before the gate has decided. The step then checks that all is as it was."""
        if not (bookmark := bookmarks.left(self._site)):
            raise DeskhandError(_DIED if "browser" in self._screens else NO_PAGE)
        if bookmark.aimed and bookmark.aimed[0] == move:
            return bookmark.aimed[1]
        if move.action == "wait":
            return Aim((View("site", bookmark.site),))
        raise DeskhandError(
            f"The browser was closed meanwhile, at {bookmark.url}. browser_read brings it back."
        )

    async def perform(
        self, permit: Permit, action: OpenPage | WorkPage | ReadTab, halt: asyncio.Event, saving: Saving
    ) -> Report:
        async with self._turn:
            try:
                bookmark = None if self._open else bookmarks.left(self._site)
                working = Working(await self._ready(permit.order.policy, bookmark), permit, halt, saving)
                working.browser.traffic.allowed = set(_sites(permit.order))
                if bookmark and not isinstance(action, OpenPage):
                    with suppress(DeskhandError):  # It had no recording, or that has ended.
                        await working.browser.record(bookmark.recording)
                    await _bring_back(working, bookmark)
                    await _require_entries(working.browser, bookmark, action)
                if isinstance(action, ReadTab):
                    return await extracting.read(working.browser, action, permit.order.step, working.said)
                return await (working.open(action) if isinstance(action, OpenPage) else working.work(action))
            except (Error, DeskhandError) as error:
                if self._open:
                    await self._open.feel_pulse()
                return self._failure(permit.order, error)
            finally:
                if self._open:
                    self._open.aimed = None
                    self._open.tabs.active.located.clear()
                    if self._open.tabs.requests != self._requests:  # No login comes without one.
                        self._requests = self._open.tabs.requests
                        self._open.save_logins_soon()

    async def bring_up(self, scene: Scene, policy: Policy) -> Browser:
        """For a person, who may come long after the browser was closed."""
        async with self._turn:
            if self._open:
                return self._open
            bookmark = bookmarks.left(self._site)
            browser = await self._ready(policy, bookmark)
            await browser.return_to(replace(scene, address=bookmark.url) if bookmark else scene)
            return browser

    async def _ready(self, policy: Policy, bookmark: Bookmark | None) -> Browser:
        if not (browser := self._open):
            if dead := self._screens.pop("browser", None):
                await dead.close()
            browser = await Browser.start(self._site, policy)
            browser.numbers = dead.numbers if isinstance(dead, Browser) else browser.numbers
            browser.numbers = count(bookmark.next_ref) if bookmark else browser.numbers
            bookmarks.forget(self._site)
            self._requests = 0
        self._screens.pop("browser", None)
        self._screens["browser"] = browser
        browser.traffic.policy, browser.traffic.person = policy, False
        await browser.syncing.catch_up()
        browser.tabs.begin()
        return browser

    def _failure(self, order: Order, error: Error | DeskhandError) -> Report:
        text = moves.explained(error) if isinstance(error, Error) else str(error)
        if browser := self._open:
            return Report(browser.secrets.hide(text), "failed", scene=browser.scene())
        name = next(iter(_sites(order)), "")
        died = "browser" in self._screens
        return Report(_DIED if died else text, "failed", scene=Scene("browser", name, "", time.time()))


def _sites(order: Order) -> list[str]:
    return [each.name for each in order.effects if isinstance(each, View | Handle)]


async def _bring_back(working: Working, bookmark: Bookmark) -> None:
    browser = working.browser
    if bookmarks.is_spent(browser.site, bookmark.url):
        raise DeskhandError(
            f"The browser had been closed. {bookmark.url} was not loaded again, since that could repeat "
            "what was confirmed. Open another page of the site, and see how things stand."
        )
    browser.traffic.entered.add(bookmark.site)
    if failed := await working.go(bookmark.url):
        raise DeskhandError(f"The browser had been closed, and {bookmark.url} did not load again. {failed}")
    with suppress(DeskhandError):  # The step's own check then finds the form to be another.
        for move, landmark in bookmark.trail:
            refs = {mark: ref for ref, mark in (await working.settled()).landmarks().items()}
            await _repeat(working, replace(move, ref=refs.get(landmark, move.ref)), landmark)
    outline = await working.settled()
    old = {landmark: ref for ref, landmark in bookmark.landmarks.items()}
    outline.controls = {
        old.get(mark, ref): outline.controls[ref] for ref, mark in outline.landmarks().items()
    }
    await browser.see()
    working.said.append(_REOPENED)


async def _require_entries(browser: Browser, bookmark: Bookmark, action: WorkPage | ReadTab) -> None:
    """No model looks at the page before a recorded move, so even a light one needs its form as it was."""
    if isinstance(action, WorkPage) and action.move.mark and bookmark.aimed:
        move, aim = bookmark.aimed
        if move == action.move and (await browser.target(move)).aim.preview != aim.preview:
            raise DeskhandError(_NOT_AS_IT_WAS)


async def _repeat(working: Working, move: Move, landmark: str) -> None:
    """It was allowed before. It is given up if it has become weighty, or a rule now forbids it."""
    browser, order = working.browser, working.permit.order
    target = await browser.target(move)
    reads = (Read(browser.site.place(move.text, writing=False)),) if move.action == "upload" else ()
    if any(order.policy.judge(each).verdict in ("confirm", "deny") for each in (*target.aim.effects, *reads)):
        raise DeskhandError("It needs a person now.")
    if any(order.policy.judge(each).verdict != "allow" for each in reads):
        raise DeskhandError("The file has to be asked for again.")
    if failed := await replace(working, permit=Permit(browser.site, replace(order, effects=reads))).make(
        move, target
    ):
        raise DeskhandError(failed)
    browser.tabs.active.trail.append((move, landmark))
