"""Lending the work to a person, and finding out afterwards what they changed."""

import asyncio
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from deskhand.core.effects import Read, View
from deskhand.core.files import FileChange
from deskhand.core.orders import Report, TakeBack
from deskhand.core.policy import Policy
from deskhand.core.scenes import Scene
from deskhand.core.wording import listed
from deskhand.host.names import files_under
from deskhand.host.permit import Permit
from deskhand.host.screens import Screen
from deskhand.host.site import Site

_MOST_NAMED = 30

Stamps = Mapping[str, list[int]]
"""For each file: its size, its time of change and its inode."""


def lend(permit: Permit) -> Report:
    """It takes no lock and no copies, since the person is not to wait behind another task's command."""
    _file(permit.site).write_text(json.dumps(_stamps(permit)))
    return Report()


async def take_back(permit: Permit, action: TakeBack, screen: Screen | None) -> Report:
    before = json.loads(await asyncio.to_thread(_file(permit.site).read_bytes))
    report = Report()
    if screen:
        stayed = action.return_to and not await screen.return_to(action.return_to)
        report = await screen.look(permit.order.policy, action.tokens)
        if stayed:
            report = replace(report, text=f"The screen could not be brought back as it was.\n{report.text}")
    # Only now, since the look waits for a program that is still saving.
    changed = _differences(before, await asyncio.to_thread(_stamps, permit))
    shown = [scene.deed for scene in action.worked if _may_tell(permit.order.policy, scene, report.scene)]
    worked = f"They worked these controls: {listed(shown, _MOST_NAMED)}.\n" if shown else ""
    return replace(report, text=worked + report.text, outcome="done", by_hand=changed)


def _may_tell(policy: Policy, scene: Scene, looked_at: Scene | None) -> bool:
    """A person may go where the task may not."""
    view = View("site" if scene.hand == "browser" else "program", scene.name, scene.hand == "private_desktop")
    if view.on == "program" and policy.asks_anew(view := replace(view, window=scene.title), ()):
        return False
    told = bool(looked_at and looked_at.to_model and looked_at.name == scene.name)
    return not policy.withholding(view.on, view.name, view.window) and (
        told or policy.judge(view).verdict == "allow"
    )


def _file(site: Site) -> Path:
    return Path(site.scenes, "lent.json")


def _stamps(permit: Permit) -> Stamps:
    site, found = permit.site, {}
    for path in files_under(site, site.workspace):
        with suppress(OSError):
            if not permit.restriction(Read, path):
                status = os.lstat(path)
                found[site.shown(path)] = [status.st_size, status.st_mtime_ns, status.st_ino]
    return found


def _differences(before: Stamps, after: Stamps) -> tuple[FileChange, ...]:
    gone = {path: stamp for path, stamp in before.items() if path not in after}
    sources = {tuple(stamp): path for path, stamp in gone.items()}
    found = []
    for path, stamp in sorted(after.items()):
        if path in before:
            if stamp[:2] != before[path][:2]:
                found.append(FileChange(path, "modified", before[path][0], stamp[0]))
        elif source := sources.pop(tuple(stamp), None):
            found.append(FileChange(path, "moved", gone.pop(source)[0], stamp[0], source))
        else:
            found.append(FileChange(path, "created", None, stamp[0]))
    return (*found, *(FileChange(path, "deleted", stamp[0], None) for path, stamp in sorted(gone.items())))
