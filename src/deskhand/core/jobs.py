"""A job, what it may do with nobody there, and its runs. Class and field names are the stored format."""

from dataclasses import dataclass
from typing import Literal

from deskhand.core.bounds import Access
from deskhand.core.experts import ASSISTANT
from deskhand.core.timing.timetable import Timetable

Granting = Literal["site", "recipient", "connector", "read", "write"]
Period = Literal["run", "day", "week"]
Destination = Literal["notice", "history"]
RunState = Literal[
    "running",
    "waiting",
    "done",
    "unchanged",
    "failed",
    "not_started",
    "unknown",
    "cancelled",
    "undelivered",
    "missed",
    "skipped",
]
OPEN: tuple[RunState, ...] = ("running", "waiting")
"""While a run is in one of these, its job starts no other."""
FAILURES: tuple[RunState, ...] = ("failed", "not_started")


@dataclass(frozen=True)
class JobGrant:
    kind: Granting
    name: str
    until: float
    count: int = 0
    """With `per`, for a recipient: how many messages."""
    per: Period = "day"


@dataclass(frozen=True)
class Job:
    id: str
    title: str
    query: str
    timetable: Timetable
    workspace: str
    since: float
    """Earlier due times are not owed: it was paused, had another timetable, or did not exist."""
    enabled: bool = True
    deadline: float | None = None
    reminder: bool = False
    """The query is only shown, and no model is called."""
    expert: str = ASSISTANT
    checks: tuple[str, ...] = ()
    tokens: int | None = None
    result: Destination = "notice"
    grants: tuple[JobGrant, ...] = ()
    most_access: Access = "full"
    """That of the task that made it."""
    cited: tuple[str, ...] = ()
    """The addresses in its query that were given, and not composed by a model."""
    paused_because: str = ""
    """Set when Deskhand paused it, and not the user."""


@dataclass(frozen=True)
class Trigger:
    """Marks a task, and each of its children, as a run of a job."""

    job: str
    run: int
    due: float
    tokens: int | None
    cited: tuple[str, ...]


@dataclass(frozen=True)
class Run:
    job: str
    n: int
    state: RunState
    due: float
    claimed: float
    through: float | None = None
    """The last due time that it accounts for. None for a run that the user asked for."""
    count: int = 1
    """How many due times. Only missed ones are taken together."""
    late: bool = False
    task: str = ""
    seq: int = 0
    """The event of its task from which `state` was read."""
    reason: str = ""
    notice: str = ""
    """The key of the last notice about it."""


@dataclass(frozen=True)
class Quota:
    """At most `count` messages to a recipient, among those since a time, or else of this run."""

    recipient: str
    count: int
    since: float | None
