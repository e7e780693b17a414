"""Keeping the store within its quota and age limit."""

import shutil
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from deskhand.blobs.store import BlobStore
from deskhand.host.checkpoints import records
from deskhand.host.checkpoints.locking import try_lock
from deskhand.host.checkpoints.manifest import Manifest
from deskhand.settings.schema import UndoSettings

_DAY = 86400


def used(root: Path) -> int:
    return sum(_size(folder) for folder in root.glob("workspaces/*"))


def account(folder: Path, added: int, settings: UndoSettings) -> None:
    """Count what a step stored in the locked workspace `folder`, and prune when that is due."""
    root = folder.parent.parent
    if added:
        (folder / "size").write_text(str(_size(folder) + added))
    stamp = root / "pruned"
    if not stamp.exists():
        stamp.touch()
    if time.time() - stamp.stat().st_mtime > _DAY or (added and used(root) > settings.quota):
        stamp.touch()
        _prune(root, folder, settings)


def _prune(root: Path, current: Path, settings: UndoSettings) -> None:
    oldest = time.time() - settings.days * _DAY
    with ExitStack() as locks:
        others = (folder for folder in root.glob("workspaces/*") if folder != current)
        idle = [folder for folder in others if locks.enter_context(try_lock(root, folder.name))]
        steps = sorted((path for folder in (*idle, current) for path in folder.glob("steps/*")), key=_time)
        _drop([path for path in steps if _time(path) < oldest], [*idle, current])
        # A manifest only saves time, whereas a record is somebody's undo, so manifests go first.
        for folder in sorted(idle, key=lambda folder: _time(folder / "manifest")):
            stale = _time(folder / "manifest") < oldest
            if (stale or used(root) > settings.quota * 0.9) and not _manifest(folder).pending:
                _drop([folder / "manifest"], [folder])
        steps = [path for path in steps[:-1] if path.exists()]
        while steps and used(root) > settings.quota * 0.9:
            count = len(steps) // 8 + 1
            _drop(steps[:count], {path.parent.parent for path in steps[:count]})
            del steps[:count]
    for task in root.parent.glob("tasks/*"):
        if max(map(_time, (task, *task.iterdir()))) < oldest:
            shutil.rmtree(task, ignore_errors=True)


def _drop(paths: list[Path], folders: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
    for folder in folders:
        needed = {entry.content for entry in _manifest(folder).entries.values()}
        for record in filter(None, map(records.load, folder.glob("steps/*.json"))):
            needed |= record.digests()
        (folder / "size").write_text(str(BlobStore(folder / "blobs").sweep(set(filter(None, needed)))))


def _manifest(folder: Path) -> Manifest:
    manifest = Manifest(folder / "manifest")
    manifest.catch_up()
    return manifest


def _size(folder: Path) -> int:
    return int((folder / "size").read_text() or 0) if (folder / "size").exists() else 0


def _time(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0
