"""What telemetry may know of the work. There is no field for content, so none can leave."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Literal

from deskhand.core.messages import ModelRef, Usage


@dataclass
class Operation:
    kind: Literal["invoke_agent", "chat", "execute_tool"]
    name: str
    """Of the expert, the model or the tool."""
    model: ModelRef | None = None
    task: str = ""
    step: int = 0
    account: str = ""
    usage: Usage | None = None
    failure: str = ""
    """One of a few fixed words, or the name of an exception's class."""


watcher: Callable[[Operation], AbstractContextManager[None]] = lambda _: nullcontext()  # noqa: E731
"""Telemetry puts its own here."""


@contextmanager
def watched(operation: Operation) -> Iterator[Operation]:
    with watcher(operation):
        try:
            yield operation
        except Exception as error:
            operation.failure = operation.failure or type(error).__name__
            raise
