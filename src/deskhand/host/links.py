"""Opening a link in the user's browser."""

import os
import shutil
import subprocess
import sys
import webbrowser


def open_link(link: str) -> bool:
    """With some browsers it returns only when they close."""
    # With no screen, Python would start a browser in the terminal, which cannot show the app.
    possible = sys.platform != "linux" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return possible and webbrowser.open(link)


def open_in_session(link: str) -> bool:
    """A service that started before the desktop has no screen. systemd has been told of it since."""
    if open_link(link):
        return True
    command = ["systemd-run", "--user", "--quiet", "--collect", "-p", "KillMode=process", "xdg-open", link]
    return bool(shutil.which(command[0])) and subprocess.run(command, check=False).returncode == 0
