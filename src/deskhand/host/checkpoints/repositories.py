"""A git repository's files refer to each other, so they are judged together."""

import os
import re
from collections.abc import Iterable

from deskhand.host.checkpoints.entries import Delta

_INSIDE = re.compile(r"(.*?[/\\]\.git)(?:[/\\]|$)")
_PACK = re.compile(r"[/\\]objects[/\\]pack[/\\][^/\\]+\.pack$")
_PACKED_AWAY = re.compile(r"[/\\]\.git[/\\](?:objects|refs)[/\\]")


def repository_of(path: str) -> str | None:
    found = _INSIDE.match(path) if ".git" in path else None
    return found[1] if found else None


def must_stay(changes: list[Delta], kept: Iterable[str]) -> tuple[set[str], set[str]]:
    """The repositories that cannot go back whole, and the paths that an undo therefore leaves."""
    stuck = {repository for path in kept if (repository := repository_of(path))}
    removed = {path for path, _, after in changes if not after} - stuck
    staying = set()
    for path, _, after in changes:
        if repository := repository_of(path):
            # A branch or tag made since may need an object, and one that nothing needs does no harm.
            is_object = path.startswith(os.path.join(repository, "objects", ""))
            if repository in stuck or (is_object and not after and repository not in removed):
                staying.add(path)
    return stuck, staying


def repacked(deltas: list[Delta]) -> set[str]:
    """The objects and references that `git gc` moved into a new pack."""
    packed = {
        repository_of(path) for path, before, after in deltas if after and not before and _PACK.search(path)
    }
    return {
        d.path for d in deltas if packed and _PACKED_AWAY.search(d.path) and repository_of(d.path) in packed
    }
