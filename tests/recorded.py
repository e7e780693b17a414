"""Recorded skills, written by hand."""

from deskhand.core.bounds import Bounds
from deskhand.core.procedures import Instruction, Procedure
from deskhand.skills.recorded.parts import FailureExample, Parts, Verified
from deskhand.skills.recorded.writing import manifest
from tests.driver import home


def step(tool, /, checks=(), once=False, **arguments):
    return Instruction(tool, arguments, tuple(checks), once)


def install(name, *steps, paths=(), reads=(), sites=(), programs=(), **procedure):
    """Returns its SKILL.md."""
    bounds = Bounds("full", tuple(paths), tuple(reads), tuple(sites), tuple(programs), whole=True)
    verified = Verified("demonstration", "2026-01-01T00:00:00+00:00", "t", "")
    parts = Parts("Its items.", "Undo.", (FailureExample("It is missing", "It stops"),), verified)
    (folder := home() / "skills" / name).mkdir(parents=True, exist_ok=True)
    text = manifest(name, f"Does {name}.", bounds, Procedure(steps, **procedure), parts)
    (file := folder / "SKILL.md").write_text(text)
    return file


def states(task):
    return [item["state"] for item in (task["replay"] if isinstance(task, dict) else task.replay)["items"]]


def notes(task):
    return [item["note"] for item in (task["replay"] if isinstance(task, dict) else task.replay)["items"]]
