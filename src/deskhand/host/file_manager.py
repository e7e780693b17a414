"""Showing a file in the system's file manager."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from deskhand.core.errors import DeskhandError
from deskhand.host.opening import cause

# Never the PATH, which can lead into a workspace where a command has put a program of that name.
_OPENERS = ("/usr/bin/xdg-open", "/usr/local/bin/xdg-open", "/run/current-system/sw/bin/xdg-open")
_SECONDS = 2
"""One that fails does so at once. One that works may stay until its window is closed."""
_INSTEAD = "Copy the path, or download the file."


def reveal(path: str, chosen: Sequence[str]) -> None:
    """No program is asked to open the file itself, which could run it."""
    command = [*chosen, os.path.dirname(path)] if chosen else _usual(path)
    nowhere = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
    except OSError as error:
        raise DeskhandError(f"The file manager did not start: {cause(error)}. {_INSTEAD}") from None
    with suppress(subprocess.TimeoutExpired):
        # Explorer gives 1 when all went well.
        if process.wait(_SECONDS) and sys.platform != "win32":
            raise DeskhandError(f"The file manager did not open the folder. {_INSTEAD}")


def _usual(path: str) -> list[str]:
    if sys.platform == "darwin":
        return ["/usr/bin/open", "-R", path]
    if sys.platform == "win32":
        return [os.path.expandvars(r"%SystemRoot%\explorer.exe"), "/select,", path]
    opener = next((each for each in _OPENERS if os.access(each, os.X_OK)), None)
    if not opener or not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise DeskhandError(f"The computer that has this file has no file manager to show it in. {_INSTEAD}")
    return [opener, os.path.dirname(path)]
