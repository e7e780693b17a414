"""File locks that show a sign of life, so that one can be taken from a holder that is frozen. POSIX only."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

SILENCE_SECONDS = 10.0
_BEAT_SECONDS = 1.0
_WATCH_SECONDS = 3.0
"""By the taker's own clock, since the holder's may differ, or the whole machine may have slept."""

_held: set[int] = set()
_holding = threading.Lock()
_silent: dict[Path, tuple[tuple[int, int], float]] = {}


class Lock:
    def __init__(self, path: Path, descriptor: int) -> None:
        self._path, self._inode = path, os.fstat(descriptor).st_ino

    def holds(self) -> bool:
        """A lock is taken by putting another file in its place."""
        try:
            with open(self._path, "rb", buffering=0) as file:  # On NFS only opening asks the server.
                return os.fstat(file.fileno()).st_ino == self._inode
        except FileNotFoundError:
            return False


@contextmanager
def attempt(path: Path) -> Iterator[Lock | None]:
    """None while another holds it. After a few tries at a silent one, the next gets it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if not _lock(descriptor, fcntl.LOCK_EX):
            _break_if_silent(path, descriptor)
            yield None
            return
        _silent.pop(path, None)
        os.utime(descriptor)
        _start_beating()
        with _holding:
            _held.add(descriptor)
        yield lock if (lock := Lock(path, descriptor)).holds() else None
    finally:
        with _holding:
            _held.discard(descriptor)
        os.close(descriptor)


def silence(path: Path) -> float | None:
    """The seconds since its holder's last sign of life. None if nobody holds it."""
    with suppress(FileNotFoundError), open(path, "rb", buffering=0) as file:
        if not _lock(file.fileno(), fcntl.LOCK_SH):
            return time.time() - os.fstat(file.fileno()).st_mtime
    return None


def is_alive(path: Path) -> bool:
    return (seconds := silence(path)) is not None and seconds < SILENCE_SECONDS


def _lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _break_if_silent(path: Path, descriptor: int) -> None:
    status, now = os.fstat(descriptor), time.monotonic()
    sign = status.st_ino, status.st_mtime_ns
    if path not in _silent or _silent[path][0] != sign:
        _silent[path] = sign, now
    silent = now - _silent[path][1] > _WATCH_SECONDS and time.time() - status.st_mtime > SILENCE_SECONDS
    if silent and Lock(path, descriptor).holds():
        path.unlink(missing_ok=True)


@cache
def _start_beating() -> None:
    threading.Thread(target=_beat, name="beating", daemon=True).start()


def _beat() -> None:
    while True:
        time.sleep(_BEAT_SECONDS)
        with _holding:
            for descriptor in _held:
                with suppress(OSError):
                    os.utime(descriptor)
