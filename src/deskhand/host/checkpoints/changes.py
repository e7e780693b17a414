"""From the differences between two scans to what a person would say happened."""

import os
from collections import defaultdict
from collections.abc import Callable, Container

from deskhand.core.files import FileChange
from deskhand.host.checkpoints.entries import Delta, Entry, is_folder
from deskhand.host.site import Site


def moves(deltas: list[Delta]) -> dict[str, str]:
    """Where each moved file came from. The inode tells first, then the content."""
    found: dict[str, str] = {}
    keys: list[Callable[[Entry], object]] = [
        lambda entry: (entry.inode, entry.size, entry.mtime),
        lambda entry: entry.size and entry.content,
    ]
    for key in keys:
        sources, used = defaultdict(list), set(found.values())
        for path, before, after in reversed(deltas):
            if before and before.kind == "file" and not after and path not in used and key(before):
                sources[key(before)].append(path)
        for path, before, after in deltas:
            if after and after.kind == "file" and not before and path not in found and sources[key(after)]:
                found[path] = sources[key(after)].pop()
    return found


def describe(
    site: Site, deltas: list[Delta], surviving: Callable[[], Container[str | None]], own: Container[str]
) -> dict[str, FileChange]:
    """The changes worth telling, by their absolute path."""
    moved = moves(deltas)
    unlisted = set(moved.values())
    parents = {os.path.dirname(delta.path) for delta in deltas}
    files = {}
    for path, before, after in deltas:
        old, new = (None if is_folder(entry) else entry for entry in (before, after))
        shown = site.shown(path)
        if path in unlisted:
            continue
        if new and path in moved:
            files[path] = FileChange(shown, "moved", new.size, new.size, site.shown(moved[path]))
        elif old or new:
            lost = old is not None and old.kind in ("file", "link") and shown not in own
            lost = lost and old is not None and (old.uncovered or old.content not in surviving())
            files[path] = _change(shown, old, new, lost)
        elif (before.mode != after.mode) if before and after else path not in parents:
            files[path] = _change(shown, before, after, lost=False)
    return files


def _change(shown: str, before: Entry | None, after: Entry | None, lost: bool) -> FileChange:
    sizes = [entry.size if entry and entry.kind == "file" else None for entry in (before, after)]
    if all(entry.kind in ("folder", "skipped") for entry in (before, after) if entry):
        shown += "/"
    change = FileChange(shown, "modified" if after else "deleted", sizes[0], sizes[1], lost=lost)
    return change if before else FileChange(shown, "created", None, sizes[1])
