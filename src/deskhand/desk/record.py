"""A task's record as a person audits it: each step with its grounds, and what happened in between."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from deskhand.core import events as e
from deskhand.core.bounds import Access
from deskhand.core.effects import Command, Effect, Operate, Risk
from deskhand.core.files import Deliverable, in_brief
from deskhand.core.requests import Answer, Approval
from deskhand.core.task import Outcome, Step
from deskhand.core.wording import clipped
from deskhand.desk.desk import Desk
from deskhand.store import audit
from deskhand.store.tasklog import TaskLog

_ENTRIES = 60
_LISTED = 20
_LONGEST = 4000

Happening = Literal[
    "created", "configured", "rebound", "message", "interrupt", "reply", "checks", "skill", "stop", "resumed",
    "model", "lost", "compacted", "warning", "completed", "failed", "cancelled", "taken_over",
]  # fmt: skip
_PLAIN: dict[type, Happening] = {
    e.StopRequested: "stop",
    e.Resumed: "resumed",
    e.TakenOver: "taken_over",
    e.RunnerLost: "lost",
    e.Compacted: "compacted",
}


@dataclass(frozen=True)
class RecordedAnswer:
    at: float
    by: e.Actor
    answer: Answer
    text: str


@dataclass(frozen=True)
class RecordedStep:
    kind: Literal["step"]
    n: int
    at: float
    tool: str
    subject: str
    undoes_from: int | None
    outcome: Outcome | None
    by: e.Actor
    binding: e.Binding
    """For whom it acted, and where."""
    rules: list[str]
    """What let it run, made it ask, or refused it."""
    answers: list[RecordedAnswer]
    why: str | None
    effects: list[Effect]
    effect_total: int
    file_total: int
    verified: str
    deliverables: list[Deliverable]
    child: str | None
    """The task that it was delegated to, whose own record has the rest."""


@dataclass(frozen=True)
class RecordedSetup:
    mode: e.Mode
    access: Access
    model: str
    expert: str


@dataclass(frozen=True)
class RecordedEvent:
    kind: Literal["event"]
    seq: int
    at: float
    by: e.Actor
    what: Happening
    text: str = ""
    setup: RecordedSetup | None = None
    binding: e.Binding | None = None


@dataclass(frozen=True)
class RecordPage:
    seq: int
    workspace: str
    entries: list[RecordedStep | RecordedEvent]
    next: int | None
    """The `after` of the next page."""


@dataclass(frozen=True)
class ChainVerdict:
    whole: bool
    fault: str
    events: int
    """How many are as they were written, from the first on."""
    erased: int
    key: str


def page(log: TaskLog, after: int = 0) -> RecordPage:
    task, about = log.task, _by_step(log.records)
    entries: list[RecordedStep | RecordedEvent] = []
    steps, binding, setup = iter(task.steps), task.binding, None
    for record in log.records:
        event = _event(record)
        added = [next(steps) for _ in range(_steps_added(record.event))]
        if event and event.setup and event.setup == setup:
            event = None
        if event:
            binding, setup = event.binding or binding, event.setup or setup
        if record.seq <= after or not (event or added):
            continue
        if len(entries) >= _ENTRIES:
            return RecordPage(task.seq, task.folder, entries, record.seq - 1)
        entries += [event] if event else []
        entries += [_step(log, step, record, about[step.n], binding) for step in added]
    return RecordPage(task.seq, task.folder, entries, None)


async def verdict(desk: Desk, task: str) -> ChainVerdict:
    """From the store, by id: a task whose record was altered does not open."""
    task_id = await desk.find(task)
    found = await audit.verify_list(desk.journal, task_id)
    fault = "".join(found.faults).removeprefix(f"{task_id}: ")
    return ChainVerdict(not fault, fault[:1].upper() + fault[1:], found.events, found.erased, found.key)


async def export(desk: Desk, task: str) -> bytes:
    return b"".join(line + b"\n" for line in await audit.export(desk.journal, await desk.find(task)))


def _steps_added(event: e.Event) -> int:
    return len(event.message.calls) if isinstance(event, e.ModelReplied) else isinstance(event, e.StepAdded)


def _by_step(records: list[e.Record]) -> defaultdict[int, list[e.Record]]:
    found: defaultdict[int, list[e.Record]] = defaultdict(list)
    ended = 0
    for record in records:
        match record.event:
            case e.Asked(Approval(step=n)) | e.Settled(step=n) | e.StepStarted(step=n):
                found[n].append(record)
            case e.StepEnded(step=ended):
                found[ended].append(record)
            case e.Delivered():
                found[ended].append(record)
    return found


def _step(
    log: TaskLog, step: Step, added: e.Record, records: list[e.Record], binding: e.Binding
) -> RecordedStep:
    events = [record.event for record in records]
    grounds = list(_grounds(events))
    effects = list(dict.fromkeys(effect for _, some in grounds for effect in some))
    # A tool that was classed with its approval was used once.
    asked_as = [replace(each, deed=None) for each in effects if isinstance(each, Operate) and each.deed]
    effects = [effect for effect in effects if effect not in asked_as]
    checked = isinstance(added.event, e.StepAdded) and added.event.check
    return RecordedStep(
        "step",
        step.n,
        next((each.at for each in records if isinstance(each.event, e.StepStarted)), added.at),
        step.call.tool,
        clipped(step.subject, _LONGEST),
        step.undoes_from,
        log.task.outcome(step),
        step.by,
        step.started.binding if step.started else binding,
        rules=list(dict.fromkeys(rule for rule, _ in grounds if rule)),
        answers=[
            RecordedAnswer(each.at, each.actor, each.event.answer, clipped(each.event.text, _LONGEST))
            for each in records
            if isinstance(each.event, e.Settled)
        ],
        why=step.why and clipped(step.why, _LONGEST),
        effects=[_brief(effect) for effect in effects[:_LISTED]],
        effect_total=len(effects),
        file_total=len(in_brief(step.files)),
        verified=clipped(step.ended.result if checked else step.ended.verified, _LONGEST)
        if step.ended
        else "",
        deliverables=[file for each in events if isinstance(each, e.Delivered) for file in each.files],
        child=step.child.task if step.child else None,
    )


def _grounds(events: list[e.Event]) -> Iterator[tuple[str, tuple[Effect, ...]]]:
    for event in events:
        if isinstance(event, e.StepStarted | e.StepEnded):
            yield event.rule, event.effects
        elif isinstance(event, e.Asked) and isinstance(event.request, Approval):
            yield event.request.reason, event.request.effects


def _brief(effect: Effect) -> Effect:
    if isinstance(effect, Risk):
        return replace(effect, objects=effect.objects[:_LISTED])
    return (
        replace(effect, text=clipped(effect.text, _LONGEST), parts=())
        if isinstance(effect, Command)
        else effect
    )


def _event(record: e.Record) -> RecordedEvent | None:
    def noted(what: Happening, text: str = "") -> RecordedEvent:
        return RecordedEvent("event", record.seq, record.at, record.actor, what, clipped(text, _LONGEST))

    match record.event:
        case e.TaskCreated(binding=binding, setup=setup):
            return replace(noted("created"), setup=_setup(setup), binding=binding)
        case e.Configured(setup):
            return replace(noted("configured"), setup=_setup(setup))
        case e.Rebound(binding):
            return replace(noted("rebound"), binding=binding)
        case e.MessageSent(text=text, interrupt=interrupt):
            return noted("interrupt" if interrupt else "message", text)
        case e.ModelReplied(message=message) if message.text and not message.calls:
            return noted("reply", message.text)
        case e.ChecksStated(checks):
            return noted("checks", "\n".join(checks))
        case e.SkillLoaded(name):
            return noted("skill", name)
        case e.ModelChanged(model):
            return noted("model", str(model))
        case e.UserTold(text):
            return noted("warning", text)
        case e.TurnEnded(state, reason):
            return noted(state, reason)
    return noted(what) if (what := _PLAIN.get(type(record.event))) else None


def _setup(setup: e.Setup) -> RecordedSetup:
    return RecordedSetup(setup.mode, setup.access, str(setup.model), setup.expert.name)
