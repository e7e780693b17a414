"""Where Deskhand and its Python are. Commands may use them and must not change them."""

import glob
import os
import sys
from functools import cache

PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))


@cache
def installed_folders() -> tuple[str, ...]:
    return tuple(os.path.realpath(folder) for folder in (sys.prefix, sys.base_prefix, PACKAGE))


@cache
def office_folders() -> tuple[str, ...]:
    """Where LibreOffice's own packages for Linux put it, which is on no PATH."""
    return tuple(sorted(glob.glob("/opt/libreoffice*"), reverse=True))


def python_folder() -> str:
    return os.path.dirname(sys.executable)


def script(name: str) -> str:
    return os.path.join(PACKAGE, "host", "shell", name)
