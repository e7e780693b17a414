"""Which of a step's changes are put back until the user has seen them."""

import os
import re
from collections.abc import Iterator

from deskhand.core.desktops import OpenProgram, WorkWindow
from deskhand.core.effects import Write
from deskhand.core.files import Allowance, FileChange
from deskhand.core.wording import counted
from deskhand.host.checkpoints.changes import moves, renames
from deskhand.host.checkpoints.entries import Delta, alike, is_folder, parents
from deskhand.host.names import open_elsewhere
from deskhand.host.opening import opened
from deskhand.host.permit import Permit
from deskhand.host.writing import OPEN_ELSEWHERE

# What the guarded patterns look for inside these, a link or a `.git` file could keep anywhere.
_REDIRECTIONS = frozenset((".git", ".vscode", ".idea", ".zed", ".hg", ".config"))
# All that `git init` writes, and an author. None of it can name a program.
_PLAIN_GIT_CONFIG = re.compile(
    rb"\[core\]\n(\t(repositoryformatversion|filemode|bare|logallrefupdates|symlinks|ignorecase"
    rb"|precomposeunicode) = \w+\n)+(\[user\]\n(\t(name|email) = [^\x00-\x1f\\]+\n)+)?"
)


def watched(permit: Permit, path: str) -> bool:
    """Whether a change to this path may have to be put back, however few others there are."""
    policy = permit.order.policy
    return policy.guards(path) or bool(permit.restriction(Write, path) or policy.fence_against(path))


def refused(permit: Permit, deltas: list[Delta]) -> dict[str, str]:
    """The changes that break a deny rule or a skill's bounds, each with the reason."""
    decisions = ((path, permit.restriction(Write, path)) for path in _touched(deltas))
    denied = {path: f"{d.reason} forbids it" for path, d in decisions if d and d.verdict == "deny"}
    return _fenced_off(permit, deltas) | denied


def in_use(permit: Permit, deltas: list[Delta]) -> dict[str, str]:
    """Only Windows keeps a command from changing a file that the user has open."""
    if isinstance(
        permit.order.action, OpenProgram | WorkWindow
    ):  # The program that has it open is saving it.
        return {}
    changed = (path for path, before, after in deltas if before and not alike(before, after))
    return {path: f"{permit.site.shown(path)} {OPEN_ELSEWHERE}" for path in changed if open_elsewhere(path)}


def _fenced_off(permit: Permit, deltas: list[Delta]) -> dict[str, str]:
    if not (policy := permit.order.policy).fences:
        return {}
    fences = {path: policy.fence_against(path) for path in _touched(deltas)}
    leading = {folder for path, fence in fences.items() if not fence for folder in parents(path)}
    return {path: fence.reason for path, fence in fences.items() if fence and path not in leading}


def held(permit: Permit, deltas: list[Delta], files: dict[str, FileChange]) -> dict[str, str]:
    """The changes that need a confirmation, each with the reason."""
    hold, tally = permit.site.settings.hold, permit.order.tally
    limits = tally.most(Allowance(hold.deleted, hold.overwritten))
    found = dict.fromkeys(_guarded(permit, deltas), "change files that run or instruct later")
    for path in _touched(deltas):
        if (decision := permit.restriction(Write, path)) and decision.verdict != "deny":
            found[path] = f"change files under {decision.reason}"
    for change, verb, earlier, most in (
        ("deleted", "delete", tally.deleted, limits.deleted),
        ("modified", "overwrite", tally.overwritten, limits.overwritten),
    ):
        new = [path for path, f in files.items() if f.lost and f.change == change and f.path not in earlier]
        if len(new) + len(earlier) > most:
            which = f"more than {counted(most, 'file')}" if most else "files"
            found |= dict.fromkeys(new, f"{verb} {which} that the task did not create")
    return found


def with_dependents(paths: set[str], deltas: list[Delta]) -> set[str]:
    """Add what has to go back with these: a move's other end, what lies below, the folders above."""
    by_path = {delta.path: delta for delta in deltas}
    moved = renames(deltas) | moves(deltas)
    paths = set(paths)
    while True:
        count = len(paths)
        for target, source in moved.items():
            if target in paths or source in paths:
                paths.update((target, source), _renamed_folder(target, source, by_path) or ())
        paths.update([path for path in by_path if not paths.isdisjoint(parents(path))])
        above = {up for path in paths if by_path[path].before for up in parents(path) if up in by_path}
        above = {up for up in above if not is_folder(by_path[up].after)}
        paths.update(moved[up] for up in above if up in moved)
        if len(paths) == count:
            return paths | above


def _renamed_folder(target: str, source: str, by_path: dict[str, Delta]) -> tuple[str, str] | None:
    """The highest folder that took this file along when it was renamed: its new and its old path."""
    found = None
    for new, old in zip(parents(target), parents(source), strict=False):
        made, gone = by_path.get(new), by_path.get(old)
        if not (made and made.after and not made.before and gone and gone.before and not gone.after):
            break
        if made.after.inode != gone.before.inode:
            break
        found = (new, old)
    return found


def _touched(deltas: list[Delta]) -> Iterator[str]:
    """A folder's time changes with what is in it, and that is judged by itself."""
    for path, before, after in deltas:
        if not (before and before.kind in ("folder", "skipped") and alike(before, after)):
            yield path


def _guarded(permit: Permit, deltas: list[Delta]) -> Iterator[str]:
    guards = permit.order.policy.guards
    confirmed = {place.path for place in permit.places(Write) if not place.folder and guards(place.path)}
    exempt = confirmed | _carried(permit, deltas)
    for path, before, after in deltas:
        folder = all(entry.kind in ("folder", "skipped") for entry in (before, after) if entry)
        if path in exempt or folder or alike(before, after):
            continue
        redirects = after and os.path.basename(path).lower() in _REDIRECTIONS
        if redirects or (guards(path) and (before or not _is_plain_git_config(path))):
            yield path


def _carried(permit: Permit, deltas: list[Delta]) -> set[str]:
    """Guarded files that went along unchanged with their folder, as when a project is renamed."""
    guards, by_path = permit.order.policy.guards, {delta.path: delta for delta in deltas}
    carried = set()
    for target, source in moves(deltas).items():
        if guards(source) and guards(target) and (folders := _renamed_folder(target, source, by_path)):
            same_place = target.removeprefix(folders[0]) == source.removeprefix(folders[1])
            if same_place and alike(by_path[source].before, by_path[target].after):
                carried |= {target, source}
    return carried


def _is_plain_git_config(path: str) -> bool:
    if not path.endswith(os.path.join(".git", "config")):
        return False
    try:
        with opened(path) as file:
            return bool(_PLAIN_GIT_CONFIG.fullmatch(file.read(4096))) and not file.read(1)
    except OSError:
        return False
