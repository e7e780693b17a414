"""Changing a draft by answers that are given as text."""

from collections.abc import Sequence
from dataclasses import replace

from deskhand.core.errors import WrongCall
from deskhand.core.wording import listed
from deskhand.skills.drafting.draft import ShownValue, SkillDraft
from deskhand.skills.drafting.replacing import stands_in, texts_of
from deskhand.skills.drafting.values import free_name


def with_values(
    draft: SkillDraft, parameters: Sequence[str], constants: Sequence[str], allowed: Sequence[str]
) -> SkillDraft:
    values = list(draft.values)

    def find(given: str) -> tuple[int, str]:
        """A value's text may have an = of its own."""
        for n, value in enumerate(values):
            for key in (value.name, value.text):
                if given == key or given.startswith(f"{key}="):
                    return n, given[len(key) + 1 :]
        text, _, rest = given.rpartition("=") if "=" in given else (given, "", "")
        if any(stands_in(text, each) for step in draft.steps for _, each in texts_of(step.arguments)):
            values.append(ShownValue(text, free_name("value", values), False))
            return len(values) - 1, rest
        raise WrongCall(f"The draft has no value {given!r}. It has: {listed([v.name for v in values], 50)}.")

    for n, name in map(find, parameters):
        values[n] = replace(values[n], varies=True, name=name or values[n].name)
    for n, _ in map(find, constants):
        values[n] = replace(values[n], varies=False)
    limits = [*map(find, allowed)]
    for n, _ in limits:
        values[n] = replace(values[n], varies=True, allowed=tuple(each for m, each in limits if m == n))
    return replace(draft, values=tuple(values))


def with_steps(draft: SkillDraft, kept: dict[int, bool]) -> SkillDraft:
    if unknown := [n for n in kept if not 0 < n <= len(draft.steps)]:
        raise WrongCall(f"The draft has no step {unknown[0]}. Its last is {len(draft.steps)}.")
    steps = (replace(step, kept=kept.get(n, step.kept)) for n, step in enumerate(draft.steps, 1))
    return replace(draft, steps=tuple(steps))
