"""What ends a turn that is getting nowhere."""

from deskhand.core.events import ModelTold, TurnEnded
from deskhand.core.task import Step, Task, Turn
from deskhand.core.wording import counted
from deskhand.settings.schema import LimitSettings

_ONWARD = "Resume it to go on, or raise `limits.{}` in the settings."


def check(task: Task, turn: Turn, limits: LimitSettings) -> TurnEnded | ModelTold | None:
    if len(task.steps) - turn.first_step + 1 >= limits.steps:
        reached = f"The turn reached its limit of {counted(limits.steps, 'step')}."
        return TurnEnded("failed", f"{reached} {_ONWARD.format('steps')}")
    if turn.usage.input - turn.usage.cached + turn.usage.output >= limits.tokens:
        reached = f"The turn reached its limit of {counted(limits.tokens, 'token')}."
        return TurnEnded("failed", f"{reached} {_ONWARD.format('tokens')}")
    # Wide enough for a cycle of three calls, and narrow enough that a long job may look at a thing often.
    recent = task.steps[max(turn.repeats_from, len(task.steps) - 3 * limits.repeats) :]
    if not recent:
        return None
    last = recent[-1]
    times = sum(_repeats(last, step) for step in recent)
    if times >= limits.repeats:
        return TurnEnded(
            "failed", f"The model made the same {last.call.tool} call {times} times, with the same result."
        )
    if times == max(limits.repeats // 3, 2) and (topic := f"repeat {last.n}") not in turn.told:
        advice = "Do something else, or tell the user what is in the way."
        return ModelTold(f"That same call has now given the same result {times} times. {advice}", topic)
    return None


def _repeats(a: Step, b: Step) -> bool:
    if not (a.ended and b.ended and a.call.tool == b.call.tool and a.ended.result == b.ended.result):
        return False
    # Waiting on a quiet command is patience, and a call that changes files is making progress.
    idle = not a.files and not a.call.arguments.get("wait")
    return idle and a.call.arguments | {"why": ""} == b.call.arguments | {"why": ""}
