"""Putting paths back. It can be repeated, and leaves alone whatever someone else has changed."""

import os
import shutil
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from deskhand.blobs.store import BlobStore
from deskhand.core.errors import DeskhandError
from deskhand.host.checkpoints.entries import Delta, Entry, alike, identical, is_folder
from deskhand.host.opening import cause, replace_file

_CHANGED = "it has changed since"
_UNCOVERED = "undo has no copy of it"


def plan(newest_first: Iterable[Delta], now: Mapping[str, Entry]) -> tuple[list[Delta], dict[str, str]]:
    """The changes that take these back, and the paths that stay as they are, with the reason."""
    wanted: dict[str, Entry | None] = {}
    kept: dict[str, str] = {}
    for path, before, after in newest_first:
        current = wanted.get(path, now.get(path))
        if path in kept:
            continue
        if any(entry and entry.kind == "skipped" for entry in (before, after)):
            if (before is None) != (after is None):
                kept[path] = "it can be rebuilt, so undo skips it"
        elif is_folder(before) and is_folder(after) and not identical(current, after):
            assert before and after
            if current and is_folder(current) and current.mode == after.mode:
                wanted[path] = current._replace(mode=before.mode)
        elif alike(current, after) or alike(current, before):
            wanted[path] = before
        else:
            kept[path] = _CHANGED
    return sorted(Delta(path, now.get(path), entry) for path, entry in wanted.items()), kept


class Restore:
    """Carries out a plan. Everything that it replaces has been captured by the scan that made `now`."""

    def __init__(self, blobs: BlobStore, now: Mapping[str, Entry]) -> None:
        self._blobs, self._now = blobs, now
        self._kept: dict[str, str] = {}
        self._done: set[str] = set()
        self._modes: dict[str, int] = {}
        self._twins: dict[tuple[int, str | None], str] = {}

    def run(self, planned: list[Delta]) -> dict[str, str]:
        """Returns the paths that could not be put back, with the reason."""
        todo = [delta for delta in planned if not identical(delta.before, delta.after)]
        folders = [delta for delta in planned if is_folder(delta.after)]
        self._find_twins(todo)
        self._each(self._make_folder, folders)
        self._move(todo)
        self._each(self._clear, [delta for delta in reversed(todo) if not is_folder(delta.after)])
        self._each(self._write, [delta for delta in todo if delta.after and not is_folder(delta.after)])
        self._done.clear()
        self._each(self._finish_folder, folders[::-1])
        for folder, mode in sorted(self._modes.items(), reverse=True):
            with suppress(OSError):
                os.chmod(folder, mode)
        return self._kept

    def _each(self, act: Callable[[Delta], None], deltas: list[Delta]) -> None:
        for delta in deltas:
            if delta.path not in self._kept and delta.path not in self._done:
                try:
                    act(delta)
                except (OSError, DeskhandError) as error:
                    self._kept[delta.path] = cause(error)

    def _reach(self, path: str) -> None:
        """Make its folder writable, and be sure that no link leads elsewhere."""
        if (parent := os.path.dirname(path)) == path or parent in self._modes:
            return
        if not os.path.lexists(parent):
            self._reach(parent)
            os.mkdir(parent)
        if os.path.realpath(parent) != parent:
            raise DeskhandError("a folder above it has become a link")
        if not os.access(parent, os.W_OK | os.X_OK):
            mode = stat.S_IMODE(os.stat(parent).st_mode)
            os.chmod(parent, mode | stat.S_IRWXU)
            self._modes[parent] = mode

    def _make_folder(self, delta: Delta) -> None:
        if is_folder(delta.before):
            if not os.access(delta.path, os.X_OK):
                self._reach(os.path.join(delta.path, "*"))
            return
        self._reach(delta.path)
        if delta.before:
            self._remove(delta.path, delta.before)
        os.mkdir(delta.path)

    def _move(self, todo: list[Delta]) -> None:
        """A moved file is moved back: that is quick, and needs no copy of it."""
        sources = {
            _identity(before): path for path, before, after in todo if before and not alike(before, after)
        }

        def move(delta: Delta) -> None:
            assert delta.after
            source = sources.pop(_identity(delta.after), None)
            if source and source not in self._done and os.path.isfile(source) and not os.path.islink(source):
                with suppress(OSError):
                    self._reach(delta.path)
                    self._reach(source)
                    os.rename(source, delta.path)
                    self._stamp(delta.path, delta.after)

        self._each(move, [d for d in todo if not d.before and d.after and d.after.kind == "file"])

    def _clear(self, delta: Delta) -> None:
        path, before, after = delta
        overwritten = before and after and before.kind == after.kind == "file"
        if after and after.uncovered and not (before and _identity(before) == _identity(after)):
            raise DeskhandError(_UNCOVERED)
        if before and not overwritten and os.path.lexists(path):
            self._reach(path)
            self._remove(path, before)

    def _remove(self, path: str, entry: Entry) -> None:
        if entry.uncovered:
            raise DeskhandError(_UNCOVERED)
        if not is_folder(entry):
            os.unlink(path)
            return
        self._reach(os.path.join(path, "*"))
        if os.listdir(path):
            raise DeskhandError("it holds files that stay")
        os.rmdir(path)
        self._modes.pop(path, None)

    def _write(self, delta: Delta) -> None:
        path, before, after = delta
        assert after
        self._reach(path)
        present = before if os.path.lexists(path) else None
        if after.kind == "special":
            raise DeskhandError("undo does not make pipes, sockets or devices")
        if after.kind == "link":
            os.symlink(after.content or "", path)
        elif not (present and _identity(present) == _identity(after)):
            if present and present.uncovered:
                raise DeskhandError(_UNCOVERED)
            self._write_file(path, after)
        self._stamp(path, after)

    def _write_file(self, path: str, entry: Entry) -> None:
        if entry.links > 1 and (twin := self._twins.get((entry.inode, entry.content))):
            with suppress(FileNotFoundError):
                os.unlink(path)
            with suppress(OSError):
                return os.link(twin, path)
        with self._blobs.open(entry.content or "") as blob:
            return replace_file(path, lambda file: shutil.copyfileobj(blob, file))

    def _find_twins(self, todo: list[Delta]) -> None:
        """Files that stay, of which a file to restore was a hard link."""
        if any(delta.after and delta.after.links > 1 for delta in todo):
            changing = {delta.path for delta in todo}
            staying = ((path, entry) for path, entry in self._now.items() if path not in changing)
            self._twins = {(entry.inode, entry.content): path for path, entry in staying}

    def _finish_folder(self, delta: Delta) -> None:
        assert delta.after
        if os.path.realpath(delta.path) == delta.path:
            with suppress(PermissionError):  # A folder such as /tmp is not ours to stamp.
                self._stamp(delta.path, delta.after)
                self._modes.pop(delta.path, None)

    def _stamp(self, path: str, entry: Entry) -> None:
        if entry.kind != "link":
            os.utime(path, ns=(entry.mtime, entry.mtime))
            os.chmod(path, entry.mode)
        elif os.utime in os.supports_follow_symlinks:
            os.utime(path, ns=(entry.mtime, entry.mtime), follow_symlinks=False)
        self._twins[entry.inode, entry.content] = path
        self._done.add(path)


def _identity(entry: Entry) -> tuple[object, ...]:
    return (entry.kind, entry.inode, entry.size, entry.content or entry.mtime)
