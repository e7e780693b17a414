"""The prompts, from their Markdown templates."""

from importlib.resources import files
from string import Template

from deskhand.core.events import Mode
from deskhand.core.experts import Expert
from deskhand.core.orders import Abilities


def prompt(name: str, **values: object) -> str:
    text = files("deskhand.agent").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()


def system_prompt(
    mode: Mode, workspace: str, abilities: Abilities, skills: str, screen_only: bool = False
) -> str:
    if mode == "chat":
        return prompt("chat")
    commands = "no command can run" if abilities.confined else "commands ask first"
    sandbox = "" if abilities.sandbox else f". It has no sandbox, so {commands}: prefer the file tools"
    base = prompt(
        "system",
        workspace=workspace,
        system=abilities.system,
        shell=abilities.shell,
        sandbox=sandbox,
        toolkit=prompt("screen_only") if screen_only else abilities.toolkit,
    )
    sections = (base, skills and prompt("skills", skills=skills), "" if mode == "agent" else prompt(mode))
    return "\n\n".join(filter(None, sections))


def as_expert(system: str, expert: Expert) -> str:
    documents = {"persona": expert.persona, "rules": expert.rules}
    sections = (prompt(kind, expert=expert.name, text=text) for kind, text in documents.items() if text)
    return "\n\n".join((system, *sections))
