"""Carrying out a plan, never through a link. Cut off half-way, it can be planned and run again."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial

from deskhand.blobs.store import BlobStore
from deskhand.core import fencing
from deskhand.core.errors import DeskhandError
from deskhand.host.checkpoints.entries import Delta, Entry, is_folder
from deskhand.host.checkpoints.planning import NO_COPY, Plan, same_file
from deskhand.host.opening import NOT_FOLLOWING, at, between, cause, opened, replace_file, set_mode, set_times


class Restore:
    """Everything that it replaces has been captured by the scan that made `now`."""

    def __init__(self, blobs: BlobStore, now: Mapping[str, Entry], plan: Plan) -> None:
        self._blobs, self._plan = blobs, plan
        self._failed: dict[str, str] = {}
        self._folders: dict[str, tuple[int, int]] = {}
        """The mode and time to leave each folder with that was worked in."""
        self._twins = _staying_twins(now, plan.changes)

    def run(self) -> dict[str, str]:
        """Returns the paths that could not be put back, with the reason."""
        changes, moves = self._plan.changes, self._plan.moves
        others = [change for change in changes if not is_folder(change.after)]
        self._each(self._make_folder, (change for change in changes if is_folder(change.after)))
        self._each(self._move, (change for change in others if change.path in moves))
        self._each(self._clear, reversed(others))
        self._each(self._write, (change for change in others if change.after))
        for folder, (mode, mtime) in sorted(self._folders.items(), reverse=True):
            with suppress(OSError):  # A folder such as /tmp is not ours to stamp.
                _stamp(folder, mode, mtime)
        return self._failed

    def _each(self, act: Callable[[Delta], None], changes: Iterable[Delta]) -> None:
        for change in changes:
            fencing.check()
            if change.path not in self._failed:
                try:
                    self._enter(os.path.dirname(change.path))
                    act(change)
                except (OSError, DeskhandError) as error:
                    self._failed[change.path] = cause(error)

    def _enter(self, folder: str) -> None:
        """Be sure that it is there, is writable until the end, and is reached through no link."""
        if folder in self._folders:
            return
        if not os.path.lexists(folder) and os.path.dirname(folder) != folder:
            self._enter(os.path.dirname(folder))
            with suppress(FileExistsError):
                at(os.mkdir, folder)
        status = os.lstat(folder)
        if os.path.realpath(folder) != folder or not stat.S_ISDIR(status.st_mode):
            raise DeskhandError("a folder above it has become a link or a file")
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            with suppress(PermissionError):
                set_mode(folder, stat.S_IMODE(status.st_mode) | stat.S_IRWXU)
        self._folders[folder] = (stat.S_IMODE(status.st_mode), status.st_mtime_ns)

    def _make_folder(self, change: Delta) -> None:
        path, before, after = change
        assert after
        if before and not is_folder(before):
            at(os.unlink, path)
        self._enter(path)
        self._folders[path] = (after.mode, after.mtime)

    def _move(self, change: Delta) -> None:
        source = self._plan.moves[change.path]
        with suppress(OSError):  # As across disks. It is then written from its copy.
            self._enter(os.path.dirname(source))
            between(os.rename, source, change.path)

    def _clear(self, change: Delta) -> None:
        path, before, after = change
        if not before or not os.path.lexists(path) or same_file(before, after):
            return
        if before.uncovered:
            raise DeskhandError(NO_COPY)
        if is_folder(before):
            at(os.rmdir, path)
            self._folders.pop(path, None)
        elif not (after and before.kind == after.kind == "file"):
            at(os.unlink, path)

    def _write(self, change: Delta) -> None:
        path, before, after = change
        assert after
        if after.kind == "link":
            at(partial(os.symlink, after.content or ""), path)
            if os.utime in os.supports_follow_symlinks:
                set_times(path, after.mtime, after.mtime)
            return
        in_place = os.path.lexists(path) and (path in self._plan.moves or same_file(before, after))
        if not in_place and not self._link(path, after):
            if not after.content:
                raise DeskhandError(NO_COPY)
            with self._blobs.open(after.content) as blob:
                replace_file(path, lambda file: shutil.copyfileobj(blob, file))
        _stamp(path, after.mode, after.mtime)
        self._twins[_twin_key(after)] = path

    def _link(self, path: str, entry: Entry) -> bool:
        """Make it a hard link again, if its twin still is what it was."""
        if entry.links < 2 or not (twin := self._twins.get(_twin_key(entry))):
            return False
        with suppress(OSError), opened(twin) as file:
            status = os.fstat(file.fileno())
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            if (stat.S_IMODE(status.st_mode), status.st_mtime_ns, digest) == _twin_key(entry)[1:]:
                with suppress(FileNotFoundError):
                    at(os.unlink, path)
                between(os.link, twin, path, **NOT_FOLLOWING)
                return True
        return False


def _staying_twins(now: Mapping[str, Entry], changes: list[Delta]) -> dict[tuple[object, ...], str]:
    linked = {after.inode for _, _, after in changes if after and after.links > 1}
    changing = {change.path for change in changes}
    entries = now.items() if linked else ()
    return {_twin_key(e): path for path, e in entries if e.inode in linked and path not in changing}


def _twin_key(entry: Entry) -> tuple[object, ...]:
    return (entry.inode, entry.mode, entry.mtime, entry.content)


def _stamp(path: str, mode: int, mtime: int) -> None:
    status = at(os.lstat, path)
    if stat.S_ISLNK(status.st_mode):
        raise DeskhandError("it has become a link")
    if stat.S_IMODE(status.st_mode) != mode:
        set_mode(path, mode)
    if status.st_mtime_ns != mtime:
        set_times(path, status.st_atime_ns, mtime)
