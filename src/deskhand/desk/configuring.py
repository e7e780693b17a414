"""The plain settings that the app shows and changes, and the storage that undo uses."""

import asyncio
import shutil
from collections.abc import Mapping
from dataclasses import dataclass

from deskhand.core.bounds import Access
from deskhand.core.events import Mode
from deskhand.core.notices import NoticeKind
from deskhand.desk.desk import Desk
from deskhand.host.checkpoints import pruning
from deskhand.settings.editing import editing


@dataclass(frozen=True)
class SettingsView:
    mode: Mode
    """What the app offers for a new task."""
    access: Access
    ask_for_commands: bool
    undo_quota: int
    """In bytes."""
    undo_days: float
    notices_off: tuple[NoticeKind, ...]
    """The kinds that go to the inbox only."""
    file: str


@dataclass(frozen=True)
class UndoStorage:
    used: int
    free_on_disk: int
    workspaces: tuple[pruning.UndoShare, ...]


def view(desk: Desk) -> SettingsView:
    now, file = desk.settings, str(desk.folders.settings_file)
    return SettingsView(
        now.mode, now.access, now.ask_for_commands, now.undo.quota, now.undo.days, now.notices.off, file
    )


async def change(desk: Desk, values: Mapping[str, object]) -> None:
    """Each by its name in `SettingsView`."""

    def write() -> None:
        with editing(desk.folders) as edit:
            for name, value in values.items():
                edit.set(name.split("_", 1) if name.startswith(("undo_", "notices_")) else (name,), value)

    await asyncio.to_thread(write)
    desk.reload()


async def storage(desk: Desk) -> UndoStorage:
    shares = await asyncio.to_thread(pruning.shares, root := desk.folders.data / "checkpoints")
    return UndoStorage(pruning.used(root), shutil.disk_usage(desk.folders.data).free, tuple(shares))


async def free_storage(desk: Desk, share: str) -> None:
    """None of that workspace's steps so far can be undone afterwards."""
    await asyncio.to_thread(pruning.free, desk.folders.data / "checkpoints", share)
