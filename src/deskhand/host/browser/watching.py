"""The browser as a person watches and works it."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from playwright.async_api import CDPSession, Error, FileChooser, Page

from deskhand.core.codec import Json
from deskhand.core.errors import DeskhandError
from deskhand.core.pages import Aim, Move
from deskhand.core.scenes import Frame, Gesture, Keys, Pointer, Prompt, Scene, Typing
from deskhand.host.browser import aiming, touching
from deskhand.host.browser.asking import Asking
from deskhand.host.browser.chromium import HEIGHT, WIDTH
from deskhand.host.browser.finding import Finder
from deskhand.host.browser.observing import Observing
from deskhand.host.browser.outline import Outline
from deskhand.host.browser.tabs import Tab
from deskhand.host.site import Site

_WAIT_SECONDS = 3
_LOOK_SECONDS = 2
_LOADING = re.compile(r"Loading https?://")


class Watching:
    def __init__(
        self,
        site: Site,
        finder: Finder,
        scene: Callable[..., Scene],
        complete: Callable[[Scene, aiming.Target], Awaitable[Scene]],
    ) -> None:
        self.observing: Observing | None = None
        self.turn = asyncio.Lock()
        """Held for each gesture."""
        self._site, self._scene, self._complete = site, scene, complete
        self._tabs, self._traffic, self._secrets = finder.tabs, finder.traffic, finder.secrets
        self._asking: Asking | None = None
        self._page: Page | None = None
        self._session: CDPSession | None = None
        self._number, self._jpeg = 0, ""
        self._unanswered: list[int] = []
        self._arrived, self._casting = asyncio.Event(), asyncio.Lock()
        self._last: tuple[str, tuple[str, ...]] | None = None
        self._asked: Prompt | None = None

    async def frame(self, after: int) -> Frame | None:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_WAIT_SECONDS):
                while not self._tabs.gone:
                    self._arrived.clear()
                    await self._cast()
                    if self._jpeg and self._number > after:
                        title, site = await self._title(), self._tabs.active.site
                        return Frame(self._number, self._jpeg, WIDTH, HEIGHT, title, site, self._asked)
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._arrived.wait(), 0.25)
        return None

    async def _cast(self) -> None:
        """Chromium waits for an answer to its frames, so a screen that nobody watches costs nothing."""
        async with self._casting:
            tab = self._tabs.active
            asking = self._asked_of(tab)
            if (asked := asking.prompt if asking else None) != self._asked:
                self._asked, self._number = asked, self._number + 1
            if tab.page is not self._page:
                await self._turn_to(tab.page)
            while self._session and self._unanswered:
                await self._session.send("Page.screencastFrameAck", {"sessionId": self._unanswered.pop()})

    async def _turn_to(self, page: Page) -> None:
        if old := self._session:
            self._session = None
            old.remove_listener("Page.screencastFrame", self._on_frame)
            with suppress(Error):
                await old.detach()
        self._unanswered = []
        self._session = await page.context.new_cdp_session(page)
        self._session.on("Page.screencastFrame", self._on_frame)
        await self._session.send("Page.startScreencast", {"format": "jpeg", "quality": 70})
        self._page = page

    def _on_frame(self, frame: Json) -> None:
        self._number, self._jpeg = self._number + 1, frame["data"]
        self._unanswered.append(frame["sessionId"])
        self._arrived.set()

    async def _title(self) -> str:
        tab = self._tabs.active
        with suppress(Error, TimeoutError):
            # That is Playwright's word while a page is on its way, which may turn out to be a download.
            if not tab.dialog and not _LOADING.match(title := await asyncio.wait_for(tab.page.title(), 0.5)):
                return self._secrets.hide(title)
        return tab.outline.title

    async def follow(self, gestures: Sequence[Gesture]) -> tuple[Scene, ...]:
        scenes = []
        for gesture in gestures:
            async with self.turn:
                tab = self._tabs.active
                asking = self._asked_of(tab)
                with suppress(Error):  # A key that Chromium does not know, or a tab that has closed.
                    if asking:
                        scenes += await self._answer(tab, asking, gesture)
                    elif gesture in (Keys("Alt+ArrowLeft"), Keys("F5")):
                        await self._tabs.unless_dialog(tab, self._browse(tab, gesture == Keys("F5")))
                    else:
                        stale = tab.outline
                        scenes += await self._worked(tab, gesture)
                        await self._make(tab, gesture, stale)
        return tuple(scenes)

    async def _make(self, tab: Tab, gesture: Gesture, stale: Outline) -> None:
        observing = self.observing
        touch = await self._tabs.unless_dialog(tab, touching.touch_of(tab, gesture))
        if observing:
            await observing.before(gesture, touch, stale)
        await self._tabs.unless_dialog(tab, touching.make(tab.page, gesture, touch))
        if observing and not tab.dialog:
            await self._tabs.unless_dialog(tab, observing.after(gesture, touch))

    async def _browse(self, tab: Tab, reloads: bool) -> None:
        """Back from the first page of a tab that another has opened closes it."""
        session = await tab.page.context.new_cdp_session(tab.page)
        first = not (await session.send("Page.getNavigationHistory"))["currentIndex"]
        await session.detach()
        action = "open" if reloads else "close_tab" if first and tab.opener else "back"
        if self.observing:
            await self.observing.did(action, tab.page.url.partition("#")[0] * reloads)
        if action == "close_tab":
            await self._tabs.close(tab)
        else:
            # A reload would send a form again, unasked.
            await tab.page.evaluate(
                "location.replace(location.href.split('#')[0])" if reloads else "history.back()"
            )

    def _asked_of(self, tab: Tab) -> Asking | None:
        if not (source := tab.dialog or tab.chooser):
            self._asking = None
        elif not self._asking or self._asking.source is not source:
            self._asking = Asking(self._site, self._traffic, source)
        return self._asking

    async def _answer(self, tab: Tab, asking: Asking, gesture: Gesture) -> list[Scene]:
        source, accepts = asking.source, gesture == Keys("Enter")
        if not accepts and gesture != Keys("Escape"):
            asking.edit(gesture)
            return []
        if isinstance(source, FileChooser):
            path = await asking.give_file(tab, source) if accepts else ""
            tab.chooser = tab.chooser if accepts else None
            if self.observing and not tab.chooser:
                self.observing.chose(path)
            return []
        action, answer = ("accept", asking.answer) if accepts else ("dismiss", "")
        self._secrets.learn([answer] * asking.secret)
        if self.observing:
            await self.observing.did(action, answer, secret=accepts and asking.secret)
        tab.dialog = None
        await (source.accept(answer) if accepts else source.dismiss())
        return [self._scene(action, (f'dialog "{self._secrets.hide(source.message)}"',))]

    async def _worked(self, tab: Tab, gesture: Gesture) -> list[Scene]:
        match gesture:
            case Pointer("down", x, y, clicks=1):
                action, move = "click", Move("click", f"{max(x, 0):.0f},{max(y, 0):.0f}")
            case Keys("Enter"):
                action, move = "press Enter for", Move("press", text="Enter")
            case Typing() | Keys() if not self._last or self._last[0] != "fill" or gesture == Keys("Tab"):
                action, move = "fill", Move("fill")
            case _:
                return []
        target = aiming.Target(Aim(()))
        with suppress(Error, DeskhandError, TimeoutError):
            async with asyncio.timeout(_LOOK_SECONDS):
                target = await aiming.target_of(tab, move, await aiming.locate(tab, move.ref))
            self._secrets.learn(target.found["secrets"])
        path = tuple(map(self._secrets.hide, target.path))
        moves_on = gesture == Keys("Tab")
        self._last = None if moves_on else (action, path)
        return (
            [] if moves_on else [await self._complete(self._scene(action, path, await self._title()), target)]
        )
