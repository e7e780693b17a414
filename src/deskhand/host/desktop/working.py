"""The steps that change something on a desktop, and what they report."""

import asyncio
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from deskhand.core import fencing
from deskhand.core.desktops import LookAtWindow, OpenProgram, WorkWindow
from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.marks import Mark, Worked
from deskhand.core.orders import Report
from deskhand.host.desktop import acting, aiming, marking, outline, pixels, reaching
from deskhand.host.desktop.aiming import Plan, Target
from deskhand.host.desktop.controls import Window
from deskhand.host.desktop.hand import CHANGED, Closed, Desktops
from deskhand.host.desktop.opening import open_program
from deskhand.host.desktop.own import OFF_LIMITS
from deskhand.host.desktop.private import Private
from deskhand.host.desktop.refs import Referent
from deskhand.host.desktop.seat import Seat
from deskhand.host.desktop.telling import Teller, bare_scene, trail
from deskhand.host.desktop.verifying import Verdict, Verifier
from deskhand.host.permit import Permit
from deskhand.host.shell.confinement import Confinement

_LOCKED = "The screen is locked, or another user has it, so nothing was sent."
_GLIDES = 8
"""How often to look at a list that scrolls smoothly, until it stands."""
_BOUNDS_MOVED = (
    "What programs may see or change is no longer what it was when the private desktop started, so it was "
    "closed. Open the program again with desktop_open."
)


