"""How processes wake each other, and pass on streaming text. Nothing depends on a ring arriving."""

import asyncio
import errno
import os
import select
import sys
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from deskhand.core.codec import canonical, decode
from deskhand.core.messages import Progress

Listener = Callable[[Progress | None], None]
"""Gets None when the task has new events."""

EVERY = "every"
"""In place of a task's id: rung when any task has new events, and given no text."""
JOBS = "jobs"
"""Likewise: rung when a job has changed, or a run has a result to send."""
ACCOUNTS = "accounts"
"""Likewise, at the owner's desk: rung when an account has changed, or a token has ended."""

# Characters. Escaped and framed, they fit what a pipe writes in one piece.
_PIECE = (getattr(select, "PIPE_BUF", 512) - 40) // 6


class Bell:
    """A named pipe for each listening process. Windows has none, so there listeners only poll."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self._name = uuid.uuid4().hex
        self._listeners: defaultdict[str, list[Listener]] = defaultdict(list)
        self._pipes: dict[str, int] = {}

    def ring(self, task_id: str, progress: Progress | None = None) -> None:
        audience = (task_id,) if progress else (task_id, EVERY)
        for each in audience:
            self._tell(each, progress)
        with suppress(FileNotFoundError):
            for name in os.listdir(self._folder):
                if name.startswith(audience) and not name.endswith(self._name):
                    _send(os.path.join(self._folder, name), progress)

    @contextmanager
    def listening(self, task_id: str, listener: Listener) -> Iterator[None]:
        if task_id not in self._pipes:
            self._open(task_id)
        self._listeners[task_id].append(listener)
        try:
            yield
        finally:
            self._listeners[task_id].remove(listener)
            if not self._listeners[task_id]:
                del self._listeners[task_id]
                self._close(task_id)

    async def repeating(self, name: str, look: Callable[[], Awaitable[float]], settle: float) -> None:
        """Look again after the seconds that it returns, or `settle` seconds after a ring."""
        rung = asyncio.Event()
        with self.listening(name, lambda _: rung.set()):
            while True:
                rung.clear()
                pause = await look()
                with suppress(TimeoutError):
                    async with asyncio.timeout(pause):
                        await rung.wait()
                    await asyncio.sleep(settle)

    def _tell(self, task_id: str, progress: Progress | None) -> None:
        for listener in self._listeners.get(task_id, ()):
            listener(progress)

    def _path(self, task_id: str) -> str:
        return os.path.join(self._folder, f"{task_id}.{self._name}")

    def _open(self, task_id: str) -> None:
        if sys.platform == "win32":
            return
        draft = os.path.join(self._folder, f".{self._name}")
        with suppress(OSError):  # Some file systems have no pipes either.
            os.makedirs(self._folder, exist_ok=True)
            os.mkfifo(draft, 0o600)
            self._pipes[task_id] = pipe = os.open(draft, os.O_RDWR | os.O_NONBLOCK)
            # Named only now, since a pipe with no reader is taken for a dead process's and removed.
            os.rename(draft, self._path(task_id))
            asyncio.get_running_loop().add_reader(pipe, self._receive, task_id, pipe, bytearray())

    def _close(self, task_id: str) -> None:
        if (pipe := self._pipes.pop(task_id, None)) is not None:
            asyncio.get_running_loop().remove_reader(pipe)
            with suppress(FileNotFoundError):
                os.unlink(self._path(task_id))
            os.close(pipe)

    def _receive(self, task_id: str, pipe: int, buffer: bytearray) -> None:
        *lines, buffer[:] = (bytes(buffer) + os.read(pipe, 1 << 16)).split(b"\n")
        for line in lines:
            self._tell(task_id, decode(Progress, line) if line else None)


def _send(path: str, progress: Progress | None) -> None:
    lines = [b""] if progress is None else [canonical(piece) for piece in _pieces(progress)]
    try:
        pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        if error.errno == errno.ENXIO:
            with suppress(OSError):
                os.unlink(path)
        return
    with suppress(OSError):  # A listener that has stopped reading loses text, and holds up nobody.
        for line in lines:
            os.write(pipe, line + b"\n")
    os.close(pipe)


def _pieces(progress: Progress) -> list[Progress]:
    kind, text = progress.kind, progress.text
    if kind in ("text", "reasoning"):
        return [Progress(kind, text[start : start + _PIECE]) for start in range(0, len(text), _PIECE)]
    # A notice stays one piece, and it is its end that says what happens next.
    return [progress if len(text) <= _PIECE else Progress(kind, "…" + text[1 - _PIECE :])]
