"""Who has a task in front of them: a lock each, which ends with its process however that ends."""

import uuid
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


class Watchers:
    """`join` and `any` are called inside a transaction, which keeps one from cutting into the other."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def place(self, task_id: str) -> BaseFileLock:
        return FileLock(self._folder / f"{task_id}.{uuid.uuid4().hex}", timeout=0, thread_local=False)

    def join(self, place: BaseFileLock) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        place.acquire()

    def leave(self, place: BaseFileLock) -> None:
        place.release()
        with suppress(OSError):
            Path(place.lock_file).unlink()

    def any(self, task_id: str) -> bool:
        for file in self._folder.glob(f"{task_id}.*"):
            try:
                (left := FileLock(file, timeout=0)).acquire()
            except Timeout:
                return True
            self.leave(left)
        return False
