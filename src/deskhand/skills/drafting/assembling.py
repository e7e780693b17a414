"""From a reviewed draft to the parts of a skill."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import date

from deskhand.core.bounds import Bounds
from deskhand.core.codec import Json, exactly
from deskhand.core.errors import WrongCall
from deskhand.core.marks import Mark
from deskhand.core.parameters import OutOfScope, checked
from deskhand.core.procedures import ControlNeed, FileNeed, Instruction, Need, Parameter, Procedure
from deskhand.core.wording import listed
from deskhand.skills.drafting.dates import day_of
from deskhand.skills.drafting.draft import Constraint, DraftStep, Hold, ShownValue, SkillDraft
from deskhand.skills.drafting.holds import stands, within
from deskhand.skills.drafting.replacing import names, replaced, templates, texts_of
from deskhand.skills.recorded.examples import refused_value, untrue
from deskhand.skills.recorded.parts import FailureExample
from deskhand.skills.recorded.reading import parameters_in


def bounds_of(draft: SkillDraft) -> Bounds:
    return Bounds("full", draft.paths, draft.reads, draft.sites, draft.programs, whole=True)


def procedure_of(draft: SkillDraft) -> Procedure:
    filled = templates([*map(_with_columns, draft.kept)], draft.values, draft.workspace)
    steps = [
        Instruction(step.tool, each, once=step.once) for step, each in zip(draft.kept, filled, strict=True)
    ]
    used = {name for name, _ in parameters_in([step.arguments for step in steps])}
    values = [each for each in draft.values if each.varies and each.name in used]
    if steps:
        checks = (f"exists {_quoted(replaced(path, values, draft.workspace))}" for path in _made(draft))
        steps[-1] = replace(steps[-1], checks=tuple(checks))
    return Procedure(
        tuple(steps),
        tuple(map(parameter_of, values)),
        tuple(_need(draft, need, values, steps) for need in draft.needs if _still_needed(draft, need)),
        draft.on_surprise,
        draft.on_lost_control,
        draft.second_run,
    )


def _with_columns(step: DraftStep) -> Json:
    """Whichever cell was picked to tell the row counts only in its own column."""
    if not any(step.columns) or not (control := step.arguments.get("control", {})).get("row"):
        return step.arguments
    stood = dict(zip(step.cells, step.columns, strict=False))
    columns = [stood.get(each, "") for each in control["row"]]
    return step.arguments | {"control": control | {"columns": columns}}


def _quoted(path: str) -> str:
    return shlex.quote(path) if re.search(r"""[\s"']""", path) else path


def parameter_of(value: ShownValue) -> Parameter:
    day = day_of(value.text) if value.kind == "date" else None
    example = day[0].isoformat() if day else value.text
    return Parameter(value.name, value.kind, example, value.default, value.allowed, value.meaning)


def _made(draft: SkillDraft) -> list[str]:
    """Without the files of steps that were dropped."""
    texts = [text for step in draft.kept for _, text in texts_of(step.arguments)]
    return [path for path in draft.outputs if any(names(path, each) for each in texts)]


def _still_needed(draft: SkillDraft, need: Need) -> bool:
    return not isinstance(need, ControlNeed) or need.control not in _controls(draft, kept=False)


def _controls(draft: SkillDraft, *, kept: bool) -> list[Mark]:
    found = (step.arguments.get("control") for step in draft.steps if step.kept == kept)
    return [exactly(Mark, each) for each in found if each]


def _need(draft: SkillDraft, need: Need, values: list[ShownValue], steps: list[Instruction]) -> Need:
    if isinstance(need, FileNeed):
        return replace(need, path=replaced(need.path, values, draft.workspace))
    if isinstance(need, ControlNeed):
        worked = [exactly(Mark, step.arguments["control"]) for step in steps if step.arguments.get("control")]
        as_worked = dict(zip(_controls(draft, kept=True), worked, strict=True))
        if need.control in as_worked:
            return ControlNeed(as_worked[need.control])
        return ControlNeed(exactly(Mark, next(templates([asdict(need.control)], values, draft.workspace))))
    return need


def in_force(draft: SkillDraft, constraint: Constraint) -> tuple[Hold, ...]:
    """All of what it became, or nothing."""
    return constraint.holds if all(stands(draft, hold) for hold in constraint.holds) else ()


def scope_of(draft: SkillDraft) -> str:
    said = (
        f"- {' '.join(each.said.split())}{'' if in_force(draft, each) else ' (not enforced)'}"
        for each in draft.constraints
    )
    limit = "It keeps to the places in the header, and to the values that the table of parameters allows."
    return "\n\n".join(filter(None, (limit, "\n".join(said))))


def rolling_back_of(draft: SkillDraft) -> str:
    if draft.rolling_back is not None:
        return draft.rolling_back
    on_own_desktop = any(step.arguments.get("desktop") == "user" for step in draft.kept)
    lasting = [*draft.sites, *(draft.programs if on_own_desktop else ())]
    told = ["Undo the run's task, in the app or with `deskhand undo TASK`, to put its files back."]
    told *= bool(draft.paths)
    if lasting:
        told.append(f"What it did in {listed(lasting)} cannot be undone by Deskhand, so reverse that there.")
    if any(step.tool == "send_message" or step.tool.startswith("mcp__") for step in draft.kept):
        told.append("What it sent, or changed through a connector, cannot be undone.")
    return " ".join(told) or "It changes no file, so there is nothing to put back."


def failures_of(draft: SkillDraft, procedure: Procedure, today: date) -> tuple[FailureExample, ...]:
    if draft.failures is not None:
        return draft.failures
    return tuple(FailureExample(*each) for each in dict.fromkeys(_failures(draft, procedure, today)))


def _failures(draft: SkillDraft, procedure: Procedure, today: date) -> Iterator[tuple[str, str]]:
    untouched = "Nothing is done for that item, and it is reported"
    for each in procedure.parameters:
        if value := refused_value(procedure, each, today):
            yield f"An item has `{each.name}={value}`", untouched
    for need in procedure.needs:
        if isinstance(need, FileNeed):
            state = "is there already" if need.must == "not exist" else "is not there"
            yield f"The file or folder {need.path} {state}", untouched
    if draft.programs:
        yield f"The program {listed(draft.programs)} is not installed", "The run does not begin"
    if any("control" in step.arguments for step in procedure.steps):
        yield "A control is not there, or is there twice", "Nothing is worked in its place"
    if any("expect" in step.arguments or step.checks for step in procedure.steps):
        yield "A step does not have its expected result", "The item's other steps are not taken"
    yield "A step would go beyond the skill's places", "The gate refuses it"


def check(draft: SkillDraft, procedure: Procedure, today: date) -> None:
    """A skill has to allow at least what it was shown."""
    try:
        checked(procedure.parameters, {each.name: each.example for each in procedure.parameters}, today)
        defaults = [each for each in procedure.parameters if each.default]
        checked(defaults, {}, today)
    except OutOfScope as error:
        raise WrongCall(f"The skill would refuse its own example or default. {error}") from None
    if fault := next(untrue(procedure, draft.failures or (), today), None):
        raise WrongCall(fault)
    called = [each.name for each in draft.values if each.varies]
    if twice := next((name for name in called if called.count(name) > 1), None):
        raise WrongCall(f"Two parameters are named {twice}.")
    if outside := [path for path in _made(draft) if not within(path, draft.paths)]:
        raise WrongCall(f"It makes {listed(outside)}, which is not among the files that it may change.")
