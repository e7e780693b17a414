"""Keeping a process that has lost a lease or a lock, as when it was frozen, from going on with the work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from deskhand.core.errors import DeskhandError


class Fenced(DeskhandError):
    def __init__(self) -> None:
        super().__init__("This process stood still for so long that another took its work over.")


@dataclass
class _Fence:
    holds: Callable[[], bool]


_fences: ContextVar[tuple[_Fence, ...]] = ContextVar("fences", default=())


@contextmanager
def within(holds: Callable[[], bool]) -> Iterator[None]:
    """Also for the tasks and threads that are started inside."""
    before = _fences.set((*_fences.get(), fence := _Fence(holds)))
    try:
        yield
    finally:
        _fences.reset(before)
        # A browser outlives its turn, and goes on. A thread that outlives a lost lease must not.
        held = holds()
        fence.holds = lambda: held


def check() -> None:
    """As late as possible before an effect."""
    if not all(fence.holds() for fence in _fences.get()):
        raise Fenced
