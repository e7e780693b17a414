"""The loop. What it does next follows from the task's state alone, so any runner can take over anywhere."""

from dataclasses import dataclass
from typing import Protocol

from deskhand.agent import limits, yielding
from deskhand.agent.thinking import NoRoom, Thinker
from deskhand.computers.computer import Computer
from deskhand.core.events import SYSTEM, Actor, Delivered, Event, ModelReplied, ModelTold, TurnEnded, UserTold
from deskhand.core.files import Deliverable
from deskhand.core.replays import Replay
from deskhand.core.requests import Plan
from deskhand.core.task import Task, Turn
from deskhand.core.wording import listed
from deskhand.harness import checking
from deskhand.harness.claims import check_claims
from deskhand.harness.gate import Gate
from deskhand.harness.halting import unless_halted
from deskhand.models.errors import ModelError
from deskhand.settings.schema import LimitSettings
from deskhand.store.tasklog import TaskLog

_UNTRUE = "Your reply does not match the files. {}. Do the work, or say what is not done."
WITHOUT_LAST_STEP = "To go on without the last step's result, resume it with `--without-last-step`."


class Team(Protocol):
    async def attend(self, gate: Gate) -> None:
        """See the task's children through, until each has ended or waits for the user."""


class Replayer(Protocol):
    async def advance(self, replay: Replay) -> None:
        """Make its next move."""

    async def halt(self) -> None:
        """End a replay that is under way, with its report."""


@dataclass
class Agent:
    log: TaskLog
    gate: Gate
    computer: Computer
    thinker: Thinker
    limits: LimitSettings
    team: Team
    replayer: Replayer

    async def run_turn(self) -> None:
        """Until the turn ends or waits for the user."""
        task = self.log.task
        while (turn := task.turn) and not task.waiting:
            if turn.stopping:
                await self.finish_stopping(turn)
            elif task.paused:
                await self.log.until(lambda now: not now.paused)
            elif task.open:
                await self._advance()
            elif task.yielding:
                step, actor = yielding.next_step(task, task.yielding)
                await self.log.append(step, actor=actor)
            elif task.replay and task.replay.leads:
                await self.replayer.advance(task.replay)
            elif _answered(task, turn) and (events := checking.unsettled(task, turn)):
                await self._unless_spoken_to(turn, events)
            elif _answered(task, turn):
                await self._conclude(turn)
            elif limit := limits.check(task, turn, self.limits):
                await self._record([limit])
            else:
                await self._think(turn)

    async def finish_stopping(self, turn: Turn) -> None:
        while self.log.task.open:
            await self._advance()
        await self.computer.end_background()
        await self.replayer.halt()
        await self.log.append(TurnEnded("cancelled", turn.stopping), durable=True)

    async def _advance(self) -> None:
        steps = self.gate.ready()
        await (self.gate.advance(steps) if steps else self.team.attend(self.gate))

    async def _think(self, turn: Turn) -> None:
        await self.gate.restore_sights()
        try:
            events = await unless_halted(
                self.log, self.log.task.seq, self.thinker.think(turn), or_paused=True
            )
        except (ModelError, NoRoom) as error:
            events = [_failure(self.log.task, error)]
        if events:
            replied = isinstance(events[0], ModelReplied)
            await self._record(events, Actor("model", str(turn.model)) if replied else SYSTEM)

    async def _record(self, events: list[Event], actor: Actor = SYSTEM) -> None:
        if isinstance(events[-1], TurnEnded):
            await self.replayer.halt()
        await self.log.append(*events, actor=actor)

    async def _conclude(self, turn: Turn) -> None:
        """Being done is the system's finding: a reply that claims what is untrue goes back once."""
        task = self.log.task
        files: list[Deliverable] | None = []
        if task.setup.mode != "chat":
            files = await unless_halted(self.log, task.seq, check_claims(task, self.computer))
        if files is None:
            return
        events: list[Event] = [Delivered(tuple(files))] if files else []
        if (untrue := [f"{f.path}: {f.note}" for f in files if not f.verified]) and "claims" not in turn.told:
            events.append(ModelTold(_UNTRUE.format(listed(untrue)), "claims"))
        else:
            planned = any(isinstance(step.request, Plan) for step in task.steps[turn.first_step - 1 :])
            if task.setup.mode == "plan" and not planned:
                events.append(UserTold("The turn ended without a plan, so there is nothing to approve."))
            events.append(TurnEnded("completed"))
        await self._unless_spoken_to(turn, events)

    async def _unless_spoken_to(self, turn: Turn, events: list[Event]) -> None:
        await self.log.decide(
            lambda now: events if _answered(now, turn) and not turn.stopping else [], durable=True
        )


def _failure(task: Task, error: ModelError | NoRoom) -> TurnEnded:
    if isinstance(error, NoRoom):
        return TurnEnded("failed", str(error), "window")
    if error.kind != "filtered":
        return TurnEnded("failed", str(error))
    after_a_step = any(entry.message.role == "tool" for entry in task.conversation.history[-1:])
    return TurnEnded("failed", f"{error} {WITHOUT_LAST_STEP}" if after_a_step else str(error), "filtered")


def _answered(task: Task, turn: Turn) -> bool:
    return turn.last_reply is not None and not turn.last_reply.message.calls and not task.conversation.unread
