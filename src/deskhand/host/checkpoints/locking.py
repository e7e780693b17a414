"""One author at a time in a workspace, and in any workspace above or below it, across processes."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from deskhand.core import fencing
from deskhand.host.site import within
from deskhand.settings.database import database_url


def key_of(workspace: str) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(workspace))).hexdigest()[:20]


@contextmanager
def try_lock(root: Path, key: str) -> Iterator[bool]:
    """Among workers, it is taken from one that is frozen, which can then change nothing more under it."""
    if database_url() and sys.platform != "win32":
        from deskhand.host import beating

        with beating.attempt(root / "locks" / key) as held, fencing.within(held.holds if held else _always):
            yield bool(held)
        return
    lock = FileLock(root / "locks" / key, timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


@contextmanager
def try_claim(root: Path, workspace: str) -> Iterator[bool]:
    """Each announces itself before it looks for others, so of two that overlap at least one backs off."""
    key, claims = key_of(workspace), root / "claims"
    with try_lock(root, key) as locked:
        if not locked:
            yield False
            return
        claims.mkdir(exist_ok=True)
        (claims / key).write_bytes(os.fsencode(workspace))
        try:
            yield not any(_overlaps(root, other, workspace) for other in os.listdir(claims) if other != key)
        finally:
            with suppress(fencing.Fenced):  # It is the claim of whoever has the lock now.
                fencing.check()
                (claims / key).unlink()


def _always() -> bool:
    return True


def _overlaps(root: Path, key: str, workspace: str) -> bool:
    try:
        other = os.fsdecode((root / "claims" / key).read_bytes())
    except FileNotFoundError:
        return False
    if not other or not (within(workspace, other) or within(other, workspace)):
        return False
    with try_lock(root, key) as abandoned:
        return not abandoned
