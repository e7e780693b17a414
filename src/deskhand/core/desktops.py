"""What a computer is asked to do on a desktop, and what it finds that this would touch."""

from dataclasses import dataclass
from typing import Literal

from deskhand.core.conditions import Condition
from deskhand.core.effects import Effect

Where = Literal["private", "user"]
Move = Literal[
    "press",
    "fill",
    "menu",
    "keys",
    "type",
    "click",
    "double_click",
    "right_click",
    "drag",
    "scroll",
    "wait",
    "close",
]


@dataclass(frozen=True)
class Viewer:
    """The model that is shown the result."""

    tokens: int
    vision: bool


@dataclass(frozen=True)
class ListWindows:
    where: Where | None
    """None is the private desktop where one can run, and otherwise the user's."""


@dataclass(frozen=True)
class OpenProgram:
    where: Where | None
    program: str
    arguments: tuple[str, ...]
    viewer: Viewer
    listed_only: bool = False
    """Only a program of the system's menu, with nothing but files to open."""


@dataclass(frozen=True)
class LookAtWindow:
    ref: str
    viewer: Viewer
    screenshot: bool = False
    find: str = ""
    offset: int = 1


@dataclass(frozen=True)
class WorkWindow:
    ref: str
    move: Move
    viewer: Viewer
    text: str = ""
    points: tuple[tuple[int, int], ...] = ()
    """In the pixels of the window's screenshot."""
    expect: str = ""


DesktopAction = ListWindows | OpenProgram | LookAtWindow | WorkWindow


@dataclass(frozen=True)
class WindowAim:
    where: Where
    effects: tuple[Effect, ...] = ()
    preview: str = ""
    waits_for: Condition | None = None
    """What keeps the user's screen from it. Nothing else was looked into then."""
