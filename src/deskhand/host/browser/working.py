"""One step in an open browser: check that it is what was judged, act, wait, and say what changed."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from playwright.async_api import Error

from deskhand.core.effects import Handle, Read, View, Write
from deskhand.core.errors import DeskhandError
from deskhand.core.orders import OpenPage, Report, WorkPage
from deskhand.core.pages import Move
from deskhand.core.scenes import Scene
from deskhand.host import scenes
from deskhand.host.browser import aiming, downloads, moves, paging, telling
from deskhand.host.browser.aiming import Spot, Target
from deskhand.host.browser.browser import Browser
from deskhand.host.browser.outline import Outline, squeezed
from deskhand.host.browser.tabs import Tab
from deskhand.host.browser.traffic import address_of
from deskhand.host.permit import Permit

Saving = Callable[[list[str], Callable[[], Awaitable[Report]]], Awaitable[Report]]
"""Runs a write to these paths as the step's checkpointed change."""

EXPECT_SECONDS = 10
_LATE_SECONDS = 0.5
_ENTRIES = ("fill", "type", "select", "check", "uncheck", "upload")


@dataclass
class Working:
    browser: Browser
    permit: Permit
    halt: asyncio.Event
    saving: Saving
    said: list[str] = field(default_factory=list)

    async def open(self, action: OpenPage) -> Report:
        browser, traffic = self.browser, self.browser.traffic
        address = address_of(action.url)
        if not address or View("site", address.site) not in self.permit.order.effects:
            raise DeskhandError("This is not the site that was checked, so it was not opened.")
        traffic.entered.add(address.site)
        unsent, traffic.unsent = traffic.unsent, None
        traffic.resend = unsent if unsent and unsent["method"] == "POST" else None
        if action.new_tab and browser.tabs.active.site:
            await browser.tabs.new()
        failed = await self.go(action.url)
        traffic.resend = None
        outline = await self.settled()
        saved = await self._save_downloads(None)
        scene = replace(browser.scene("open"), name=address.site)
        if failed and not saved:
            notes = telling.notes(browser.tabs, traffic)
            return Report(browser.secrets.hide("\n".join(notes) or failed), "failed", scene=scene)
        return _with(
            await browser.report(self.said, telling.first_look(outline, action.tokens), scene), saved
        )

    async def go(self, url: str) -> str:
        """Returns why no page came, if none did."""
        going, halting = asyncio.ensure_future(self.browser.go(url)), asyncio.ensure_future(self.halt.wait())
        await asyncio.wait((going, halting), return_when=asyncio.FIRST_COMPLETED)
        halting.cancel()
        if not going.done():
            going.cancel()
            raise DeskhandError("It was stopped while the page loaded.")
        try:
            going.result()
        except Error as error:
            if "Download is starting" in error.message:
                await self.browser.tabs.until(lambda: self.browser.tabs.downloads, EXPECT_SECONDS)
            return moves.explained(error)
        return ""

    async def work(self, action: WorkPage) -> Report:
        browser, move = self.browser, action.move
        tab = browser.tabs.active
        before = tab.outline
        target = await browser.target(move)
        self._require(target)
        scene = browser.scene(target.handle.action if target.handle else move.action, target.path)
        scene = replace(scene, credential=move.credential)
        landmark, sent = before.landmarks().get(move.ref, ""), browser.traffic.sent
        trail = tab.trail  # A page that loads begins another.
        failed = await self.make(move, target)
        after, met = await self._outcome(action, tab, before, bool(failed))
        if tab.trail is trail:
            _extend_trail(tab, move, target, landmark, quiet=not failed and sent == browser.traffic.sent)
        saved = await self._save_downloads(move.text if move.action == "download" and not failed else None)
        met = met or bool(saved and action.expect and squeezed(action.expect) in squeezed(saved.text))
        earlier = Outline() if move.action == "wait" else before
        verdict, verified = _verdict(action.expect if not failed else "", earlier, after, met)
        same_page = browser.tabs.active is tab and (after.url, after.title) == (before.url, before.title)
        changed = paging.changes(before, after) if same_page else "Changed: another page is shown."
        unchanged = (
            ""
            if saved or tab.dialog or failed or browser.traffic.stopped
            else "Nothing on the page has changed."
        )
        head = [failed or _done(move, target), *self.said, verdict, changed or unchanged]
        report = await browser.report(
            head, telling.first_look(after, action.tokens), await self._shot(scene, target)
        )
        if failed or (action.expect and not met):
            report = replace(report, outcome="failed")
        return _with(replace(report, verified=verified), saved)

    def _require(self, target: Target) -> None:
        """Other contents of a form matter only where a person has confirmed them."""
        order = self.permit.order

        def judged(effect: object) -> object:
            loose = isinstance(effect, Handle) and order.policy.judge(effect).verdict != "confirm"
            return replace(effect, holds="") if loose and isinstance(effect, Handle) else effect

        if not set(map(judged, target.aim.effects)) <= set(map(judged, order.effects)):
            raise DeskhandError(
                "Nothing was done: the control, or what its form holds, is no longer what was checked. "
                "Look again with browser_read."
            )

    async def make(self, move: Move, target: Target) -> str:
        """Returns why it could not be made, if so."""
        tab, tabs = self.browser.tabs.active, self.browser.tabs
        try:
            if move.action in ("accept", "dismiss") and (dialog := tab.dialog):
                tab.dialog = None
                await (
                    dialog.accept(move.text or dialog.default_value) if target.handle else dialog.dismiss()
                )
            elif move.action == "switch_tab":
                tabs.switch(tabs.numbered(move.text))
            elif move.action == "close_tab":
                await tabs.close(tabs.numbered(move.text) if move.text else tab)
            elif target.spot:
                await tabs.unless_dialog(tab, self._operate(tab, move, target, target.spot))
            elif move.action != "wait":
                await tabs.unless_dialog(tab, self._browse(tab, move))
        except Error as error:
            if tabs.gone:
                raise
            return "" if moves.was_made(error) else f"It failed. {moves.explained(error)}"
        finally:
            tab.weight = target.handle.weight if target.handle else None
        return ""

    async def _operate(self, tab: Tab, move: Move, target: Target, spot: Spot) -> None:
        browser, text, file = self.browser, move.text, None
        browser.traffic.operating(aiming.site_of(spot.frame))
        if move.credential:
            # The element is bound to its document, so no other site's field can come in its place.
            secret = target.found["secret"]
            text = await browser.credentials.value(move.credential, spot.frame.url, password=secret)
        elif move.action == "upload":
            file = await moves.payload(browser.site, self.permit.require(Read, move.text).path)
        elif move.action in ("press", "type") and move.ref:
            # Keys go to whatever has the focus, which a ref does not always take.
            await spot.element.focus()
            if (await browser.target(replace(move, ref=""))).aim.effects[0] != target.aim.effects[0]:
                raise DeskhandError(f"{move.ref} does not take the focus, so no key was pressed.")
        await moves.make(tab.page, move, target, text, file)

    async def _browse(self, tab: Tab, move: Move) -> None:
        page = tab.page
        [spot] = [await aiming.locate(tab, move.ref)] if move.ref else await aiming.whole(page.main_frame)
        if move.action == "hover":
            await moves.hover(page, spot)
        elif move.action == "scroll" and move.ref and not move.text:
            await spot.element.scroll_into_view_if_needed()
        elif move.action == "scroll":
            await spot.run("scroll", move.text or "down")
        elif move.action == "back":
            await page.go_back(wait_until="commit")

    async def settled(self) -> Outline:
        """Taken again if the page has asked for more meanwhile."""
        tabs = self.browser.tabs
        for _ in range(3):
            await tabs.settle(self.halt)
            requests = tabs.requests
            outline = await self.browser.see()
            if tabs.requests == requests and not tabs.busy:
                break
        return outline

    async def _outcome(
        self, action: WorkPage, tab: Tab, before: Outline, failed: bool
    ) -> tuple[Outline, bool]:
        """The page once it shows what was expected, or else any change. Some answer only after a timer."""
        tabs, move, expected = self.browser.tabs, action.move, squeezed(action.expect)
        long = expected or move.action == "wait" or (move.action == "download" and move.ref)
        deadline = time.monotonic() + (0 if failed else EXPECT_SECONDS if long else _LATE_SECONDS)
        while True:
            after = await self.settled()
            seen = "" if telling.unseen(tabs.active, self.browser.traffic) else _shown(after, tabs.notes)
            met = bool(expected) and expected in seen
            new = seen.count(expected) > _shown(before, ()).count(expected) or move.action == "wait"
            stirred = tabs.active is not tab or after.lines != before.lines or tabs.notes
            over = tabs.downloads or tabs.active.dialog or self.browser.traffic.stopped or self.halt.is_set()
            done = met and (new or stirred) if expected else stirred and move.action != "download"
            if done or over or time.monotonic() >= deadline:
                return after, met
            await asyncio.sleep(0.15)

    async def _shot(self, scene: Scene, target: Target) -> Scene:
        """What a weighty control led to is worth a picture in the record."""
        if target.handle and target.handle.weight and not self.browser.tabs.active.dialog:
            with suppress(Error):
                return replace(
                    scene, screenshot=scenes.keep(self.browser.site, await self.browser.screenshot())
                )
        return scene

    async def _save_downloads(self, path: str | None) -> Report | None:
        """The last one under `path`, if that is given. One that may not be written without asking waits."""
        tabs, files = self.browser.tabs, dict[str, Path]()
        arrived, tabs.downloads = tabs.downloads[: downloads.MOST_AT_ONCE], []
        if path and not (arrived := arrived or tabs.unsaved[-1:]):
            return Report("Nothing was downloaded.", "failed")
        for download in arrived:
            name = downloads.name_of(download)
            try:
                source = await downloads.finished(download, self.halt)
            except DeskhandError as error:
                self.said.append(str(error))
                continue
            named = path and download is arrived[-1] and self.permit.require(Write, path).path
            if place := named or downloads.free_path(self.permit, name, files):
                files[place] = source
            else:
                self.said.append(
                    f"{name} was downloaded but not saved. Use `download` with a path as `text`."
                )
            tabs.unsaved = [download]
        if len(tabs.all) > 1 and arrived and not tabs.active.site:
            await tabs.close(tabs.active)
        if not files:
            return Report() if arrived else None
        return await self.saving(
            list(files), partial(asyncio.to_thread, downloads.save, self.browser.site, files)
        )


