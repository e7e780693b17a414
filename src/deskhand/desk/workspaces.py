"""Choosing a workspace."""

import os
from dataclasses import dataclass
from pathlib import Path

from deskhand.core.browsing import FolderListing
from deskhand.core.errors import WrongCall
from deskhand.desk.desk import Desk
from deskhand.host.site import within_any

_TASKS_LOOKED_AT = 200
_MOST_RECENT = 6


@dataclass(frozen=True)
class Workspaces:
    default: str
    recent: list[str]
    """The others that tasks have used and that still exist, latest first."""


def chosen(desk: Desk, workspace: str | os.PathLike[str] | None) -> str:
    """Its real path. With none named it is the default one, which is made if it is missing."""
    if workspace is None:
        workspace = _default(desk)
    try:
        folder = os.path.realpath(os.path.expanduser(workspace))
    except ValueError:
        raise WrongCall("No folder can have that path. Choose another workspace.") from None
    except FileNotFoundError:
        raise WrongCall("The current folder has been deleted. Change to another one.") from None
    if not os.path.isdir(folder):
        raise WrongCall(
            f"The workspace {workspace} {'is not a folder' if os.path.exists(folder) else 'does not exist'}."
        )
    if within_any(folder, [str(desk.folders.data), str(desk.folders.config)]):
        raise WrongCall(f"{workspace} is inside Deskhand's own data folder. Choose another workspace.")
    if os.path.dirname(folder) == folder and os.name == "posix":
        raise WrongCall(
            "The whole file system cannot be a workspace. Choose the folder that the job is about."
        )
    return folder


def _default(desk: Desk) -> str:
    folder = os.path.join(Path.home(), os.path.expanduser(desk.settings.workspace))
    try:
        os.makedirs(folder, exist_ok=True)
    except (OSError, ValueError):
        raise WrongCall(
            f"The default workspace {folder} cannot be made. Name another as `workspace` in the settings."
        ) from None
    return folder


async def known(desk: Desk) -> Workspaces:
    folders = dict.fromkeys(task.workspace for task in await desk.catalog.tasks(_TASKS_LOOKED_AT))
    default = chosen(desk, None)
    others = [folder for folder in folders if folder != default]
    there = await desk.visiting(default).named_files(tuple(others))
    return Workspaces(default, [each.path for each in there if each.folder][:_MOST_RECENT])


async def browse(desk: Desk, path: str) -> FolderListing:
    return await desk.visiting(str(Path.home())).list_folders(path)


async def make_folder(desk: Desk, parent: str, name: str) -> FolderListing:
    computer = desk.visiting(chosen(desk, parent))
    return await computer.list_folders(await computer.make_folder(name))
