"""What can be the matter with a machine, by name."""

from typing import Literal

Pause = Literal["sleep", "offline", "logout", "shutdown"]
Condition = Pause | Literal["locked", "switched"]
"""`switched`: another user's session has the screen."""

PAUSED: dict[Pause, str] = {
    "sleep": "Paused, because the computer went to sleep. It goes on when the computer wakes.",
    "offline": "Paused, because the network is down. It goes on when the model can be reached.",
    "logout": "Paused, because you logged out. It goes on when you are back and Deskhand runs.",
    "shutdown": "Paused, because the computer was shut down. It goes on when Deskhand runs again.",
}
UNPAUSED = "The pause is over, and the task goes on."
