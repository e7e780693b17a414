"""The phones and other browsers from which the user works."""

from dataclasses import dataclass
from typing import Literal

DeviceKind = Literal["phone", "browser"]
Detail = Literal["text", "controls", "screenshots"]
"""Of what a screen showed. Each takes in those before it."""


@dataclass(frozen=True)
class Paired:
    id: str
    name: str
    kind: DeviceKind
    """As whoever invited it said. What a browser says of itself decides nothing."""
    credential: str
    """The hash of its token."""
