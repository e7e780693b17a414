"""Failure examples that can be tried without doing anything: those that give an item's values."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal

from deskhand.core.errors import DeskhandError
from deskhand.core.filling import Filler
from deskhand.core.parameters import checked
from deskhand.core.procedures import Parameter, Procedure
from deskhand.skills.recorded.parts import FailureExample

_GIVEN = re.compile(r"`(\w+)=([^`]*)`")
_NO_SUCH = {"number": "many", "date": "someday"}


def untrue(procedure: Procedure, examples: Iterable[FailureExample], today: date) -> Iterator[str]:
    """A sentence for each whose values a replay would take."""
    for example in examples:
        if (values := dict(_GIVEN.findall(example.when))) and not _is_refused(procedure, values, today):
            given = " ".join(f"{name}={value}" for name, value in values.items())
            yield f"A failure example has {given}, which the skill does not refuse."


def refused_value(procedure: Procedure, parameter: Parameter, today: date) -> str:
    """One that makes a failure example, if there is any."""
    beyond = (value for each in parameter.allowed for value in _just_beyond(each))
    tried = (*beyond, _NO_SUCH.get(parameter.kind, "other"), "../other")
    return next((each for each in tried if _is_refused(procedure, {parameter.name: each}, today)), "")


def _just_beyond(allowed: str) -> Iterator[str]:
    first, _, last = allowed.partition("..")
    for end, step in ((last.strip() or first.strip(), 1), (first.strip(), -1)):
        try:
            yield str(date.fromisoformat(end) + timedelta(step) if "-" in end[1:] else Decimal(end) + step)
        except (ValueError, ArithmeticError):
            continue


def _is_refused(procedure: Procedure, given: Mapping[str, str], today: date) -> bool:
    """The other parameters have their examples, and a refusal of one of those does not count."""
    usual = {each.name: each.example for each in procedure.parameters}
    return _takes(procedure, usual, today) and not _takes(procedure, {**usual, **given}, today)


def _takes(procedure: Procedure, given: Mapping[str, str], today: date) -> bool:
    try:
        filler = Filler(procedure.parameters, checked(procedure.parameters, given, today), today.isoformat())
        for step in procedure.steps:
            filler.step(step)
    except DeskhandError:
        return False
    return True