def _extend_trail(tab: Tab, move: Move, target: Target, landmark: str, *, quiet: bool) -> None:
    """A move can be made again if it was no weighty one and sent nothing to the site."""
    weighty = target.handle and target.handle.weight
    harmless = move.action in _ENTRIES or (move.action in ("click", "hover") and not tab.live)
    if landmark and quiet and harmless and not weighty:
        tab.trail.append((move, landmark))


def _shown(outline: Outline, notes: Sequence[str]) -> str:
    return outline.words + squeezed(" ".join((outline.url, *notes)))


def _verdict(expect: str, before: Outline, after: Outline, met: bool) -> tuple[str, str]:
    """What the model is told, and what the record says was verified."""
    if not expect:
        return "", ""
    if not met:
        return (
            f"But “{expect}” did not appear. It may still have worked: look before you repeat it.",
            "",
        )
    earlier = _shown(before, ()).count(squeezed(expect))
    if earlier and _shown(after, ()).count(squeezed(expect)) <= earlier:
        return f"“{expect}” was on the page before, too, so it verifies nothing.", ""
    return f"As expected, the page shows “{expect}”.", f"the page shows “{expect}”"


def _done(move: Move, target: Target) -> str:
    return (
        f"Done: {target.handle.action} “{target.handle.control}”."
        if target.handle
        else f"Done: {move.action}."
    )


def _with(report: Report, saved: Report | None) -> Report:
    if not saved:
        return report
    text = "\n".join(filter(None, (saved.text, report.text)))
    outcome = report.outcome if saved.outcome == "done" else saved.outcome
    return replace(saved, text=text, outcome=outcome, scene=report.scene, verified=report.verified)
