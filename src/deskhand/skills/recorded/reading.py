"""From the sections of a SKILL.md to a procedure. No slip is forgiven, since nobody watches a replay."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from functools import lru_cache

from deskhand.core.checks import parse_check
from deskhand.core.errors import DeskhandError
from deskhand.core.filling import PLACEHOLDER, TODAY
from deskhand.core.marks import Mark
from deskhand.core.procedures import (
    ControlNeed,
    FileNeed,
    Instruction,
    Need,
    Parameter,
    Procedure,
    ProgramNeed,
)
from deskhand.skills.recorded import parts as p
from deskhand.skills.recorded.blocks import loaded, typed
from deskhand.skills.recorded.markdown import rows, section, unescaped, value_of, values_of

_NAME = r"[^\W\d]\w{0,39}"
_BESIDE_A_TOOL = ("checks", "once")


@lru_cache(64)
def read(body: str) -> tuple[Procedure, p.Parts]:
    scope, rolling_back = (unescaped(section(body, title)) for title in (p.SCOPE, p.ROLLING_BACK))
    return _procedure(body), p.Parts(scope, rolling_back, _failures(body), _verified(body))


def _procedure(body: str) -> Procedure:
    fields = loaded(body, p.STEPS)
    steps, needs = fields.pop("steps", None), fields.pop("needs", None) or []
    if not isinstance(steps, list) or not 0 < len(steps) <= p.MOST_STEPS:
        raise DeskhandError(f"Its `steps` has to be a list of 1 to {p.MOST_STEPS} steps.")
    if not isinstance(needs, list):
        raise DeskhandError("Its `needs` has to be a list.")
    if stray := fields.keys() - {"on_surprise", "on_lost_control"}:
        raise DeskhandError(
            f"Its `## {p.STEPS}` has the key {min(stray)[:60]!r}. "
            "Write one of: on_surprise, on_lost_control, needs, steps."
        )
    fields |= {
        "steps": [_step(n, each) for n, each in enumerate(steps, 1)],
        "needs": [_need(n, each) for n, each in enumerate(needs, 1)],
        "parameters": _parameters(body),
        "second_run": _second_run(body),
    }
    procedure = typed(Procedure, fields, f"Its `## {p.STEPS}`")
    kinds = {TODAY: "date"} | {parameter.name: parameter.kind for parameter in procedure.parameters}
    for name, form in parameters_in([asdict(each) for each in (*procedure.steps, *procedure.needs)]):
        if name not in kinds:
            raise DeskhandError(f"Its steps use the parameter {name}, which is not in its table.")
        if form and kinds[name] != "date":
            raise DeskhandError(f"Its steps give {name} the format of a date, which it is not.")
    return procedure


def parameters_in(value: object) -> Iterator[tuple[str, str]]:
    """The name of each, and its format."""
    if isinstance(value, str):
        yield from (found for found in PLACEHOLDER.findall(value) if found[0])
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from parameters_in(each)


def _step(n: int, written: object) -> Instruction:
    fields = dict(written) if isinstance(written, dict) else {}
    if len(tools := [key for key in fields if key not in _BESIDE_A_TOOL]) != 1:
        raise DeskhandError(f"Step {n} has to name one tool, and beside it only `checks` or `once`.")
    fields |= {"tool": tools[0], "arguments": fields.pop(tools[0]) or {}}
    step = typed(Instruction, fields, f"Step {n}")
    if {"ref", "x", "y"} & step.arguments.keys():
        raise DeskhandError(f"Step {n} has a ref or a point, which holds for one run only. Name a `control`.")
    if "control" in step.arguments:
        typed(Mark, step.arguments["control"], f"The control of step {n}")
    for check in step.checks:
        parse_check(PLACEHOLDER.sub("1", check))
    return step


def _need(n: int, fields: object) -> Need:
    keys, where = fields.keys() if isinstance(fields, dict) else (), f"Need {n}"
    if "control" in keys:
        return typed(ControlNeed, fields, where)
    return typed(ProgramNeed, fields, where) if "program" in keys else typed(FileNeed, fields, where)


def _parameters(body: str) -> list[Parameter]:
    found: dict[str, Parameter] = {}
    for name, kind, example, default, allowed, meaning in rows(body, p.PARAMETERS, p.PARAMETER_COLUMNS):
        if not re.fullmatch(_NAME, name := name.strip("`")):
            raise DeskhandError(
                f"{name[:60]!r} is no name for a parameter. Begin with a letter, and use no spaces."
            )
        if name in found:
            raise DeskhandError(f"Two parameters are named {name}.")
        fields = {
            "name": name,
            "kind": kind.lower(),
            "example": value_of(example),
            "default": value_of(default) if default else None,
            "allowed": values_of(allowed),
            "meaning": value_of(meaning),
        }
        found[name] = typed(Parameter, fields, f"The parameter {name}")
    return list(found.values())


def _second_run(body: str) -> str:
    if not (word := re.match(r"(?i)\W*(skip|repeat)", section(body, p.SECOND_RUN))):
        raise DeskhandError(f"Its `## {p.SECOND_RUN}` has to begin with Skip or Repeat.")
    return word[1].lower()


def _failures(body: str) -> tuple[p.FailureExample, ...]:
    found = [[*map(value_of, row)] for row in rows(body, p.FAILURES, p.FAILURE_COLUMNS)]
    if not found or not all(each.strip() for row in found for each in row):
        raise DeskhandError("It needs at least one failure example, and each with what is expected.")
    return tuple(p.FailureExample(*row) for row in found)


def _verified(body: str) -> p.Verified:
    record = typed(p.Verified, loaded(body, p.VERIFIED), f"Its `## {p.VERIFIED}`")
    try:
        datetime.fromisoformat(record.at)
    except ValueError:
        raise DeskhandError(f"Its `## {p.VERIFIED}` has no time at `at`.") from None
    return record
