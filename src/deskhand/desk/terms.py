"""What comes with a request besides its words: the user's checks, and the skills that it names."""

import os
import re
from collections.abc import Sequence

from deskhand.core import events as e
from deskhand.core import tokens
from deskhand.core.checks import parse_check
from deskhand.core.errors import WrongCall
from deskhand.desk.desk import Desk
from deskhand.harness.results import capped

_MOST_CHECKS = 50
_NAMES = re.compile(r"\s*((?:/[\w-]{1,64}(?:\s+|$)){1,8})")


async def terms_of(
    desk: Desk, task_id: str, workspace: str, setup: e.Setup, text: str, checks: Sequence[str]
) -> list[e.Event]:
    events = _checks(desk, setup, checks)
    names = [] if setup.mode == "chat" or not (start := _NAMES.match(text)) else start[1].split()
    skills = desk.skills(task_id, workspace)
    for name in dict.fromkeys(names):
        catalog = await skills.catalog()
        if skill := catalog.find(name):
            told, loaded = await skills.load(catalog, skill)
            room = tokens.result_allowance(setup.model.window)
            events += [*loaded, e.ModelTold(await capped(desk.models.keys.hide(told), room, skills.computer))]
        elif not os.path.lexists(name):
            raise WrongCall(
                f"There is no skill {name[1:]} in use here. `deskhand skill list` shows them all."
            )
    return events


def _checks(desk: Desk, setup: e.Setup, checks: Sequence[str]) -> list[e.Event]:
    if not checks:
        return []
    if setup.mode in ("ask", "chat"):
        raise WrongCall(f"Checks are for work that changes files, and {setup.mode} mode changes none.")
    if len(checks) > _MOST_CHECKS:
        raise WrongCall(f"A request has at most {_MOST_CHECKS} checks. Put the others in a script.")
    stated = tuple(desk.models.keys.hide(text.strip()) for text in checks)
    for text in stated:
        parse_check(text)
    told = "The job counts as done only when these checks pass:" + "".join(f"\n- {text}" for text in stated)
    return [e.ChecksStated(stated, "the user"), e.ModelTold(told)]
