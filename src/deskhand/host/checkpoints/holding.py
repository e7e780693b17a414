"""Which of a step's changes are put back until the user has seen them."""

import os
from collections.abc import Iterator

from deskhand.core.effects import Write
from deskhand.core.files import FileChange
from deskhand.core.wording import counted
from deskhand.host.checkpoints.changes import moves
from deskhand.host.checkpoints.entries import Delta, is_folder
from deskhand.host.permit import Permit

# What the guarded patterns look for inside these, a link or a `.git` file could keep anywhere.
_REDIRECTIONS = frozenset((".git", ".vscode", ".idea", ".zed", ".hg", ".config"))


def refused(permit: Permit, deltas: list[Delta]) -> dict[str, str]:
    """The changes that break a deny rule, each with the rule."""
    decisions = ((path, permit.restriction(Write, path)) for path in _touched(deltas))
    return {path: d.reason for path, d in decisions if d and d.verdict == "deny"}


def held(permit: Permit, deltas: list[Delta], files: dict[str, FileChange]) -> dict[str, str]:
    """The changes that need a confirmation, each with the reason."""
    limits, tally = permit.site.settings.hold, permit.order.tally
    found = dict.fromkeys(_guarded(permit, deltas), "change files that run or instruct later")
    for path in _touched(deltas):
        if decision := permit.restriction(Write, path):
            found[path] = f"change files under {decision.reason}"
    for change, verb, earlier, most in (
        ("deleted", "delete", tally.deleted, limits.deleted),
        ("modified", "overwrite", tally.overwritten, limits.overwritten),
    ):
        new = [path for path, f in files.items() if f.lost and f.change == change and f.path not in earlier]
        if len(new) + len(earlier) > most:
            reason = f"{verb} more than {counted(most, 'file')} that the task did not create"
            found |= dict.fromkeys(new, reason)
    return found


def with_dependents(paths: set[str], deltas: list[Delta]) -> set[str]:
    """Add what has to go back with these: a move's other end, the folders above, what now lies below."""
    by_path = {delta.path: delta for delta in deltas}
    paths = paths | {path for path in by_path if any(parent in paths for parent in _parents(path))}
    paths |= {end for move in moves(deltas).items() if paths.intersection(move) for end in move}
    for path in list(paths):
        above = (by_path[parent] for parent in _parents(path) if parent in by_path)
        if by_path[path].before:
            paths.update(d.path for d in above if is_folder(d.before) and not is_folder(d.after))
    return paths


def _touched(deltas: list[Delta]) -> Iterator[str]:
    return (path for path, before, after in deltas if not (is_folder(before) and is_folder(after)))


def _guarded(permit: Permit, deltas: list[Delta]) -> Iterator[str]:
    guards = permit.order.policy.guards
    confirmed = {place.path for place in permit.places(Write) if not place.folder}
    carried = {
        end
        for target, source in moves(deltas).items()
        if guards(source) and guards(target) and os.path.basename(source) == os.path.basename(target)
        for end in (target, source)
    }
    for path, before, after in deltas:
        if path in confirmed or path in carried or all(is_folder(e) for e in (before, after) if e):
            continue
        if guards(path) or (after and os.path.basename(path).lower() in _REDIRECTIONS):
            yield path


def _parents(path: str) -> Iterator[str]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)
