"""What an item has left behind, and how it stands now that some of that may have been undone."""

from deskhand.core.effects import Command, Effect, Handle, Operate, Reach, Risk, Schedule, Send
from deskhand.core.marks import Lost
from deskhand.core.replays import Attempt, ItemState, Replay
from deskhand.core.task import Step, Task

_ENTRIES = ("fill", "type", "select", "check", "uncheck", "upload", "download", "hover", "scroll")


def state_of(task: Task, attempt: Attempt | None) -> ItemState:
    if not attempt or not (outcome := attempt.outcome):
        return "running" if attempt else "pending"
    if outcome.lasting or outcome.holder or outcome.result not in ("done", "unsettled"):
        return outcome.result
    undone = {task.outcome(step) == "undone" for step in _changing(task, attempt, attempt.first)}
    return "undone" if undone == {True} else "unsettled" if True in undone else outcome.result


def states(task: Task, replay: Replay) -> list[ItemState]:
    return [state_of(task, replay.attempts.get(n)) for n in range(1, len(replay.batch.items) + 1)]


def leftovers(task: Task, attempt: Attempt, after: int = 0) -> list[Step]:
    """Its steps whose changes to files stand."""
    return [step for step in _changing(task, attempt, after) if task.outcome(step) != "undone"]


def _changing(task: Task, attempt: Attempt, after: int) -> list[Step]:
    steps = (task.step(n) for n in attempt.steps if n > after)
    return [step for step in steps if step.files and step.call.tool != "undo"]


def is_lost(step: Step) -> bool:
    return bool(step.ended and step.ended.outcome == "failed" and Lost.ended(step.ended.result))


def has_lasted(task: Task, attempt: Attempt, *, links_too: bool) -> bool:
    """Whether it may have done what undo cannot reach. Any click may have, but one on the way there."""
    steps = (task.step(n) for n in attempt.steps if n > attempt.first)
    return attempt.by_hand or any(_lasts(step, links_too) for step in steps if not is_lost(step))


def _lasts(step: Step, links_too: bool) -> bool:
    control = step.call.arguments.get("control")
    leads_on = not links_too and isinstance(control, dict) and control.get("role") == "link"
    return any(_beyond_undo(each, leads_on) for each in (step.started.effects if step.started else ()))


def _beyond_undo(effect: Effect, leads_on: bool) -> bool:
    match effect:
        case Handle(action=action, weight=weight, private=private):
            return bool(weight) or not (private or leads_on or action in _ENTRIES)
        case Command(text=text, sandbox=sandbox):
            return sandbox != "on" or "://" in text
        case Operate(deed=deed):
            return deed != "reads"
    return isinstance(effect, Reach | Send | Schedule | Risk)
