"""One task's open browser: what it shows, and what a move would touch."""

import asyncio
import time
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from itertools import count
from typing import Self

from playwright.async_api import BrowserContext, Error

from deskhand.core.codec import Json
from deskhand.core.effects import Handle, View
from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.marks import Mark, Worked
from deskhand.core.messages import Image
from deskhand.core.orders import Report
from deskhand.core.pages import Aim, Move
from deskhand.core.policy import Policy
from deskhand.core.scenes import Frame, Gesture, Scene
from deskhand.core.wording import clipped
from deskhand.host import scenes
from deskhand.host.browser import aiming, bookmarks, chromium, telling
from deskhand.host.browser.aiming import Slipped, Spot, Target
from deskhand.host.browser.credentials import Credentials
from deskhand.host.browser.finding import Finder
from deskhand.host.browser.hiding import Secrets, frame_of
from deskhand.host.browser.logins import Logins
from deskhand.host.browser.moves import PATIENCE_MS
from deskhand.host.browser.observing import Observing
from deskhand.host.browser.outline import Drawing, Outline
from deskhand.host.browser.scripts import script
from deskhand.host.browser.syncing import Syncing
from deskhand.host.browser.tabs import LOAD_SECONDS, Tab, Tabs
from deskhand.host.browser.tapping import Tap
from deskhand.host.browser.traffic import Traffic, address_of
from deskhand.host.browser.watching import Watching
from deskhand.host.identity import local_binding
from deskhand.host.site import Site

NO_PAGE = "No page is open. Open one with browser_open."
SLIPS = 5
"""How often a control is looked for again, in a page that keeps drawing it anew."""
_LOOKS = ("hover", "scroll", "wait", "back")
_SAVE_AFTER_SECONDS, _SNAPSHOT_SECONDS = 2, 5
_MOMENT_SECONDS = 0.05