@dataclass
class Work:
    desktops: Desktops
    permit: Permit
    halt: asyncio.Event
    confine: Callable[[], Confinement]
    read: tuple[str, ...] = ()
    """The windows that were read after the action."""
    shown: tuple[str, ...] = ()
    """The texts of the one that the model may be told of."""

    async def perform(self, action: OpenProgram | WorkWindow) -> Report:
        where = await self.desktops.where(action)
        teller = self.desktops.teller(self.permit.order.policy, action.viewer, await self.desktops.lit(where))
        try:
            if isinstance(action, OpenProgram):
                opening = Referent(where, os.path.basename(action.program).lower(), "")
                report = await self.desktops.recorded(opening, lambda: self._open(action, opening, teller))
            else:
                referent = await self.desktops.referent(action)
                report = await self.desktops.recorded(referent, lambda: self._work(action, referent, teller))
        finally:
            if seat := self.desktops.opened(where):
                by_ref = isinstance(action, WorkWindow) and isinstance(action.ref, str)
                await seat.rest(self.read, whole=not by_ref)
        return (
            replace(report, refused_hosts=seat.private.newly_refused()) if seat and seat.private else report
        )

    async def _wake(self, *, start: bool) -> Seat | None:
        confinement = await asyncio.to_thread(self.confine)
        seat, _ = await self.desktops.windows("private")
        if seat and seat.private and not seat.private.keeps_to(confinement):
            await self.desktops.drop("private")
            if not start:
                raise Closed(_BOUNDS_MOVED)
            seat = None
        if not seat and start:
            private = await Private.started(self.permit.site.workspace, self.permit.site.scratch, confinement)
            try:
                seat = self.desktops.keep(await Seat.on(private))
            except BaseException:
                await private.end()
                raise
        if seat and seat.private:
            seat.private.allow(self.permit)
            await asyncio.to_thread(seat.private.thaw)
        return seat

    async def _open(self, action: OpenProgram, opening: Referent, teller: Teller) -> Report:
        self.permit.require_command(shlex.join(words := [action.program, *action.arguments]))
        if opening.where == "private":
            await self._wake(start=True)
        seat, _ = await self.desktops.windows(opening.where)
        assert seat
        window = await open_program(seat, words, self.permit.site.workspace, self.halt)
        report = await self._show(seat, window, teller, opening.program)
        behind = [each for each in await seat.windows() if each.pid == window.pid and each.key != window.key]
        told = report.scene and report.scene.to_model
        notes = [
            f"Behind it: {teller.name(seat, each)}."
            for each in behind
            if told and self.desktops.open_to_us(seat, each)
        ]
        worked = Worked(seat.hand, window.program, "open", appeared=marking.appeared((), self.shown))
        scene = report.scene and replace(report.scene, action="open", worked=worked)
        return replace(
            report, text="\n".join([report.text, *notes]), scene=scene, verified="its window opened"
        )

    async def _work(self, action: WorkWindow, referent: Referent, teller: Teller) -> Report:
        target, plan = await self._ready(action, referent, teller)
        seat, verifier = target.seat, Verifier(self.desktops, teller, target, action)
        windows, lines, showed = await seat.windows(), teller.lines(target), await verifier.shows()
        whole = Referent(referent.where, referent.program, target.window.key)
        mark, before = await self._mark(target, plan), self._texts(target, windows)
        fencing.check()
        doing = acting.Doing(self.permit.order, target, self.halt, lambda: self._again(whole))
        try:
            path, trouble = await doing.do(action, plan), ""
        except (DeskhandError, OSError) as error:
            quoting = isinstance(error, acting.Quoting) and teller.withholds(target.window)
            path, trouble = plan.path, "That could not be done, or only in part." if quoting else str(error)
        await seat.settle(target.window.pid, self.halt)
        verdict = (
            Verdict(trouble, failed=True) if trouble else await verifier.verdict(plan, showed, self.halt)
        )
        report, done = await self._changes(target, windows, lines, teller), plan.handles[-1]
        new = () if plan.move == "fill" else marking.appeared(before, self.shown)
        worked = Worked(
            seat.hand, target.window.program, action.move, mark, secret=_secret(plan), appeared=new
        )
        worked = marking.as_far_as_allowed(worked, teller.policy, target.window.title)
        return replace(
            report,
            text="\n".join(filter(None, (verdict.told, report.text))),
            outcome="failed" if verdict.failed else "done",
            verified=verdict.verified,
            scene=report.scene
            and replace(
                report.scene, action=done.action, control=trail(path) or (done.control,), worked=worked
            ),
        )

    async def _mark(self, target: Target, plan: Plan) -> Mark:
        title = marking.title_of(target.window, target.root, self.permit.site.workspace)
        if not (target.path or (plan.points and plan.move != "scroll")) or plan.move in ("menu", "close"):
            return Mark("window", inside=(title,))
        path = marking.whole_control(target.path or plan.path) if target.path or plan.path else ()
        if path and (target.path or path[-1].role in (*marking.WORKABLE, "text")):
            return marking.mark_of(path, title)
        point = pixels.in_picture(target.window, plan.points[0])
        return marking.words_at(await target.words(point), point, title)

    def _texts(self, target: Target, windows: list[Window]) -> list[str]:
        """What is not new when a dialog closes, and shows the window behind it."""
        found: list[str] = []
        for window in (each for each in windows if each.pid == target.window.pid):
            root = target.seat.last_read(window)
            found += marking.texts(marking.title_of(window, root, self.permit.site.workspace), root)
        return found

    async def _ready(self, action: WorkWindow, referent: Referent, teller: Teller) -> tuple[Target, Plan]:
        """Brings the window where the action needs it, and sees that it reaches what the gate judged."""
        target = await self.desktops.find(referent)
        seat, window = target.seat, target.window
        if seat.private:
            await self._wake(start=False)
        blocking = [each for each in await seat.windows() if each.pid == window.pid and each.modal]
        if blocking and blocking[-1].key != window.key and action.move != "wait":
            raise DeskhandError(f"A dialog has to be answered first: {teller.name(seat, blocking[-1])}.")
        if aiming.is_real(action, target):
            await self._take_the_front(action, target)
            target = await self._again(referent)
            if target.path and target.marked and action.move not in ("keys", "type", "close"):
                target = await self._in_view(target, target.path, referent)
        elif seat.private and action.move != "wait":
            target = await self.desktops.find(referent)
        plan = await aiming.plan(action, target)
        if not self.permit.covers(aiming.effects(plan, target)):
            raise DeskhandError(CHANGED)
        return target, plan

    async def _take_the_front(self, action: WorkWindow, target: Target) -> None:
        await self._check_lit(target.seat)
        await asyncio.to_thread(target.seat.display.front, target.window)
        if target.path and action.move in ("keys", "type"):
            await target.seat.reader.focus(target.path[-1])
        if action.move == "keys" and "+" in action.text:
            await target.seat.menus(target.window, anew=True)

    async def _in_view(self, target: Target, path: reaching.Path, referent: Referent) -> Target:
        if reaching.in_view(path):
            return target
        await target.seat.reader.reveal(path[-1])
        for _ in range(_GLIDES):
            await target.seat.settle(target.window.pid, self.halt)
            was, target = path[-1].box, await self._again(referent)
            path = target.path or path
            if path[-1].box == was and reaching.in_view(path):
                return target
        raise DeskhandError("That control could not be brought into view, so it was not clicked.")

    async def _again(self, referent: Referent) -> Target:
        """Just before real input."""
        target = await self.desktops.find(referent)
        await self._check_lit(target.seat)
        return target

    async def _check_lit(self, seat: Seat) -> None:
        if not await self.desktops.lit(seat.where):
            raise DeskhandError(_LOCKED)

    async def _changes(
        self, old: Target, before: list[Window], lines: outline.Lines, teller: Teller
    ) -> Report:
        seat, program, known = old.seat, old.window.program, {each.key for each in before}
        windows = await seat.windows()
        own = [each for each in windows if each.pid == old.window.pid]
        new = [each for each in windows if each.key not in known and self.desktops.open_to_us(seat, each)]
        still = [each for each in own if each.key == old.window.key]
        followed = [each for each in new if each.program == program or seat.private]
        shown = next(reversed(followed or still or own), None)
        notes = (
            []
            if still
            else ["The window has closed." if own or shown else f"The program {program} has closed."]
        )
        notes += [
            f"Also opened: {teller.name(seat, each, titled=each in own)}." for each in new if each != shown
        ]
        if shown:
            was = seat.told.get(shown.key) or ((old.window.title, lines) if shown in still else None)
            report = await self._show(seat, shown, teller, program, was)
        else:
            report = Report(scene=bare_scene(seat, old.window))
        return replace(report, text="\n".join(filter(None, (*notes, report.text))))

    async def _show(
        self,
        seat: Seat,
        window: Window,
        teller: Teller,
        judged: str,
        was: tuple[str, outline.Lines] | None = None,
    ) -> Report:
        try:
            target = await self.desktops.target(seat, window)
        except Refused:
            return Report(OFF_LIMITS, scene=replace(bare_scene(seat, window), title=""))
        except DeskhandError as error:
            return Report(
                f"{teller.name(seat, window, titled=False)}: {error}", scene=bare_scene(seat, window)
            )
        other = window.program != judged and teller.policy.judge(target.view).verdict != "allow"
        if other or teller.policy.asks_anew(target.view, self.permit.order.effects):
            text = f"It opened {teller.name(seat, window, titled=False)}. Look at that to go on."
            return Report(text, scene=bare_scene(seat, window))
        self.read = (window.key,)
        if not teller.withholds(window):
            title = marking.title_of(window, target.root, self.permit.site.workspace)
            self.shown = tuple(marking.texts(title, target.root))
        if not was:
            return await teller.look(target)
        rows = outline.changes(was[1], teller.lines(target))
        if not rows and outline.has_controls(target.root):
            rows = ["Its title changed." if was[0] != window.title else "None of its controls changed."]
        return await teller.report(target, rows, LookAtWindow("", teller.viewer))


def _secret(plan: Plan) -> bool:
    return plan.move in ("fill", "type") and bool(plan.path) and plan.path[-1].role == "password"
