"""The hosts that the user's SSH configuration names."""

import glob
import os
import re
from pathlib import Path

_DEEPEST = 8


def named_file() -> str:
    """In place of the user's and the system's own."""
    return os.environ.get("DESKHAND_SSH_CONFIG", "")


def file() -> Path:
    return Path(named_file() or "~/.ssh/config").expanduser()


def configured() -> list[str]:
    """No patterns, and nothing that `ssh` could take for an option."""
    return [host for host in dict.fromkeys(_hosts(file(), 0)) if re.fullmatch(r"\w[\w.-]*", host)]


def _hosts(config: Path, depth: int) -> list[str]:
    try:
        text = config.read_text("utf-8", "replace")
    except OSError:
        return []
    found = []
    for keyword, rest in re.findall(r"(?im)^[ \t]*(host|include)[ \t=]+([^#\n]*)", text):
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', rest)]
        if keyword.lower() == "host":
            found += words
        elif depth < _DEEPEST:
            patterns = (os.path.join(Path.home(), ".ssh", os.path.expanduser(word)) for word in words)
            for path in (path for pattern in patterns for path in sorted(glob.glob(pattern))):
                found += _hosts(Path(path), depth + 1)
    return found
