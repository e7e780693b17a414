"""The lines about skills in the system prompt."""

from bisect import bisect_right
from collections.abc import Sequence

from deskhand.core.tokens import estimate, head
from deskhand.core.wording import counted
from deskhand.skills.skill import Skill

FROM_THE_WORKSPACE = " (from the workspace)"
_BUDGET = 1000
_DESCRIPTION = range(25, 101)
"""In tokens. Less would not tell the model when to use the skill."""


def listing(skills: Sequence[Skill]) -> str:
    if (whole := _fitted(skills, "")) is not None:
        return whole
    builtin = [skill for skill in skills if skill.origin == "builtin"]
    return _fitted(builtin, _unlisted(len(skills) - len(builtin))) or _unlisted(len(skills))


def line(skill: Skill, tokens: int = _DESCRIPTION[-1]) -> str:
    text = skill.description
    if estimate(text) > tokens:
        text = head(text, tokens - 1).rstrip() + "…"
    return f"- {skill.name}{FROM_THE_WORKSPACE if skill.origin == 'workspace' else ''}: {text}"


def _fitted(skills: Sequence[Skill], last: str) -> str | None:
    """The longest descriptions are cut first, and no more than they have to be."""

    def text(tokens: int) -> str:
        return "\n".join(filter(None, [*(line(skill, tokens) for skill in skills), last]))

    if estimate(text(_DESCRIPTION[0])) > _BUDGET:
        return None
    fitting = bisect_right(_DESCRIPTION, _BUDGET, key=lambda tokens: estimate(text(tokens)))
    return text(_DESCRIPTION[fitting - 1])


def _unlisted(count: int) -> str:
    return f"Not listed: {counted(count, 'other skill')}. `load_skill` with a few words searches them."
