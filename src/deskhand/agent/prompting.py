"""The prompts, from their Markdown templates."""

from importlib.resources import files
from string import Template

from deskhand.core.events import Mode
from deskhand.core.orders import Abilities


def prompt(name: str, **values: object) -> str:
    text = files("deskhand.agent").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()


def system_prompt(mode: Mode, workspace: str, abilities: Abilities) -> str:
    if mode == "chat":
        return prompt("chat")
    sandbox = "" if abilities.sandbox else ". It has no sandbox, so commands ask first: prefer the file tools"
    base = prompt(
        "system", workspace=workspace, system=abilities.system, shell=abilities.shell, sandbox=sandbox
    )
    return base if mode == "agent" else f"{base}\n\n{prompt(mode)}"
