"""Seeing and removing the packages that were installed for a workspace."""

import asyncio
import os
from dataclasses import dataclass

from deskhand.core.effects import Source
from deskhand.core.errors import DeskhandError
from deskhand.desk.desk import Desk
from deskhand.host.environments.generations import Environment


@dataclass(frozen=True)
class Installed:
    name: str
    version: str
    source: Source
    usable: bool


async def installed(desk: Desk, workspace: str) -> list[Installed]:
    generations = await asyncio.to_thread(_environment(desk, workspace).current)
    return [
        Installed(package.name, package.version, generation.source, generation.usable)
        for generation in generations
        for package in generation.packages
    ]


async def clear(desk: Desk, workspace: str) -> bool:
    """False if nothing was ever installed. The workspace need not exist any more."""
    environment = _environment(desk, workspace)
    with environment.try_lock() as locked:
        if not locked:
            raise DeskhandError(
                "A task is installing packages for this workspace. Stop it, or try again later."
            )
        had_any = environment.root.is_dir() and any(environment.root.iterdir())
        await asyncio.to_thread(environment.clear)
    return had_any


def _environment(desk: Desk, workspace: str) -> Environment:
    return Environment.of(desk.folders, os.path.realpath(os.path.expanduser(workspace)))
