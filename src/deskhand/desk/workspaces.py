"""Choosing a workspace."""

import os
from pathlib import Path

from deskhand.core.errors import WrongCall
from deskhand.desk.desk import Desk
from deskhand.host.site import within_any


def chosen(desk: Desk, workspace: str | os.PathLike[str] | None) -> str:
    """Its real path. With none named it is the default one, which is made if it is missing."""
    if workspace is None:
        (workspace := Path(desk.settings.workspace).expanduser()).mkdir(parents=True, exist_ok=True)
    try:
        folder = os.path.realpath(Path(workspace).expanduser())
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
