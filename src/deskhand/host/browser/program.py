"""Which installed browser is used."""

import os
import shutil
import sys

from deskhand.core.errors import DeskhandError
from deskhand.settings.schema import BrowserSettings

_ON_PATH = ("chromium", "google-chrome", "google-chrome-stable", "microsoft-edge", "chromium-browser")
_ON_MAC = ("Chromium", "Google Chrome", "Microsoft Edge")
_ON_WINDOWS = (r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe")


def program(settings: BrowserSettings) -> str:
    if settings.program:
        if found := shutil.which(os.path.expanduser(settings.program)):
            return found
        raise DeskhandError(
            f"There is no program {settings.program}. Mend `browser.program` in the settings."
        )
    if found := next(filter(None, map(shutil.which, _candidates())), None):
        return found
    raise DeskhandError(
        "The browser needs Chromium, Chrome or Edge. Install one, such as with `sudo apt install chromium`."
    )


def sandboxed(settings: BrowserSettings) -> bool:
    """Chromium refuses to start as root with its sandbox."""
    return settings.sandbox and (sys.platform == "win32" or os.geteuid() != 0)


def _candidates() -> list[str]:
    if sys.platform == "darwin":
        folders = ("/Applications", os.path.expanduser("~/Applications"))
        return [f"{folder}/{name}.app/Contents/MacOS/{name}" for name in _ON_MAC for folder in folders]
    if sys.platform == "win32":
        roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        return [os.path.join(root, path) for path in _ON_WINDOWS for root in roots if root]
    return list(_ON_PATH)
