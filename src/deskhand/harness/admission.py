"""The first half of the gate: validate, resolve effects, decide, and ask."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from deskhand.computers.computer import Computer
from deskhand.core.effects import Effect
from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.events import Actor, Asked, StepEnded
from deskhand.core.policy import Decision, Policy
from deskhand.core.requests import Approval
from deskhand.core.scopes import scope
from deskhand.core.task import Step, Task
from deskhand.harness.arguments import nearest, parse
from deskhand.harness.tool import Tool
from deskhand.settings.schema import Settings
from deskhand.store.grants import Grants

NO_WAY_ROUND = "Do not try another way round it. Go on without it, or tell the user what you could not do."
_REPLAN = "You are still in Plan mode: revise the plan, or ask what should change."
_THE_USERS_OWN = Decision("allow", "the user asked for it")


@dataclass(frozen=True)
class Admitted:
    step: Step
    tool: Tool
    effects: tuple[Effect, ...]
    policy: Policy
    rule: str
    approved_by: Actor | None = None


class Admission:
    def __init__(
        self,
        task: Task,
        computer: Computer,
        tools: Mapping[str, type[Tool]],
        grants: Grants,
        settings: Settings,
    ) -> None:
        self._task, self._computer, self._tools = task, computer, tools
        self._grants, self._settings = grants, settings
        self._rules = tuple(rule.rule() for rule in settings.rules)

    async def consider(self, step: Step) -> Admitted | Asked | StepEnded:
        if ended := self._called_off(step):
            return ended
        try:
            tool = self.tool(step)
            # A step that has asked was let in before, and the answer may be what changed the mode.
            if step.by.kind == "model" and not step.request and self._task.setup.mode not in tool.modes:
                refusal = f"Refused: {tool.name()} cannot be used in {self._task.setup.mode} mode."
                return StepEnded(step.n, "denied", refusal)
            if tool.changes and (failed := self._failed_before(step)):
                return StepEnded(
                    step.n, "failed", f"Not run, because step {failed.n} before it did not succeed."
                )
            return await self._decide(step, tool, tuple(await tool.effects(self._computer)))
        except Refused as error:
            return StepEnded(step.n, "denied", f"Refused: {error} {NO_WAY_ROUND}")
        except (DeskhandError, OSError) as error:
            return StepEnded(step.n, "failed", str(error))

    def tool(self, step: Step) -> Tool:
        call = step.call
        tool = self._tools.get(call.tool)
        if tool is None or (step.by.kind == "model" and not tool.modes):
            names = [spec.name for spec in self._task.setup.tools]
            others = f"The tools are: {', '.join(names)}." if names else "This mode has none."
            raise DeskhandError(f"There is no tool `{call.tool}`.{nearest(call.tool, names)} {others}")
        if call.broken:
            raise DeskhandError(f"The call did not run. {call.broken}")
        return parse(tool, call.arguments)

    async def policy(self) -> Policy:
        grants = tuple(grant for grant in await self._grants.current() if grant.task in (None, self._task.id))
        settings = self._settings
        return Policy(self._task.access, self._rules, grants, settings.hold.files, settings.ask_for_commands)

    def confirmation(self, step: Step, effects: tuple[Effect, ...], reason: str, preview: str) -> Approval:
        expires = time.time() + self._settings.limits.confirmation_minutes * 60
        return Approval(step.n, effects, reason, preview, expires=expires)

    def _called_off(self, step: Step) -> StepEnded | None:
        turn = self._task.turn
        if step.settled and step.settled.answer == "denied":
            said = f' They said: "{step.settled.text}"' if step.settled.text else ""
            onward = NO_WAY_ROUND if isinstance(step.request, Approval) else _REPLAN
            return StepEnded(step.n, "denied", f"The user said no.{said} {onward}")
        if step.seen < self._task.halted_at:
            why = turn.stopping if turn and turn.stopping else "The user interrupted with a new message."
            return StepEnded(step.n, "denied", f"Not run. {why}")
        return None

    def _failed_before(self, step: Step) -> Step | None:
        """Calls made together may build on each other, as a `rm` does on the `cp` before it."""
        for other in self._task.batch if step.by.kind == "model" else ():
            tool = self._tools.get(other.call.tool)
            if other.n < step.n and other.ended and other.ended.outcome != "done" and tool and tool.changes:
                return other
        return None

    async def _decide(self, step: Step, tool: Tool, effects: tuple[Effect, ...]) -> Admitted | Asked:
        policy = await self.policy()
        decision = policy.decide(tool.name(), effects) if step.by.kind == "model" else _THE_USERS_OWN
        if decision.verdict == "deny":
            raise Refused(f"{decision.reason} forbids it." if decision.rule else f"{decision.reason}.")
        admitted = Admitted(step, tool, effects, policy, decision.reason)
        if decision.verdict != "allow" and (step.request is None or isinstance(step.request, Approval)):
            approval = await self._approval(admitted, decision)
            if not approves(step, approval):
                return Asked(approval)
        deadline = time.time() + self._settings.limits.answer_minutes * 60
        if (request := tool.request(step.n, deadline)) and not isinstance(step.request, type(request)):
            return Asked(request)
        return replace(admitted, approved_by=step.settled_by if isinstance(step.request, Approval) else None)

    async def _approval(self, admitted: Admitted, decision: Decision) -> Approval:
        step, tool, effects = admitted.step, admitted.tool, admitted.effects
        try:
            preview = await tool.preview(self._computer)
        except (DeskhandError, OSError) as error:
            # For the user only. Failing the call now would tell the model of a file it may not read yet.
            preview = f"It would fail as things are: {error}"
        if decision.verdict == "confirm":
            return self.confirmation(step, effects, decision.reason, preview)
        for_task = scope(admitted.policy, tool.name(), effects, standing=False)
        standing = scope(admitted.policy, tool.name(), effects, standing=True)
        return Approval(step.n, effects, decision.reason, preview, for_task, standing)


def approves(step: Step, needed: Approval) -> bool:
    """Whether the user said yes to just what is needed now, and in time."""
    given = step.request
    if not (isinstance(given, Approval) and step.settled and step.settled.answer == "approved"):
        return False
    same = (given.effects, given.preview, given.high_risk) == (
        needed.effects,
        needed.preview,
        needed.high_risk,
    )
    return same and (given.expires is None or time.time() < given.expires)
