"""Where Deskhand and its Python are. Commands may use them and must not change them."""

import glob
import os
import sys
from functools import cache

PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))


@cache
def installed_folders() -> tuple[str, ...]:
    folders = (sys.prefix, sys.base_prefix, PACKAGE, *_borrowed())
    return tuple(os.path.realpath(folder) for folder in folders)


def _borrowed() -> list[str]:
    """Where a hub has set Deskhand up, its libraries may be those of another environment."""
    try:
        with open(os.path.join(os.path.dirname(PACKAGE), "borrowed.pth")) as file:
            return [folder for folder in file.read().splitlines() if os.path.isdir(folder)]
    except OSError:
        return []


@cache
def office_folders() -> tuple[str, ...]:
    """Where LibreOffice's own packages for Linux put it, which is on no PATH."""
    return tuple(sorted(glob.glob("/opt/libreoffice*"), reverse=True))


def python_folder() -> str:
    return os.path.dirname(sys.executable)


def script(name: str) -> str:
    return os.path.join(PACKAGE, "host", "shell", name)
