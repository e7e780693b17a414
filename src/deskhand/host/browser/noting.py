"""What a move did, whether the agent or a person made it, in the words that would do it again."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from playwright.async_api import Error, Frame

from deskhand.core.codec import Json
from deskhand.core.marks import Mark, Worked
from deskhand.host.browser.aiming import Spot, site_of
from deskhand.host.browser.finding import Finder, places_around
from deskhand.host.browser.hiding import HIDDEN
from deskhand.host.browser.outline import Outline, squeezed
from deskhand.host.browser.scripts import script
from deskhand.host.browser.tabs import ALERT, Tab

_MOST_APPEARED, _LONGEST_APPEARED = 5, 80
_LOOK_SECONDS = 20
_TELLING = ("alert", "status", "heading", "title", "")


@dataclass
class Note:
    """Begun before the move, and ended once the page has answered."""

    finder: Finder
    tab: Tab
    worked: Worked
    before: Outline
    alerts: list[str]
    frame: Frame | None = None
    trace: Json | None = None
    """What finds its row again."""

    @classmethod
    def of(cls, finder: Finder, action: str, spot: Spot | None = None, mark: Mark | None = None) -> Self:
        tab = finder.tabs.active
        worked = Worked("browser", site_of(spot.frame) if spot else tab.site, action, mark)
        return cls(finder, tab, worked, tab.outline, list(finder.tabs.notes))

    async def mark(self, spot: Spot, found: Json | None = None) -> None:
        """`found` is what the page has just said of it, if it was asked."""
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_LOOK_SECONDS):
                await self.finder.tabs.unless_dialog(self.tab, self._mark(spot, found))

    async def _mark(self, spot: Spot, found: Json | None) -> None:
        if not (found := found or await spot.run("noted")):
            return
        finder, (around, _) = self.finder, await places_around(spot.frame)
        whole, places = finder.whole(found, around), (*around, *found["places"])
        always = tuple(name for name, (_, named) in zip(whole.inside, places, strict=True) if named)
        # What was searched for may be the only result now, and one of several next time.
        cells = [squeezed(each) for each in whole.row]
        is_item = found["listed"] or any(
            cell == text or (len(text) > 1 and text in cell) for text in finder.entered for cell in cells
        )
        in_row = replace(whole, inside=always)
        least = in_row if is_item else in_row.keeping(())
        rivals = [(finder.whole(each, around), each["shown"]) for each in found["rivals"]]
        if len(self.tab.page.frames) > 1:
            async with finder.fitting(self.tab, least) as fitting:
                rivals = [(each.mark, each.found["shown"]) for each in fitting]
        # Those of other rows may show when the pointer is there.
        alike = [mark for mark, shown in rivals if shown or mark.row]
        ways = (least, in_row, replace(least, inside=whole.inside), whole)
        mark = min(ways, key=lambda way: max(sum(map(way.fits, alike)), 1))
        self.worked = replace(self.worked, mark=mark, names_row=bool(found["namesRow"]))
        self.frame, self.trace = spot.frame, found["trace"]

    async def ended(self, *seen: Outline) -> Worked:
        """The last of `seen` is the page now. Of earlier ones, only messages count that may have faded."""
        changed = self.tab.outline.lines != self.before.lines
        if (mark := self.worked.mark) and mark.row and changed and not self.tab.dialog:
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(_LOOK_SECONDS):
                    if row := await self.finder.tabs.unless_dialog(self.tab, self._lasting(mark.row)):
                        self.worked = replace(self.worked, mark=mark.keeping(row))
        hidden = self.finder.traffic.policy.withholding("site", self.finder.tabs.active.site)
        return replace(self.worked, appeared=() if hidden or not seen else self._appeared(seen))

    async def _lasting(self, row: tuple[str, ...]) -> tuple[str, ...]:
        """The cells that the move left as they were. Nothing if the row cannot be told from others now."""
        if not (self.frame and self.trace):
            return ()
        hide = self.finder.secrets.hide
        rows = [set(map(hide, each)) for each in await self.frame.evaluate(script("rowsNow"), self.trace)]
        own = (cells for cells in rows if not cells.isdisjoint(self.trace["only"]))
        kept = sorted((tuple(each for each in row if each in cells) for cells in own), key=len, reverse=True)
        return kept[0] if kept and len(kept[0]) * 2 >= len(row) else ()

    def _appeared(self, seen: tuple[Outline, ...]) -> tuple[str, ...]:
        alerts = (each for each in self.finder.tabs.notes if not any(each is old for old in self.alerts))
        texts = [("alert", self.finder.secrets.hide(each.removeprefix(ALERT))) for each in alerts]
        texts += [each for outline in seen[:-1] for each in outline.texts if each[0] in ("alert", "status")]
        known = set(self.before.texts)
        texts += [each for each in seen[-1].texts if each[0] in _TELLING and each not in known]
        found: dict[str, None] = {}
        old = self.before.words + squeezed(self.worked.text)
        for _, text in sorted(texts, key=lambda each: _TELLING.index(each[0])):
            if _could_be_expected(text) and squeezed(text) not in old:
                found[text] = None
                if len(found) == _MOST_APPEARED:
                    break
        return tuple(found)


def _could_be_expected(text: str) -> bool:
    """What ends in dots says that the page is still at work."""
    short = 1 < len(text) <= _LONGEST_APPEARED
    return short and any(map(str.isalpha, text)) and not text.endswith(("…", "...")) and HIDDEN not in text
