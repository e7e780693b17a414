"""Bringing a manifest up to date with the disk, and capturing the contents that changed."""

import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from deskhand.blobs.store import BlobStore
from deskhand.core.errors import DeskhandError
from deskhand.host.checkpoints.entries import Delta, Entry, identical
from deskhand.host.checkpoints.manifest import Manifest, Stamp
from deskhand.host.checkpoints.scope import Scope
from deskhand.host.opening import at, opened, scanned, set_mode
from deskhand.host.site import is_placeholder
from deskhand.settings.schema import UndoSettings

_DISK_RESERVE = 100 * 10**6
_SECOND = 10**9
# Any other error stops the scan: a file that was overlooked once would seem to have been created.
_OUT_OF_SIGHT = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG)


class Scan:
    """One look at the disk."""

    def __init__(
        self,
        manifest: Manifest,
        blobs: BlobStore,
        settings: UndoSettings,
        excluded: frozenset[str],
        halted: Callable[[], bool] = bool,
        vital: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """A `vital` file is captured whatever the size limit and the quota say."""
        self._manifest, self._blobs, self._settings = manifest, blobs, settings
        self._excluded, self._halted, self._vital = excluded, halted, vital
        self._seen: set[str] = set()
        self._changed: list[tuple[str, os.stat_result]] = []
        self._skipped: set[str] = set()
        self._borrowed = ExitStack()
        self._began = time.time_ns()

    def run(self, scope: Scope) -> list[Delta]:
        with self._borrowed:
            for tree in scope.trees:
                self._walk(tree)
            for path in scope.paths:
                self._look(path)
            known = self._manifest.entries
            gone = known.keys() - self._seen if scope.trees else (known.keys() & scope.paths) - self._seen
            deltas = [self._update(path, None, ()) for path in gone]
            budget = self._settings.quota // 2 if scope.trees else sys.maxsize
            # Smallest first, so that a few large files cannot use up the quota of thousands of small ones.
            for path, status in sorted(self._changed, key=lambda change: change[1].st_size):
                if self._halted():
                    raise DeskhandError("it was stopped")
                deltas.append(self._capture(path, status, budget))
        self._blobs.sync()
        return sorted(delta for delta in deltas if not identical(delta.before, delta.after))

    def _look(self, path: str) -> bool:
        """Note one path. True if it is a folder."""
        try:
            status = at(os.lstat, path)
        except OSError as error:
            _overlook(error)
            return False
        self._seen.add(path)
        if _stamp(status) != self._manifest.stamps.get(path):
            self._changed.append((path, status))
        if stat.S_ISDIR(status.st_mode):
            self._borrow(path, status, stat.S_IRUSR | stat.S_IXUSR)
        return stat.S_ISDIR(status.st_mode)

    def _walk(self, root: str) -> None:
        # Runs twice over every file for each command, so all that it can use is local.
        see, known, changed = self._seen.add, self._manifest.stamps.get, self._changed.append
        is_folder = stat.S_ISDIR
        folders = [root] if self._look(root) else []
        while folders and not self._halted():
            for path, s in _statuses(folders.pop()):
                if path in self._excluded:
                    continue
                if is_folder(s.st_mode) and self._enters(path, s):
                    folders.append(path)
                see(path)
                if known(path) != (s.st_ino, s.st_ctime_ns, s.st_mtime_ns, s.st_size, s.st_mode):
                    changed((path, s))
        if folders:
            raise DeskhandError("it was stopped")

    def _enters(self, path: str, status: os.stat_result) -> bool:
        junction = getattr(status, "st_reparse_tag", 0) == getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", None)
        if os.path.basename(path) in self._settings.rebuildable or junction or is_placeholder(status):
            self._skipped.add(path)
            return False
        self._borrow(path, status, stat.S_IRUSR | stat.S_IXUSR)
        return True

    def _borrow(self, path: str, status: os.stat_result, rights: int) -> None:
        """Lend the owner rights for this scan: otherwise a `chmod` would hide what a command did."""
        needed = os.R_OK | (os.X_OK if rights & stat.S_IXUSR else 0)
        if status.st_mode & rights != rights and not os.access(path, needed):
            with suppress(PermissionError):
                set_mode(path, stat.S_IMODE(status.st_mode) | rights)
                self._borrowed.callback(set_mode, path, stat.S_IMODE(status.st_mode))

    def _capture(self, path: str, status: os.stat_result, budget: int) -> Delta:
        entry = Entry("special", stat.S_IMODE(status.st_mode), 0, status.st_mtime_ns, status.st_ino, 1, None)
        if stat.S_ISDIR(status.st_mode):
            entry = entry._replace(kind="skipped" if path in self._skipped else "folder")
        elif stat.S_ISLNK(status.st_mode):
            with suppress(FileNotFoundError):
                entry = entry._replace(kind="link", content=at(os.readlink, path))
        elif stat.S_ISREG(status.st_mode):
            content = self._content(path, status, budget)
            entry = entry._replace(kind="file", size=status.st_size, links=status.st_nlink, content=content)
        settled = not entry.uncovered and (entry.kind != "file" or not _racy(status, self._began))
        return self._update(path, entry, _stamp(status) if settled else ())

    def _content(self, path: str, status: os.stat_result, budget: int) -> str | None:
        old = self._manifest.entries.get(path)
        growth = status.st_size - (old.size if old and old.content else 0)
        allowed = status.st_size <= self._settings.largest_file and self._manifest.size + growth <= budget
        fits = growth <= 0 or ((allowed or self._vital(path)) and self._has_room(status.st_size))
        if not fits or is_placeholder(status):
            return None
        self._borrow(path, status, stat.S_IRUSR)
        with suppress(OSError), opened(path) as file:
            return self._blobs.put_file(file, status.st_size)
        return None

    def _has_room(self, size: int) -> bool:
        return (
            size < 1 << 20
            or size + _DISK_RESERVE <= shutil.disk_usage(os.path.dirname(self._blobs.folder)).free
        )

    def _update(self, path: str, entry: Entry | None, stamp: Stamp) -> Delta:
        before = self._manifest.entries.get(path)
        if (entry, stamp) != (before, self._manifest.stamps.get(path)):
            self._manifest.set(path, entry, stamp)
        return Delta(path, before, entry)


def _statuses(folder: str) -> list[tuple[str, os.stat_result]]:
    found, prefix, windows = [], os.path.join(folder, ""), sys.platform == "win32"
    try:
        with scanned(folder) as items:
            for item in items:
                path = prefix + item.name
                try:
                    found.append((path, os.lstat(path) if windows else item.stat(follow_symlinks=False)))
                except OSError as error:
                    _overlook(error)
    except OSError as error:
        _overlook(error)
    return found


def _overlook(error: OSError) -> None:
    if error.errno not in _OUT_OF_SIGHT:
        raise error


def _stamp(status: os.stat_result) -> Stamp:
    return (status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_mode)


def _racy(status: os.stat_result, now: int) -> bool:
    """A file written within the clock's last tick could change again and keep its stamp."""
    coarse = status.st_mtime_ns % _SECOND == 0 and status.st_ctime_ns % 10**7 == 0
    return now - status.st_ctime_ns < (2 * _SECOND if coarse else _SECOND // 40)
