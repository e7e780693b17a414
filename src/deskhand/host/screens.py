"""What a browser and a desktop have in common: a person can watch them, and take them over."""

from collections.abc import Sequence
from typing import Protocol

from deskhand.core.marks import Worked
from deskhand.core.orders import Report
from deskhand.core.policy import Policy
from deskhand.core.scenes import Frame, Gesture, Scene


class Screen(Protocol):
    async def frame(self, after: int) -> Frame | None:
        """The latest one, once its number is past `after`. None if some seconds bring no change."""

    async def follow(self, gestures: Sequence[Gesture]) -> tuple[Scene, ...]:
        """Do as the person does. Returns a scene for each control that they worked, never what they typed."""

    async def observe(self, policy: Policy) -> None:
        """Begin to note what the person does, with what they enter, unless that is a password."""

    async def observed(self, last: bool) -> tuple[Worked, ...]:
        """What is complete since the last call. With `last` the rest too, and the noting ends."""

    async def look(self, policy: Policy, tokens: int) -> Report:
        """A fresh look, as the model gets it after an action."""

    async def return_to(self, scene: Scene) -> bool:
        """Bring back that page or window, without repeating any action. False if it cannot be."""

    async def close(self) -> None: ...
