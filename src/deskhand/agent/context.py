"""The request that a task's state amounts to."""

from deskhand.core.codec import canonical
from deskhand.core.events import Setup
from deskhand.core.messages import Request
from deskhand.core.task import Task
from deskhand.core.tokens import estimate


def build(task: Task) -> Request:
    entries = task.conversation.entries()
    size = fixed_tokens(task.setup) + sum(entry.tokens for entry in entries)
    return Request(task.setup.system, tuple(entry.message for entry in entries), task.setup.tools, size)


def fixed_tokens(setup: Setup) -> int:
    return estimate(setup.system) + estimate(canonical(setup.tools).decode())
