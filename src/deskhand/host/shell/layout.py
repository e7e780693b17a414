"""Turns a confinement into layers that any sandbox can apply from the top down."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from deskhand.host.shell.confinement import Confinement
from deskhand.host.shell.installation import installed_folders

Access = Literal["writable", "readable", "hidden"]


def layers(confinement: Confinement, system: Mapping[str, Access]) -> dict[str, Access]:
    """The paths at which access changes, each after those above it. What none covers is out of sight."""
    wanted = dict(system)
    wanted |= dict.fromkeys(confinement.writable, "writable")
    wanted |= dict.fromkeys((*confinement.readable, *installed_folders()), "readable")
    wanted |= dict.fromkeys(confinement.hidden, "hidden")
    changes: dict[str, Access] = {}
    for path in sorted(wanted):
        if wanted[path] != access_at(path, changes):
            changes[path] = wanted[path]
    return changes


def pinned_folders(confinement: Confinement, changes: Mapping[str, Access]) -> set[str]:
    """The writable folders whose renaming would carry a fixed path away."""
    fixed = (*confinement.fixed, *installed_folders())
    return {folder for path in fixed for folder in above(path) if access_at(folder, changes) == "writable"}


def access_at(path: str, changes: Mapping[str, Access]) -> Access:
    for place in (path, *above(path)):
        if place in changes:
            return changes[place]
    return "hidden"


@lru_cache(maxsize=1024)
def above(path: str) -> tuple[str, ...]:
    folders = []
    while path != "/":
        folders.append(path := path.rpartition("/")[0] or "/")
    return tuple(folders)
