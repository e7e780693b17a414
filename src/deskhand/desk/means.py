"""Which of the built-in tools an expert may call."""

from collections.abc import Sequence

from deskhand.core.experts import Expert, among
from deskhand.harness.tool import Tool
from deskhand.skills.skill import Entry
from deskhand.tools.builtin import TOOLS

_ALWAYS = ("load_skill", "propose_plan", "take_over")
"""The expert's skills limit the first and the mode the second. The user can bring about the third."""
_GOES_WITH = {"check_command": "run_command", "list_experts": "delegate"}


def choosable() -> list[str]:
    """Those that an expert's list of tools decides on."""
    return [name for name, tool in TOOLS.items() if tool.modes and name not in (*_ALWAYS, *_GOES_WITH)]


def brought_by(skills: Sequence[Entry]) -> dict[str, str]:
    """For each tool that comes with a built-in skill, that skill."""
    builtin = (entry.skill for entry in skills if entry.origin == "builtin" and entry.skill)
    pairs = ((name, skill.name) for skill in builtin for name in skill.tools)
    return {name: skill for name, skill in pairs if name in TOOLS and not TOOLS[name].offered}


def callable_by(expert: Expert, skills: Sequence[Entry]) -> dict[str, type[Tool]]:
    """A tool can be called without its skill having been loaded, so it is withheld with that skill."""
    withheld = {name for name in choosable() if not among(expert.tools, name)}
    withheld |= {name for name, skill in brought_by(skills).items() if not among(expert.skills, skill)}
    withheld -= {*_ALWAYS}
    return {name: tool for name, tool in TOOLS.items() if _GOES_WITH.get(name, name) not in withheld}
