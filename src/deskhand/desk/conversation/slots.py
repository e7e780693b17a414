"""A card's place in the conversation, and what it is drawn from."""

from dataclasses import dataclass, field

from deskhand.core.delegation import Relay
from deskhand.core.effects import Effect
from deskhand.core.messages import Usage
from deskhand.core.requests import Waiting
from deskhand.desk.conversation import cards as c


@dataclass
class Stretch:
    """Steps, by number, and remarks with no other card between them."""

    rows: list[int | c.RemarkRow] = field(default_factory=list)
    seconds: float = 0


@dataclass
class Asking:
    request: Waiting
    ran: tuple[Effect, ...] | None
    """What a held step has done already."""
    relay: Relay | None
    settled: c.Settlement | None = None


@dataclass
class Delivery:
    paths: list[str]


@dataclass
class Checked:
    steps: dict[str, int]


@dataclass
class Spent:
    models: dict[str, Usage]


@dataclass
class Replaying:
    n: int
    latest: bool = True


Content = Stretch | Replaying | Asking | Delivery | Checked | Spent | c.Card


@dataclass(slots=True)
class Slot:
    """A card, or what it is drawn from if that takes the task's state or the settings."""

    place: tuple[int, int, float]
    content: Content
    changed: int

    @property
    def n(self) -> int:
        return self.place[0]
