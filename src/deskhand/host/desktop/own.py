"""Windows of the user's that no grant opens, since in them the agent could approve its own steps."""

import os
import re
from contextlib import suppress

import psutil

from deskhand.host.desktop.controls import Control, Window
from deskhand.host.desktop.programs import is_terminal
from deskhand.settings.folders import Folders
from deskhand.settings.network import Network

OFF_LIMITS = "That is a window of Deskhand's own, or a notification, which no grant opens."

# A browser adds its own name to the app's titles. The usual workspace is a folder named Deskhand.
_APP_TITLE = re.compile(r"· Deskhand(?![\w/\\.])|^Deskhand($| [-–—] )")
_FILE_MANAGER = re.compile(r"nautilus|dolphin|thunar|nemo|caja|pcmanfm.*|finder|explorer")
_ADDRESS = re.compile(r"(localhost|127(?:\.\d{1,3}){3}|0\.0\.0\.0|\[::1?\]):(\d{1,5})")
_SYSTEM = re.compile(
    r".*(notif(y|ication)|screensaver|screenlock|polkit|pinentry|greeter).*|dunst|mako|swaync|.*(?<!c)lock(er)?"
    r"|gnome-shell|plasmashell|cinnamon|gcr-prompter|loginwindow|securityagent|controlcenter"
    r"|shellexperiencehost|shellhost|lockapp|logonui|consent"
)


def off_limits(window: Window, root: Control | None, folders: Folders) -> bool:
    if window.notification or _SYSTEM.fullmatch(window.program) or _runs_deskhand(window):
        return True
    controls = list(root.all()) if root else []
    titles = [window.title, *(each.name for each in controls if each.role == "document")]
    # An address bar is a single line, and a document that mentions the address is not.
    fields = (each.value for each in controls if each.role == "textbox" and "multiline" not in each.states)
    addresses = " ".join([window.title, *fields, *(each.address for each in controls)])
    return (
        (any(map(_APP_TITLE.search, titles)) and not _FILE_MANAGER.fullmatch(window.program))
        or any(
            Network(folders).is_own(host.strip("[]"), int(port)) for host, port in _ADDRESS.findall(addresses)
        )
        or any(each.role == "notification" for each in controls[:1])
    )


def _runs_deskhand(window: Window) -> bool:
    """The terminal or the editor that this process was started from, and any terminal with another in it."""
    if window.pid == os.getpid() or window.pid in (each.pid for each in psutil.Process().parents()):
        return True
    with suppress(psutil.Error):
        return is_terminal(window.program) and any(
            map(_is_deskhand, psutil.Process(window.pid).children(True))
        )
    return False


def _is_deskhand(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return any(os.path.basename(word) in ("deskhand", "deskhand.exe") for word in process.cmdline()[:4])
    return False
