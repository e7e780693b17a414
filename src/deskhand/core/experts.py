"""A named agent, with its own persona, rules and means."""

from dataclasses import dataclass

from deskhand.core.bounds import Access

ASSISTANT = "assistant"
Only = tuple[str, ...] | None
"""The names of all that it may use. None is any."""


@dataclass(frozen=True)
class Expert:
    name: str = ASSISTANT
    description: str = ""
    persona: str = ""
    rules: str = ""
    model: str | None = None
    """This and `access` stand in for the settings' defaults."""
    access: Access | None = None
    tools: Only = None
    skills: Only = None
    connectors: Only = None


def among(only: Only, name: str) -> bool:
    return only is None or name in only
