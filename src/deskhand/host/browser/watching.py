"""The browser as a person watches and works it."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from playwright.async_api import CDPSession, Error, Page

from deskhand.core.codec import Json
from deskhand.core.errors import DeskhandError
from deskhand.core.pages import Move
from deskhand.core.scenes import Frame, Gesture, Keys, Pointer, Scene, Typing, Wheel
from deskhand.host.browser import aiming
from deskhand.host.browser.chromium import HEIGHT, WIDTH
from deskhand.host.browser.hiding import Secrets
from deskhand.host.browser.tabs import Tab, Tabs

_WAIT_SECONDS = 3
_LOOK_SECONDS = 2


class Watching:
    def __init__(self, tabs: Tabs, secrets: Secrets, scene: Callable[..., Scene]) -> None:
        self._tabs, self._secrets, self._scene = tabs, secrets, scene
        self._page: Page | None = None
        self._session: CDPSession | None = None
        self._number, self._jpeg = 0, ""
        self._unanswered: list[int] = []
        self._arrived, self._casting = asyncio.Event(), asyncio.Lock()
        self._last: tuple[str, tuple[str, ...]] | None = None
        self._asked = ""

    async def frame(self, after: int) -> Frame | None:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_WAIT_SECONDS):
                while not self._tabs.gone:
                    self._arrived.clear()
                    await self._cast()
                    if self._jpeg and self._number > after:
                        return Frame(
                            self._number, self._jpeg, WIDTH, HEIGHT, self._asked or await self._title()
                        )
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._arrived.wait(), 0.25)
        return None

    async def _cast(self) -> None:
        """Chromium waits for an answer to its frames, so a screen that nobody watches costs nothing."""
        async with self._casting:
            tab = self._tabs.active
            # The browser's own dialogs are not drawn in the page.
            if (asked := f"{tab.dialog.message} [Enter / Esc]" if tab.dialog else "") != self._asked:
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
            return self._secrets.hide(await asyncio.wait_for(tab.page.title(), 0.5))
        return tab.outline.title

    async def follow(self, gestures: Sequence[Gesture]) -> tuple[Scene, ...]:
        scenes = []
        for gesture in gestures:
            tab = self._tabs.active
            with suppress(Error):  # A key that Chromium does not know, or a tab that has closed.
                if tab.dialog:
                    scenes += await self._answer(tab, gesture)
                else:
                    scenes += await self._worked(tab, gesture)
                    await self._tabs.unless_dialog(tab, _do(tab.page, gesture))
        return tuple(scenes)

    async def _answer(self, tab: Tab, gesture: Gesture) -> list[Scene]:
        dialog = tab.dialog
        if not dialog or gesture not in (Keys("Enter"), Keys("Escape")):
            return []
        accepts, tab.dialog = gesture == Keys("Enter"), None
        await (dialog.accept(dialog.default_value) if accepts else dialog.dismiss())
        return [
            self._scene(
                "accept" if accepts else "dismiss", (f'dialog "{self._secrets.hide(dialog.message)}"',)
            )
        ]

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
        path: tuple[str, ...] = ()
        with suppress(Error, DeskhandError, TimeoutError):
            async with asyncio.timeout(_LOOK_SECONDS):
                target = await aiming.target_of(tab, move, await aiming.locate(tab, move.ref))
            self._secrets.learn(target.found["secrets"])
            path = tuple(map(self._secrets.hide, target.path))
        moves_on = gesture == Keys("Tab")
        self._last = None if moves_on else (action, path)
        return [] if moves_on else [self._scene(action, path, await self._title())]


async def _do(page: Page, gesture: Gesture) -> None:
    match gesture:
        case Pointer(does, x, y, button, clicks):
            await page.mouse.move(x, y)
            if does != "move":
                await (page.mouse.down if does == "down" else page.mouse.up)(
                    button=button, click_count=clicks
                )
        case Wheel(x, y, right, down):
            await page.mouse.move(x, y)
            await page.mouse.wheel(right, down)
        case Keys("Alt+ArrowLeft"):
            await page.evaluate("history.back()")
        case Keys("F5"):
            await page.evaluate("location.reload()")
        case Keys(chord):
            await page.keyboard.press(chord)
        case Typing(text):
            # Key by key for a person's own typing, which some fields listen for; at once for what is pasted.
            await (page.keyboard.type(text) if len(text) == 1 else page.keyboard.insert_text(text))
