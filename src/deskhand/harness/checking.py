"""The stated checks: each is a step of its own, run anew after every reply that would end the turn."""

import secrets

from deskhand.core import tokens
from deskhand.core.checks import Succeeds, parse_check
from deskhand.core.events import Event, ModelTold, StepAdded, TurnEnded
from deskhand.core.messages import Call
from deskhand.core.task import Stated, Step, Task, Turn
from deskhand.core.wording import counted, listed

TOPIC = "checks"
_CHANCES = 2
_CHECK_SECONDS = 600
_SAID_TOKENS = 1500


def unsettled(task: Task, turn: Turn) -> list[Event]:
    """What has to happen before the turn may complete. Nothing, once every check has passed."""
    checks = list(task.checks.values()) if task.setup.mode == "agent" else []
    seen = turn.last_reply.seen if turn.last_reply else 0
    if due := [check for check in checks if not check.step or check.step.seen <= seen]:
        return [StepAdded(_call(check), check.text) for check in due]
    failed = {check.text: check.step for check in checks if check.step and not check.passed}
    if not failed:
        return []
    if turn.told.count(TOPIC) >= _CHANCES or all(map(_refused, failed.values())):
        names = listed([f"`{text}`" for text in failed])
        return [TurnEnded("failed", f"{counted(len(failed), 'check')} did not pass: {names}.")]
    room = _SAID_TOKENS // len(failed)
    # What a check printed comes from files and commands, so it must not be able to end the notice.
    found = "\n".join(f"- `{text}`: {_said(step, room)}" for text, step in failed.items()).replace(
        "</", "<\\/"
    )
    onward = "Mend the work, not the check. If it cannot be made to pass honestly, say why."
    return [ModelTold(f"The job is not done, as these checks failed:\n{found}\n{onward}", TOPIC)]


def _call(stated: Stated) -> Call:
    call_id, why = secrets.token_hex(6), f"A check from {stated.by}"
    if isinstance(check := parse_check(stated.text), Succeeds):
        return Call(call_id, "run_command", {"command": check.command, "timeout": _CHECK_SECONDS, "why": why})
    return Call(call_id, "check", {"check": stated.text, "why": why})


def _refused(step: Step) -> bool:
    """The model can do nothing about that, unless the user has said what to do instead."""
    return bool(step.ended and step.ended.outcome == "denied" and not (step.settled and step.settled.text))


def _said(step: Step, room: int) -> str:
    return tokens.tail(step.ended.result, room) if step.ended else ""