class Browser:
    def __init__(self, site: Site, context: BrowserContext, traffic: Traffic, ending: AsyncExitStack) -> None:
        self.site, self.traffic, self._context = site, traffic, context
        self.syncing = Syncing(context, Logins(site.folders))
        self.tabs = Tabs(context, traffic, lambda: self.syncing.opening)
        self.secrets = Secrets()
        self.credentials = Credentials(site.folders, self.secrets)
        self._taps: list[Tap] = []
        self.numbers: Iterator[int] = count(1)
        self.aimed: tuple[Move, Target, float] | None = None
        self.finder = Finder(self.tabs, traffic, self.secrets)
        self._watching = Watching(site, self.finder, self.scene, self._by_hand)
        self._session = local_binding().session
        self._ending = ending
        self._saving: asyncio.Task[None] | None = None
        self._save_now = asyncio.Event()
        traffic.shown = self.tabs.urls
        context.set_default_timeout(PATIENCE_MS)
        context.set_default_navigation_timeout(LOAD_SECONDS * 1000)

    @classmethod
    async def start(cls, site: Site, policy: Policy) -> Self:
        async with AsyncExitStack() as ending:
            traffic = Traffic(site.folders, policy)
            ending.push_async_callback(traffic.close)
            running = chromium.running(site.folders, site.settings.browser, traffic.listen())
            context = await ending.enter_async_context(running)
            assert context.browser
            await traffic.watch(await context.browser.new_browser_cdp_session())
            return cls(site, context, traffic, ending.pop_all())

    async def record(self, recording: str) -> None:
        """What the active tab plays, from its next page on."""
        await (tap := Tap(self.site, self.tabs, self.traffic, recording)).start()
        self._taps.append(tap)

    async def feel_pulse(self) -> None:
        """When Playwright's own process dies, no event says so."""
        try:
            await self._context.cookies("http://localhost")
        except Exception:
            self.tabs.gone = True

    async def see(self) -> Outline:
        """Take a new snapshot of the active tab. Behind a dialog, the last one stands."""
        for last in (False, False, True):
            tab = self.tabs.active
            try:
                if not tab.dialog:
                    tab.outline = await self.tabs.unless_dialog(tab, self._draw(tab)) or tab.outline
                break
            except Error as error:  # It went to another page, or closed, meanwhile.
                if last or self.tabs.gone or error.name == "TimeoutError":
                    tab.stuck = True
                    raise
                await asyncio.sleep(0.2)
        return self.tabs.active.outline

    async def _draw(self, tab: Tab) -> Outline:
        page, url = tab.page, tab.page.url
        await self.credentials.meet([frame.url for frame in page.frames])
        # The page's own method waits for a body, which a drawing or an emptied document never has.
        snapshot = page.locator(":root").aria_snapshot_json(mode="ai", timeout=LOAD_SECONDS * 1000)
        tree, fields = await asyncio.gather(snapshot, page.evaluate(script("scan")))
        await self.secrets.blank_fields(page, tree, fields)
        if self.withheld_frames(tab):
            await self._cut_frames(tab, tree)
        if address_of(url) != address_of(page.url):
            raise Error("The page keeps going to other addresses.")
        return Drawing(tab.outline, self.numbers, self.secrets.hide).draw(url, fields["title"], tree)

    def withheld_frames(self, tab: Tab) -> bool:
        return any(self.traffic.policy.withholding("site", aiming.site_of(f)) for f in tab.page.frames[1:])

    async def _cut_frames(self, tab: Tab, nodes: list[Json]) -> None:
        for node in (each for each in nodes if isinstance(each, dict) and "children" in each):
            if node["role"] == "iframe":
                frame = await frame_of(tab.page, node["ref"])
                if not frame or self.traffic.policy.withholding("site", aiming.site_of(frame)):
                    node["children"] = ["(A rule keeps this frame from models.)"]
            await self._cut_frames(tab, node["children"])

    def just_aimed(self, move: Move) -> Target | None:
        """A look of a moment ago is as good as another. After any wait, as for a person, it is not."""
        if move.mark:
            return None
        if self.aimed and self.aimed[0] == move and time.monotonic() - self.aimed[2] < _MOMENT_SECONDS:
            return self.aimed[1]
        return None

    async def target(self, move: Move) -> Target:
        tab = self.tabs.active
        if move.action in ("switch_tab", "close_tab"):
            tab = self.tabs.numbered(move.text) if move.text or move.action == "switch_tab" else tab
            return Target(Aim((View("site", tab.site or "about:blank"),)))
        if move.action in ("accept", "dismiss"):
            return self._hidden(tab, aiming.dialog_target(tab, move))
        if tab.dialog and move.action != "wait":
            raise DeskhandError("A dialog is open. First answer it with `accept` or `dismiss`.")
        if move.action in _LOOKS or (move.action == "download" and not (move.ref or move.mark)):
            if move.mark:
                await self.tabs.unless_dialog(tab, self.locate(tab, "", move.mark))
            return Target(Aim((View("site", tab.site or "about:blank"),)))
        if not tab.site:
            raise DeskhandError(NO_PAGE)
        if not (target := await self.tabs.unless_dialog(tab, self._find(tab, move))):
            raise DeskhandError("A dialog is open. First answer it with `accept` or `dismiss`.")
        return self._hidden(tab, target)

    async def locate(self, tab: Tab, ref: str, mark: Mark | None) -> Spot:
        if not mark:
            return await aiming.locate(tab, ref)
        self._refuse_withheld(tab.site)
        return await self.finder.find(tab, mark)

    async def _find(self, tab: Tab, move: Move) -> Target:
        for _ in range(SLIPS):
            with suppress(Slipped):
                return await self._aim(tab, move)
        return await self._aim(tab, move)

    async def _aim(self, tab: Tab, move: Move) -> Target:
        spot = await self.locate(tab, move.ref, move.mark)
        self._refuse_withheld(tab.site, aiming.site_of(spot.frame))
        uses = [self.credentials.check(move.credential, spot.frame.url)] if move.credential else []
        target = await aiming.target_of(tab, move, spot, noting=not move.mark)
        return replace(target, aim=replace(target.aim, effects=(*target.aim.effects, *uses)))

    def _refuse_withheld(self, *sites: str) -> None:
        for site in sites:
            if rule := self.traffic.policy.withholding("site", site):
                raise Refused(telling.withheld(site, rule))

    def _hidden(self, tab: Tab, target: Target) -> Target:
        """Without any password, since all of this is recorded."""
        if target.handle:
            self._refuse_withheld(tab.site)
        self.secrets.learn(target.found.get("secrets", ()))
        hide, aim = self.secrets.hide, target.aim
        effects = (replace(e, control=hide(e.control)) if isinstance(e, Handle) else e for e in aim.effects)
        return replace(
            target,
            aim=Aim(tuple(effects), hide(aim.preview), hide(aim.particulars)),
            path=tuple(map(hide, target.path)),
        )

    async def screenshot(self) -> bytes:
        tab = self.tabs.active
        covers = await self.secrets.covers(tab.page)
        return await tab.page.screenshot(
            type="jpeg", quality=70, mask=covers, mask_color="#777", timeout=20_000
        )

    def scene(self, action: str = "", control: tuple[str, ...] = (), title: str | None = None) -> Scene:
        tab = self.tabs.active
        title = tab.outline.title if title is None else title
        address = clipped(self.secrets.hide(tab.page.url), 2000)
        return Scene("browser", tab.site, title, time.time(), address, action, control, session=self._session)

    async def report(self, head: Sequence[str], body: str, scene: Scene, picture: bytes = b"") -> Report:
        """`body` and `picture` are of the page, and go to the model only if they may."""
        tab = self.tabs.active
        stored = await self.credentials.meet([frame.url for frame in tab.page.frames])
        scene = replace(scene, snapshot=self._keep(tab.outline))
        scene = replace(scene, screenshot=scenes.keep(self.site, picture)) if picture else scene
        notes = telling.notes(self.tabs, self.traffic)
        if why := telling.unseen(tab, self.traffic):
            return Report(self.secrets.hide("\n".join([*notes, why])), scene=scene)
        heading = telling.heading(self.tabs, self.traffic, stored)
        text = "\n".join(filter(None, [*head, *notes])) + (
            f"\n\n{heading}\n{body}" if body or tab.dialog else ""
        )
        images = (Image("image/jpeg", b64encode(picture).decode()),) if picture else ()
        sent = replace(scene, to_model=("screenshot",) if picture else ("snapshot",))
        return Report(self.secrets.hide(text.strip()), images=images, scene=sent)

    def save_logins_soon(self) -> None:
        """Apart from the step, which need not wait for it."""

        async def save() -> None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._save_now.wait(), _SAVE_AFTER_SECONDS)
            with suppress(Error, DeskhandError, OSError):  # The next step meets the same fault, and tells it.
                await self.syncing.sync()

        if not self._saving or self._saving.done():
            self._saving = asyncio.create_task(save())

    async def go(self, url: str) -> int:
        """Returns the status of the answer, or 0."""
        tab = self.tabs.active
        if tab.stuck or tab not in self.tabs.all:
            await self.tabs.new()
            await tab.page.close()
        elif dialog := tab.dialog:
            tab.dialog = None
            await dialog.dismiss()
        tab = self.tabs.active
        tab.weight = None
        answer = await self.tabs.unless_dialog(tab, tab.page.goto(url, wait_until="domcontentloaded"))
        return answer.status if answer else 0

    async def frame(self, after: int) -> Frame | None:
        return await self._watching.frame(after)

    async def follow(self, gestures: Sequence[Gesture]) -> tuple[Scene, ...]:
        self.traffic.person, self.aimed = True, None
        self.tabs.active.trail.clear()
        self.tabs.active.weight = None
        self.save_logins_soon()
        return await self._watching.follow(gestures)

    async def _by_hand(self, scene: Scene, target: Target) -> Scene:
        """With the page as it is before the person works that control."""
        if target.handle and target.handle.weight:
            bookmarks.spend(self.site, target.by_address, self.tabs.active.page.url)
        with suppress(Error, DeskhandError, TimeoutError):
            outline = await asyncio.wait_for(self.see(), _SNAPSHOT_SECONDS)
            scene = replace(scene, snapshot=self._keep(outline))
        # By this name a hand-back decides whether the control may be named to the model.
        framed = target.spot and aiming.site_of(target.spot.frame)
        withheld = self.traffic.policy.withholding("site", scene.name)
        return replace(scene, name=framed) if framed and not withheld else scene

    def _keep(self, outline: Outline) -> str:
        return scenes.keep(self.site, str(outline).encode("utf-8", "replace"))

    async def observe(self, policy: Policy) -> None:
        self.traffic.policy = policy
        self._watching.observing = self._watching.observing or Observing(self.site, self.finder, self.see)

    async def observed(self, last: bool) -> tuple[Worked, ...]:
        async with self._watching.turn:
            observing = self._watching.observing
            self._watching.observing = None if last else observing
            worked = await observing.take(last or self.tabs.gone) if observing else ()
        if observing and self.tabs.gone and not (worked or last):
            raise DeskhandError("The recording has ended, since the browser has closed.")
        return worked

    async def look(self, policy: Policy, tokens: int) -> Report:
        self.traffic.policy, self.traffic.person, self.tabs.active.chooser = policy, False, None
        self.save_logins_soon()
        try:
            outline = await self.see()
        except (Error, DeskhandError):
            return Report("The browser does not answer. Open the page again with browser_open.", "failed")
        return await self.report((), telling.first_look(outline, tokens), self.scene("look"))

    async def return_to(self, scene: Scene) -> bool:
        if not (address := address_of(scene.address)) or self.tabs.gone:
            return False
        if bookmarks.is_spent(self.site, scene.address):
            return False
        self.traffic.allowed.add(address.site)
        self.traffic.entered.add(address.site)
        with suppress(Error, DeskhandError):
            await self.go(scene.address)
            return True
        return False

    async def close(self) -> None:
        try:
            if not self.tabs.gone:
                self._leave_bookmark()
                self._save_now.set()
                await asyncio.gather(*filter(None, [self._saving]))
                with suppress(Exception):  # Whatever has broken, the browser has to end.
                    await asyncio.wait_for(self.syncing.sync(), 10)
        finally:
            self.tabs.gone = True
            await asyncio.gather(*(tap.close() for tap in self._taps))
            if self._saving:
                self._saving.cancel()
            await self._ending.aclose()

    def _leave_bookmark(self) -> None:
        tab = self.tabs.active
        if address_of(tab.page.url) and not telling.unseen(tab, self.traffic):
            url = tab.loaded if tab.trail else tab.page.url
            aimed = (self.aimed[0], self.aimed[1].aim) if self.aimed else None
            recording = next((tap.recording for tap in self._taps if tap.tab is tab), "")
            kept = (tuple(tab.trail), tab.outline.landmarks(), next(self.numbers), aimed, recording)
            bookmarks.leave(self.site, bookmarks.Bookmark(self.secrets.hide(url), tab.site, *kept))
