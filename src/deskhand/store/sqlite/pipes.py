"""The bell on one machine."""

import asyncio
import errno
import os
import select
import sys
from contextlib import suppress
from pathlib import Path

from deskhand.core.codec import canonical, decode
from deskhand.core.messages import Progress
from deskhand.store.bell import Bell, pieces

# Characters. Escaped and framed, they fit what a pipe writes in one piece.
_PIECE = (getattr(select, "PIPE_BUF", 512) - 40) // 6


class PipeBell(Bell):
    """A named pipe for each listening process. Windows has none, so there listeners only poll."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = str(folder)
        self._pipes: dict[str, int] = {}

    def _pass_on(self, audience: tuple[str, ...], progress: Progress | None) -> None:
        with suppress(FileNotFoundError):
            for name in os.listdir(self._folder):
                if name.startswith(audience) and not name.endswith(self._name):
                    _send(os.path.join(self._folder, name), progress)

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
    lines = [b""] if progress is None else [canonical(piece) for piece in pieces(progress, _PIECE)]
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
