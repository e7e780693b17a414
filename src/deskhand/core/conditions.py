"""What can be the matter with a machine, by name."""

from typing import Literal

from deskhand.core.errors import DeskhandError

Condition = Literal["sleep", "offline", "logout", "shutdown", "locked", "switched"]
"""`switched`: another user's session has the screen."""
Pause = Condition
SCREEN_AWAY: tuple[Condition, ...] = ("logout", "switched", "locked")
"""These pause a task whose next step needs the user's screen."""

PAUSED: dict[Pause, str] = {
    "sleep": "Paused, because the computer went to sleep. It goes on when the computer wakes.",
    "offline": "Paused, because the network is down. It goes on when the model can be reached.",
    "logout": "Paused, because you logged out. It goes on when you are back and Deskhand runs.",
    "shutdown": "Paused, because the computer was shut down. It goes on when Deskhand runs again.",
    "locked": "Paused, because the screen is locked and the next step needs it. It goes on when you unlock.",
    "switched": (
        "Paused, because another user has the screen and the next step needs it. "
        "It goes on when you are back."
    ),
}
UNPAUSED = "The pause is over, and the task goes on."


class NotNow(DeskhandError):
    """The step stays open, and is checked again once the condition is over."""

    def __init__(self, condition: Condition) -> None:
        super().__init__(PAUSED[condition])
        self.condition = condition


def closed(program: str) -> str:
    return f"The program {program} was closed while the task was using it."
