"""What a browser and a desktop have in common: a person can watch them, and take them over."""

from collections.abc import Sequence
from typing import Protocol

from deskhand.core.orders import Report
from deskhand.core.policy import Policy
from deskhand.core.scenes import Frame, Gesture, Scene


class Screen(Protocol):
    async def frame(self, after: int) -> Frame | None:
        """The latest one, once its number is past `after`. None if some seconds bring no change."""

    async def follow(self, gestures: Sequence[Gesture]) -> tuple[Scene, ...]:
        """Do as the person does. Returns a scene for each control that they worked, never what they typed."""

    async def look(self, policy: Policy, tokens: int) -> Report:
        """A fresh look, as the model gets it after an action."""

    async def return_to(self, scene: Scene) -> bool:
        """Bring back that page or window, without repeating any action. False if it cannot be."""

    async def close(self) -> None: ...
