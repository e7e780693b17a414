"""A work agent you can leave alone. These names are the whole Python API."""

from typing import TYPE_CHECKING

from deskhand.core.errors import DeskhandError

if TYPE_CHECKING:
    from deskhand.desk.api import run
    from deskhand.desk.views import Task

__all__ = ["DeskhandError", "Task", "run"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that importing a low layer does not import every layer above it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from deskhand.desk import api

    return getattr(api, name)
