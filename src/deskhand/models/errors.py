"""How asking a model can fail."""

from typing import Literal

from deskhand.core.errors import DeskhandError, WrongCall

Kind = Literal["overflow", "billing", "filtered", "key", "refused", "transient"]


class ModelError(DeskhandError):
    """Raised once the retries that could help have been made."""

    def __init__(self, kind: Kind, message: str, window: int | None = None, said: str = "") -> None:
        super().__init__(message)
        self.kind: Kind = kind
        self.window = window
        """The model's real window, where an overflow states it."""
        self.said = said
        """The provider's own words, uncut. They may hold the key, so they are never shown."""


class NoModel(WrongCall):
    """None is set, and none was found."""
