"""The text of a recorded skill's SKILL.md: all of it, or one part changed and the rest as it was."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict, replace

from deskhand.core.bounds import Bounds
from deskhand.core.codec import Json
from deskhand.core.procedures import Instruction, Procedure
from deskhand.host.skills.trees import Content, digest
from deskhand.skills.recorded import parts as p
from deskhand.skills.recorded.blocks import block, dumped
from deskhand.skills.recorded.markdown import cell, escaped, table, with_section

_NO_REPLAY = "It has not been replayed yet. This is only the {} that it was made from.\n\n"


def manifest(name: str, description: str, bounds: Bounds, procedure: Procedure, parts: p.Parts) -> str:
    places = {key: list(getattr(bounds, key)) for key in ("paths", "reads", "sites", "programs")}
    header = {"name": name, "description": " ".join(description.split()), "recorded": True, **places}
    of_procedure = _sections_of(procedure)
    sections = {
        p.SCOPE: escaped(parts.scope),
        p.PARAMETERS: of_procedure[p.PARAMETERS],
        p.SECOND_RUN: of_procedure[p.SECOND_RUN],
        p.ROLLING_BACK: escaped(parts.rolling_back),
        p.FAILURES: table(p.FAILURE_COLUMNS, ((cell(f.when), cell(f.expected)) for f in parts.failures)),
        p.STEPS: of_procedure[p.STEPS],
        p.VERIFIED: _verified(parts.verified),
    }
    text = f"---\n{dumped(header)}---\n" + "".join(f"\n## {t}\n\n{c}\n" for t, c in sections.items())
    return with_verified(text, replace(parts.verified, digest=fingerprint(text, {})))


def with_procedure(text: str, old: Procedure, new: Procedure) -> str:
    before = _sections_of(old)
    for title, content in _sections_of(new).items():
        if content != before[title]:
            text = with_section(_unix(text), title, content)
    return text


def with_verified(text: str, record: p.Verified) -> str:
    return with_section(_unix(text), p.VERIFIED, _verified(record))


def fingerprint(text: str, others: Mapping[str, Content]) -> str:
    """Of a SKILL.md without its last verified run, and of the files beside it."""
    rest = with_section(_unix(text), p.VERIFIED, "").strip()
    return hashlib.sha256(f"{digest(others)}{rest}".encode("utf-8", "replace")).hexdigest()[:32]


def _unix(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _sections_of(procedure: Procedure) -> dict[str, str]:
    parameters = (
        (
            each.name,
            each.kind,
            each.example and cell(each.example),
            "" if each.default is None else cell(each.default),
            ", ".join(cell(value, among_others=True) for value in each.allowed),
            each.meaning and cell(each.meaning),
        )
        for each in procedure.parameters
    )
    steps = {
        "on_surprise": procedure.on_surprise,
        "on_lost_control": procedure.on_lost_control,
        "needs": [_stated(asdict(need)) for need in procedure.needs],
        "steps": [_step(step) for step in procedure.steps],
    }
    return {
        p.PARAMETERS: table(p.PARAMETER_COLUMNS, parameters),
        p.SECOND_RUN: f"{procedure.second_run.capitalize()} an item that an earlier run has done.",
        p.STEPS: block(steps),
    }


def _step(step: Instruction) -> Json:
    arguments = asdict(step)["arguments"]
    if "control" in arguments:
        arguments["control"] = _stated({"role": ""} | arguments["control"])
    return {step.tool: arguments, **_stated({"checks": list(step.checks), "once": step.once})}


def _stated(fields: Json) -> Json:
    return {
        key: _stated(value) if isinstance(value, dict) else value for key, value in fields.items() if value
    }


def _verified(record: p.Verified) -> str:
    return ("" if record.run == "replay" else _NO_REPLAY.format(record.run)) + block(_stated(asdict(record)))
