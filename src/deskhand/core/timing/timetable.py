"""When a job is due, as it is stored. Events hold this, so it imports nothing heavy."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["cron", "at"]
Days = Literal["all", "working", "last_working"]


@dataclass(frozen=True)
class Timetable:
    kind: Kind
    text: str
    zone: str
    # The moment that an `at` text meant when it was saved.
    at: float | None = None
    days: Days = "all"
    # Whose holidays: a country's code such as CN, or a region's such as US-NY.
    calendar: str = ""
