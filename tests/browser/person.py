"""Someone at the live picture. They look at the page to know where to point, and send only gestures."""

from contextlib import asynccontextmanager

from deskhand.core.policy import Policy
from deskhand.core.scenes import Keys, Pointer, Scene, Typing
from deskhand.desk.desk import Desk


@asynccontextmanager
async def demonstrating(workspace, url, *rules):
    async with Desk("test") as desk:
        computer, policy = desk.computer("shown", str(workspace)), Policy("workspace", rules)
        try:
            await computer.bring_up(Scene("browser", "", "", 0, url), policy)
            await computer.observe("browser", policy)
            yield Person(computer)
        finally:
            await computer.close()


class Person:
    def __init__(self, computer):
        self.computer, self._worked = computer, []

    @property
    def page(self):
        return self.computer._steps.screens["browser"].tabs.active.page

    async def sees(self, words):
        await self.page.get_by_text(words).first.wait_for()

    async def point(self, what, across=0.5):
        found = self.page.locator(what) if isinstance(what, str) else what
        await found.scroll_into_view_if_needed()
        box = await found.bounding_box()
        return box["x"] + box["width"] * across, box["y"] + box["height"] / 2

    async def click(self, what, times=1, across=0.5):
        at = await self.point(what, across)
        ups_and_downs = [Pointer(does, *at, clicks=n + 1) for n in range(times) for does in ("down", "up")]
        await self.does(Pointer("move", *at), *ups_and_downs)

    async def types(self, text):
        await self.does(*map(Typing, text))

    async def presses(self, *chords):
        await self.does(*map(Keys, chords))

    async def does(self, *gestures):
        await self.computer.follow(gestures)
        self._worked += await self.computer.observed(False)

    async def is_told(self, words):
        number = 0
        for _ in range(40):
            if (frame := await self.computer.frame(number)) and words in f"{frame.title} {frame.prompt}":
                return
            number = frame.number if frame else number
        raise AssertionError(f"The screen never said {words}")

    async def finish(self):
        return [*self._worked, *await self.computer.observed(True)]
