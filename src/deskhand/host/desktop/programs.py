"""Which program a process is, which are installed, and when one has come to rest."""

import configparser
import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from deskhand.core.desktops import OpenProgram
from deskhand.core.errors import Refused

_LAUNCHERS = ("/usr/share/applications", "/usr/local/share/applications")
_TERMINAL = re.compile(
    r"(?i).*terminal.*|[uxe]x?term|u?rxvt.*|konsole|yakuake|kgx|ptyxis|tilix|terminator|guake|tilda|sakura|st"
    r"|alacritty|kitty|foot|wezterm.*|ghostty|iterm2?|warp|hyper|tabby|cmd|powershell.*|pwsh|conhost|mintty|putty"
)
_LONGEST_NAME = 15
"""Linux cuts a process's name there."""


def program_of(pid: int, proc: str = "/proc") -> str:
    """As rules match it. A script goes by its own name, if it was started by that."""
    with suppress(OSError, psutil.Error):
        if sys.platform != "linux":
            return re.sub(r"(?i)\.exe$", "", psutil.Process(pid).name()).lower()
        name = Path(proc, str(pid), "comm").read_text(errors="replace").strip()
        words = Path(proc, str(pid), "cmdline").read_text(errors="replace").split("\0")[:2]
        whole = (os.path.basename(word) for word in words if len(name) == _LONGEST_NAME)
        return next((each for each in whole if each.startswith(name)), name).lower()
    return "unknown"


def is_terminal(program: str) -> bool:
    return bool(_TERMINAL.fullmatch(program))


def installed() -> dict[str, str]:
    """The commands of the system's menu of programs, with their names. Terminals are left out."""
    found: dict[str, str] = {}
    for file in sorted(file for folder in _LAUNCHERS for file in Path(folder).glob("*.desktop")):
        parser = configparser.RawConfigParser(strict=False)
        with suppress(OSError, ValueError, LookupError, configparser.Error):
            parser.read(file, "utf-8")
            entry = parser["Desktop Entry"]
            command = os.path.basename(shlex.split(entry["Exec"])[0])
            unlisted = "true" in (entry.get("NoDisplay"), entry.get("Terminal"))
            shell = "TerminalEmulator" in entry.get("Categories", "") or command in ("env", "sh", "bash")
            if not (unlisted or shell or is_terminal(command)):
                found[command] = min(found.get(command, entry["Name"]), entry["Name"], key=len)
    return found


def busy(processes: list[psutil.Process]) -> bool:
    """Also while one only waits for a processor, so that a loaded machine does not look like rest."""
    for process in processes:
        with suppress(psutil.Error):
            if process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                return sys.platform == "linux"  # Elsewhere every live process is said to run.
    return False


def name_for(action: OpenProgram, workspace: str) -> str:
    """Refuses what would be a shell by another name, where the task is to have none."""
    if action.listed_only:
        files = all(
            os.path.isfile(os.path.join(workspace, each)) and each[0] != "-" for each in action.arguments
        )
        if action.program not in installed() or not files:
            raise Refused(
                "A screen-only task opens only the programs that desktop_windows lists, with no arguments "
                "but files that exist."
            )
    return re.sub(r"(?i)\.(exe|app)$", "", os.path.basename(action.program)).lower()
