"""A recorded skill and its draft, at the terminal."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from deskhand.cli.output import Line, field, one_line
from deskhand.core.codec import Json, exactly
from deskhand.core.marks import Mark
from deskhand.core.procedures import FileNeed, Need, Parameter, Procedure, ProgramNeed
from deskhand.skills.recorded.parts import FailureExample, Parts
from deskhand.skills.views import SkillView

if TYPE_CHECKING:
    from deskhand.desk.showing.reviewing import Foreseen
    from deskhand.skills.drafting.draft import Hold, SkillDraft

_SURPRISE = {"stop": "stops the run", "skip": "skips that item, and is reported at the end"}
_LOST = {"stop": "is such a surprise", "repair": "lets the agent finish, and propose a repair"}
_HOLDS = {
    "paths": "it changes only {}",
    "reads": "it reads only {}",
    "sites": "it opens only {}",
    "programs": "it opens only {}",
    "allowed": "the value has to fit {}",
    "dated": "the file's name has the date",
    "no_overwrite": "the file must not exist yet",
    "on_surprise": "on a surprise: {}",
    "second_run": "an item that is done is skipped",
}


def draft(draft: "SkillDraft", foreseen: "Foreseen") -> Iterator[Line]:
    procedure = foreseen.procedure
    yield Line(one_line(draft.name, 100), bold=True)
    yield from field("About", draft.description)
    yield from field("Note", *draft.notes, colour="yellow")
    yield Line("1. Which values may differ next time?", bold=True)
    constants = (f"{each.name}: “{one_line(each.text, 80)}”" for each in draft.values if not each.varies)
    yield from field("Parameters", *[*map(_parameter, procedure.parameters)] or ["none"])
    yield from field("Constants", *constants)
    yield Line("2. Which constraints are enforced?", bold=True)
    for each, holds in zip(draft.constraints, foreseen.enforced, strict=True):
        if holds:
            yield from field("Enforced", f"“{each.said}”: {'; '.join(map(_hold, holds))}")
        else:
            yield from field("Only noted", f"“{each.said}” is not enforced", colour="yellow")
    yield from places(draft.paths, draft.reads, draft.sites, draft.programs)
    yield Line("3. What must hold before it starts?", bold=True)
    yield from field("Needs", *[*map(_need, procedure.needs)] or ["nothing"])
    yield Line("4. What happens on a surprise?", bold=True)
    yield from _conduct(procedure, foreseen.rolling_back, foreseen.failures)
    yield Line("Steps", bold=True)
    kept = iter(procedure.steps)
    for n, step in enumerate(draft.steps, 1):
        told = _step(step.tool, next(kept).arguments if step.kept else step.arguments, step.once)
        yield from field(str(n) if step.kept else f"{n} dropped", told)
    yield from field("Problem", foreseen.problem, colour="red")


def places(*lists: Sequence[str]) -> Iterator[Line]:
    for label, each in zip(("Changes", "Reads", "Sites", "Programs"), lists, strict=True):
        yield from field(label, f"only {', '.join(each)}" if each else "none")


def saved(skill: SkillView, procedure: Procedure, parts: Parts) -> Iterator[Line]:
    yield from field("Scope", *parts.scope.splitlines())
    yield from field("Parameters", *[*map(_parameter, procedure.parameters)] or ["none"])
    yield from places(skill.paths, skill.reads, skill.sites, skill.programs)
    yield from field("Needs", *map(_need, procedure.needs))
    yield from _conduct(procedure, parts.rolling_back, parts.failures)
    steps = enumerate(procedure.steps, 1)
    yield from field("Steps", *(f"{n}. {_step(each.tool, each.arguments, each.once)}" for n, each in steps))
    run = parts.verified
    how = (
        "by a replay" if run.run == "replay" else f"not yet: there is only the {run.run} that it is made from"
    )
    yield from field("Verified", f"{how} ({run.at}, task {run.task})")
    yield from field("Stale", *skill.stale, colour="yellow")


def _conduct(procedure: Procedure, rolling_back: str, failures: Sequence[FailureExample]) -> Iterator[Line]:
    lost = f"a control that is not found {_LOST[procedure.on_lost_control]}"
    yield from field("A surprise", _SURPRISE[procedure.on_surprise], lost)
    yield from field("Second run", f"{procedure.second_run}s an item that an earlier run has done")
    yield from field("Roll back", *rolling_back.splitlines())
    yield from field("Failures", *(f"{each.when}: {each.expected}" for each in failures))


def _parameter(each: Parameter) -> str:
    told = [f"{each.name} ({each.kind}), such as “{one_line(each.example, 80)}”"]
    told += [f"default {each.default}"] * bool(each.default)
    return "; ".join(told + [f"only {', '.join(each.allowed)}"] * bool(each.allowed))


def _hold(hold: "Hold") -> str:
    told = _HOLDS[hold.kind].format(", ".join(hold.values)) if hold.values or hold.kind != "paths" else ""
    return (told or "it changes no file") + " (proposed by the model)" * hold.proposed


def _need(need: Need) -> str:
    if isinstance(need, FileNeed):
        return f"{need.path} must {need.must}"
    if isinstance(need, ProgramNeed):
        return f"the program {need.program}, {f'version {need.version}' if need.version else 'any version'}"
    return f"the control {need.control}"


def _step(tool: str, arguments: Json, once: bool) -> str:
    rest = {key: each for key, each in arguments.items() if key not in ("action", "control", "desktop")}
    told = [str(arguments.get("action", tool))]
    told += [str(exactly(Mark, arguments["control"]))] if "control" in arguments else []
    more = ", ".join(f"{key} “{one_line(str(each), 200)}”" for key, each in rest.items())
    return " ".join(told) + f": {more}" * bool(more) + " (once for a batch)" * once
