"""How processes wake each other, and pass on streaming text. Nothing depends on a ring arriving."""

import asyncio
import uuid
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from deskhand.core.messages import Progress

Listener = Callable[[Progress | None], None]
"""Gets None when the task has new events."""

EVERY = "every"
"""In place of a task's id: rung when any task has new events, and given no text."""
JOBS = "jobs"
"""Likewise: rung when a job has changed, or a run has a result to send."""
ACCOUNTS = "accounts"
"""Likewise, at the owner's desk: rung when an account has changed, or a token has ended."""
DESKS = "desks"
"""Likewise, at the owner's: rung when an account's desk has something to do, or is disabled."""


class Bell(ABC):
    def __init__(self) -> None:
        self._name = uuid.uuid4().hex
        self._listeners: defaultdict[str, list[Listener]] = defaultdict(list)

    def ring(self, task_id: str, progress: Progress | None = None) -> None:
        audience = (task_id,) if progress else (task_id, EVERY)
        for each in audience:
            self._tell(each, progress)
        self._pass_on(audience, progress)

    @contextmanager
    def listening(self, task_id: str, listener: Listener) -> Iterator[None]:
        if task_id not in self._listeners:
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

    @abstractmethod
    def _pass_on(self, audience: tuple[str, ...], progress: Progress | None) -> None:
        """To the other bells of this desk, without waiting for any."""

    @abstractmethod
    def _open(self, task_id: str) -> None: ...

    @abstractmethod
    def _close(self, task_id: str) -> None: ...


def pieces(progress: Progress, size: int) -> list[Progress]:
    kind, text = progress.kind, progress.text
    if kind in ("text", "reasoning"):
        return [Progress(kind, text[start : start + size]) for start in range(0, len(text), size)]
    # A notice stays one piece, and it is its end that says what happens next.
    return [progress if len(text) <= size else Progress(kind, "…" + text[1 - size :])]
