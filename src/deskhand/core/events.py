"""Everything that the journal can hold. Class and field names are the stored format."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from deskhand.core.accounts import Account, Token
from deskhand.core.bounds import Access, Bounds
from deskhand.core.computers import Absence, Delivery, Enrolled
from deskhand.core.conditions import Pause
from deskhand.core.connectors import Connector
from deskhand.core.delegation import Parent, Relay
from deskhand.core.devices import Detail, Paired
from deskhand.core.effects import Deed, Effect, Fetch
from deskhand.core.experts import Expert, on_screen_only
from deskhand.core.files import Deliverable, FileChange, Kept
from deskhand.core.jobs import Job, Run, Trigger
from deskhand.core.marks import Worked
from deskhand.core.memories import Owner, Scope
from deskhand.core.messages import Call, Image, Message, ModelRef, ToolSpec, Usage
from deskhand.core.orders import Held
from deskhand.core.replays import Batch, Outcome, Proposal
from deskhand.core.requests import Answer, Point, Waiting
from deskhand.core.rules import Grant, Rule
from deskhand.core.scenes import Scene, Sent
from deskhand.core.senders import Sender
from deskhand.core.spending import Metered

Mode = Literal["agent", "ask", "plan", "chat"]
Origin = Literal["user", "schedule", "channel", "parent"]
TodoStatus = Literal["pending", "in_progress", "done"]
Ending = Literal["completed", "failed", "cancelled"]
Cause = Literal["steps", "tokens", "repeats", "window", "filtered", "policy"]
"""Of a failure that is no fault: a limit was reached, or the provider or a central rule declined."""


@dataclass(frozen=True)
class Actor:
    kind: Literal["user", "model", "system"]
    name: str
    channel: str = ""
    device: str = ""
    """The id of the paired device that it came from. Empty at the hub itself."""
    token: str = ""
    """The name and id of the API token that it came with."""


SYSTEM = Actor("system", "deskhand")
SCHEDULE = Actor("system", "deskhand", "schedule")


@dataclass(frozen=True)
class Binding:
    account: str
    device: str
    session: str


@dataclass(frozen=True)
class Setup:
    """The task's snapshot: with its messages, all that the model is sent."""

    mode: Mode
    access: Access
    model: ModelRef
    prompt: str = ""
    tools: tuple[ToolSpec, ...] = ()
    model_named: bool = False
    """The user chose the model for this very task, so no default replaces it."""
    expert: Expert = field(default_factory=Expert)
    connectors: str = ""
    """This and `memory` follow `prompt`, and are kept apart so that their sizes can be told."""
    memory: str = ""
    screen_only: bool = False
    to_phone: Detail = "text"
    """How much of its screens may reach a phone or a chat."""

    @property
    def means(self) -> Expert:
        """Its expert, with only what this task may use."""
        return on_screen_only(self.expert) if self.screen_only else self.expert

    @property
    def system(self) -> str:
        return "\n\n".join(filter(None, (self.prompt, self.connectors, self.memory)))


@dataclass(frozen=True)
class Todo:
    text: str
    status: TodoStatus


def marked(todos: tuple[Todo, ...], text: str, status: TodoStatus) -> tuple[Todo, ...]:
    return tuple(Todo(text, status) if text and todo.text == text else todo for todo in todos)


@dataclass(frozen=True)
class TaskCreated:
    title: str
    workspace: str
    origin: Origin
    binding: Binding
    setup: Setup
    parent: Parent | None = None
    trigger: Trigger | None = None
    source: str = ""
    """The user's own workspace, where the task works in one that is handed to its expert."""


@dataclass(frozen=True)
class Rebound:
    binding: Binding


@dataclass(frozen=True)
class Configured:
    setup: Setup


@dataclass(frozen=True)
class ToolsLoaded:
    tools: tuple[ToolSpec, ...]


@dataclass(frozen=True)
class ToolLeftOut:
    """The model's provider refuses its definition."""

    name: str


@dataclass(frozen=True)
class MessageSent:
    text: str
    interrupt: bool = False


@dataclass(frozen=True)
class ChecksStated:
    """Like a skill's bounds, they hold until a message begins another turn."""

    checks: tuple[str, ...]
    by: str


@dataclass(frozen=True)
class SkillLoaded:
    name: str
    origin: str
    bounds: Bounds


@dataclass(frozen=True)
class StopRequested:
    reason: str = "Stopped by the user."


@dataclass(frozen=True)
class TakenOver:
    """Like an interrupt, it calls off the open steps."""


@dataclass(frozen=True)
class HandedBack:
    step: int
    point: Point
    before: int | None
    """The first step that was taken back, if any."""
    lasting: tuple[str, ...]
    """What that could not undo."""


@dataclass(frozen=True)
class ChangedByHand:
    """While a person had the work. Like any change between steps, it is never undone."""

    step: int
    files: tuple[FileChange, ...]


@dataclass(frozen=True)
class ShowingBegun:
    """The task is a demonstration. It calls no model, and its messages are constraints."""

    opening: Call


@dataclass(frozen=True)
class Observed:
    """What the person did in a demonstration, with what they entered."""

    worked: tuple[Worked, ...]


@dataclass(frozen=True)
class Resumed:
    without_last_step: bool = False


@dataclass(frozen=True)
class TurnStarted:
    model: ModelRef


@dataclass(frozen=True)
class ModelChanged:
    """For the rest of the turn: the fallback model, or the window that the provider stated."""

    model: ModelRef


@dataclass(frozen=True)
class TurnTakenUp:
    """A runner goes on with a turn that had rested."""


@dataclass(frozen=True)
class RunnerLost:
    """The process that ran the turn ended without a word."""


@dataclass(frozen=True)
class Paused:
    """No step or model call begins until `Unpaused`. Another `Paused` before that changes the reason."""

    reason: Pause


@dataclass(frozen=True)
class Unpaused:
    pass


@dataclass(frozen=True)
class TurnEnded:
    state: Ending
    reason: str = ""
    cause: Cause | None = None


@dataclass(frozen=True)
class ModelReplied:
    message: Message
    usage: Usage
    seen: int
    """The last event that the request held. What came while the model wrote belongs after its reply."""
    estimate: int


@dataclass(frozen=True)
class ModelTold:
    text: str
    topic: str = ""
    shows: tuple[int, ...] = ()
    """The steps whose scenes it holds."""


@dataclass(frozen=True)
class ScenesSent:
    """Just before a request leaves: what it holds of steps' scenes that this model has not had before."""

    model: str
    host: str
    contents: tuple[tuple[int, Sent], ...]


@dataclass(frozen=True)
class UserTold:
    text: str


@dataclass(frozen=True)
class Compacted:
    cut: int
    """How many of the oldest messages `text` stands in for."""
    text: str
    summary: str
    said: tuple[str, ...]
    usage: Usage
    model: str = ""
    """The one that wrote the summary."""


@dataclass(frozen=True)
class StepAdded:
    """A step that no model called for, such as an undo."""

    call: Call
    check: str = ""
    """The stated check that it runs."""
    line: int | None = None
    """Of the plan of the item that is being replayed, from 1. At 0, it only serves that plan."""
    once: bool = False
    """The line is for all the items."""


@dataclass(frozen=True)
class ReplayStarted:
    batch: Batch
    by_model: bool = False


@dataclass(frozen=True)
class ItemBegun:
    item: int


@dataclass(frozen=True)
class ItemEnded:
    item: int
    outcome: Outcome


@dataclass(frozen=True)
class ItemSettled:
    """A person has looked at what became of it."""

    replay: int
    item: int
    outcome: Outcome


@dataclass(frozen=True)
class RepairBegun:
    """The model has the item that is under way, until it replies with no call."""


@dataclass(frozen=True)
class RepairProposed:
    proposal: Proposal


@dataclass(frozen=True)
class RepairSettled:
    replay: int
    accepted: bool


@dataclass(frozen=True)
class ReplayEnded:
    report: str


@dataclass(frozen=True)
class Asked:
    request: Waiting
    relay: Relay | None = None


@dataclass(frozen=True)
class Settled:
    step: int
    answer: Answer
    text: str = ""


@dataclass(frozen=True)
class StepStarted:
    step: int
    effects: tuple[Effect, ...]
    changes: bool
    """Whether it may do more than read. If so, it is never repeated by itself."""
    rule: str
    binding: Binding
    approved_by: Actor | None = None
    identity: str = ""
    """The name of the expert's account as which it ran. Empty for that of the person who asked."""
    asked_by: str = ""
    """The name of that person's account."""

    @property
    def ran_as(self) -> str:
        return self.identity or self.asked_by


@dataclass(frozen=True)
class Ordered:
    """The step's order goes to another computer. This event's place in the list is the order's number."""

    step: int
    ledger: str


@dataclass(frozen=True)
class Tracked:
    step: int
    delivery: Delivery


@dataclass(frozen=True)
class Withdrawn:
    """The step's order never reached the computer, which has promised not to run it. It begins anew."""

    step: int


@dataclass(frozen=True)
class ComputerLost:
    absence: Absence


@dataclass(frozen=True)
class ComputerBack:
    """Or there is no more reason to wait for it."""


@dataclass(frozen=True)
class FilesFetched:
    """The deliverables are in this folder of the hub's, so the task's container may go."""

    folder: str
    ledger: str
    """Tells that container from the next."""
    digests: tuple[tuple[str, str], ...]
    """Each file's path there, and its SHA-256."""


@dataclass(frozen=True)
class FilesPutBack:
    """The task has a container again."""


@dataclass(frozen=True)
class ComputerAdded:
    """In the desk's list, as is the next."""

    computer: Enrolled


@dataclass(frozen=True)
class ComputerRevoked:
    id: str


@dataclass(frozen=True)
class AccountSaved:
    """In the list of the owner's desk, as are the next three."""

    account: Account


@dataclass(frozen=True)
class AccountWoundUp:
    """All that a disabled account had going has been ended."""

    id: str


@dataclass(frozen=True)
class TokenIssued:
    token: Token


@dataclass(frozen=True)
class TokenRevoked:
    id: str


@dataclass(frozen=True)
class DevicePaired:
    """In the desk's list, as are the next two."""

    device: Paired


@dataclass(frozen=True)
class DeviceRevoked:
    id: str


@dataclass(frozen=True)
class ApiCalled:
    """Outside any task. Some changes, such as to the settings, leave no other event."""

    request: str
    """Its method and path."""


@dataclass(frozen=True)
class Diverted:
    """A redirect or a look-up led beyond what the step was allowed, so it passes the gate again."""

    step: int
    to: Fetch


@dataclass(frozen=True)
class StepHeld:
    step: int
    result: str
    failed: bool
    files: tuple[FileChange, ...]
    held: Held
    scene: Scene | None = None


@dataclass(frozen=True)
class StepEnded:
    step: int
    outcome: Literal["done", "failed", "denied", "unknown"]
    result: str
    images: tuple[Image, ...] = ()
    files: tuple[FileChange, ...] = ()
    kept: tuple[Kept, ...] = ()
    verified: str = ""
    rule: str = ""
    """With `effects`, what refused a step that never started."""
    effects: tuple[Effect, ...] = ()
    scene: Scene | None = None


@dataclass(frozen=True)
class Delegated:
    """The step stays open until the child `task` has ended."""

    step: int
    task: str
    title: str
    brief: str
    expert: str
    checks: tuple[str, ...]
    todo: str
    """The item of the to-do list that it carries out."""


@dataclass(frozen=True)
class Returned:
    """With the end of a step that spent tokens itself, or through a child and its children: by model."""

    step: int
    spent: tuple[tuple[str, Usage], ...]
    own: bool = False
    """No child has it on record too."""


@dataclass(frozen=True)
class Undone:
    """Step `step` put files back as they were before step `before`."""

    step: int
    before: int
    reverted: tuple[int, ...]


@dataclass(frozen=True)
class BackgroundChanged:
    step: int
    running: bool


@dataclass(frozen=True)
class TodosUpdated:
    items: tuple[Todo, ...]


@dataclass(frozen=True)
class Delivered:
    files: tuple[Deliverable, ...]


@dataclass(frozen=True)
class Remembered:
    id: str
    version: int
    text: str
    scope: Scope
    corrects: bool


@dataclass(frozen=True)
class Renamed:
    title: str


@dataclass(frozen=True)
class Pinned:
    pinned: bool


@dataclass(frozen=True)
class Archived:
    archived: bool


@dataclass(frozen=True)
class Restored:
    """In the list of the owner's desk. Whatever happened between that backup and now is not on record."""

    backed_up: float


@dataclass(frozen=True)
class TaskListed:
    """In the desk's list, so that removing a whole task shows."""

    task: str


@dataclass(frozen=True)
class TaskDeleted:
    """In the desk's list: the tombstone, with the head at which the task's own list ended."""

    task: str
    seq: int
    hash: str
    spent: tuple[Metered, ...] = ()


@dataclass(frozen=True)
class TaskHidden:
    """In the desk's list: it was deleted within the retention period, with its list at this head."""

    task: str
    seq: int
    hash: str
    last: float
    """When it was last at work, from which the period counts."""
    days: int
    """The period at that time."""
    experts: tuple[str, ...] = ()
    """Those that had a hand in it, since the policy may give one a period of its own."""


@dataclass(frozen=True)
class Audited:
    """In the list of the owner's desk, as is the next."""

    deed: Literal["search", "look", "verify", "export"]
    account: str = ""
    task: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Witness:
    """How far the list of an account's desk went, and its public key."""

    account: str
    key: str
    seq: int
    hash: str


@dataclass(frozen=True)
class DesksWitnessed:
    desks: tuple[Witness, ...]


@dataclass(frozen=True)
class DeskOpened:
    """Begins the list of an account's desk, so that there is something to witness."""


@dataclass(frozen=True)
class Granted:
    grant: Grant


@dataclass(frozen=True)
class Revoked:
    grant: str


@dataclass(frozen=True)
class RuleChanged:
    """In the desk's list. An edit of the settings file by hand leaves none."""

    change: Literal["added", "removed"]
    rule: Rule


@dataclass(frozen=True)
class PolicyAdopted:
    """In the list of the owner's desk: a version of the organisation's policy has come into force."""

    digest: str
    """The file's SHA-256."""
    text: str


@dataclass(frozen=True)
class CredentialChanged:
    """In the desk's list."""

    change: Literal["saved", "removed"]
    name: str
    origin: str


@dataclass(frozen=True)
class ConnectorSaved:
    """In the desk's list, as are the next two."""

    connector: Connector


@dataclass(frozen=True)
class ConnectorRemoved:
    name: str


@dataclass(frozen=True)
class ToolClassed:
    connector: str
    tool: str
    digest: str
    deed: Deed | None


@dataclass(frozen=True)
class SkillChanged:
    """In the desk's list."""

    name: str
    change: Literal["added", "updated", "enabled", "disabled", "removed"]
    digest: str
    source: str = ""


@dataclass(frozen=True)
class ExpertSaved:
    """In the desk's list."""

    expert: Expert


@dataclass(frozen=True)
class ExpertRemoved:
    """In the desk's list."""

    name: str


@dataclass(frozen=True)
class ExpertUsed:
    """In the list of the expert's own desk: a task of that account's goes to work as it."""

    account: str
    task: str


@dataclass(frozen=True)
class RequestRouted:
    """In the list of the owner's desk, as is the next. That account's task is about to ask an approver."""

    account: str
    task: str
    approver: str


@dataclass(frozen=True)
class RequestClosed:
    routed: int


@dataclass(frozen=True)
class JobSaved:
    """In the desk's list."""

    job: Job


@dataclass(frozen=True)
class JobRemoved:
    """In the desk's list."""

    job: str


@dataclass(frozen=True)
class RunsRecorded:
    """In the list of runs. The first for a run claims its due times, and each later one gives its state."""

    runs: tuple[Run, ...]


@dataclass(frozen=True)
class MessageCounted:
    """In the list of runs, before a message that was granted ahead is sent."""

    job: str
    run: int
    task: str
    recipient: str


@dataclass(frozen=True)
class MemorySaved:
    """In the desk's list. Its place there is the version of this wording."""

    id: str
    owner: Owner
    task: str
    memory: str
    """A salt, a space and the text."""


@dataclass(frozen=True)
class MemoryErased:
    """In the desk's list."""

    id: str
    versions: tuple[int, ...]


@dataclass(frozen=True)
class MailSent:
    """In the desk's list, just before the message is handed to the server. Its step has the outcome."""

    account: str
    task: str
    step: int
    message_id: str


@dataclass(frozen=True)
class SenderSaved:
    """In the desk's list, as is the next."""

    sender: Sender


@dataclass(frozen=True)
class SenderRevoked:
    name: str


@dataclass(frozen=True)
class RecordingChanged:
    """In the desk's list: what the user did outside any step."""

    recording: str
    change: Literal["started", "stopped", "deleted"]


@dataclass(frozen=True)
class PackagesRemoved:
    """In the desk's list. Installing is a step of the task that asked for it."""

    workspace: str
    packages: tuple[str, ...] | None
    """Each as `source:name`. None is all that there were."""


Event = (
    TaskCreated
    | Rebound
    | Configured
    | ToolsLoaded
    | ToolLeftOut
    | MessageSent
    | ChecksStated
    | SkillLoaded
    | StopRequested
    | TakenOver
    | HandedBack
    | ChangedByHand
    | ShowingBegun
    | Observed
    | Resumed
    | TurnStarted
    | ModelChanged
    | TurnTakenUp
    | RunnerLost
    | Paused
    | Unpaused
    | TurnEnded
    | ModelReplied
    | ModelTold
    | ScenesSent
    | UserTold
    | Compacted
    | StepAdded
    | ReplayStarted
    | ItemBegun
    | ItemEnded
    | ItemSettled
    | RepairBegun
    | RepairProposed
    | RepairSettled
    | ReplayEnded
    | Asked
    | Settled
    | StepStarted
    | Ordered
    | Tracked
    | Withdrawn
    | ComputerLost
    | ComputerBack
    | FilesFetched
    | FilesPutBack
    | ComputerAdded
    | ComputerRevoked
    | AccountSaved
    | AccountWoundUp
    | TokenIssued
    | TokenRevoked
    | DevicePaired
    | DeviceRevoked
    | ApiCalled
    | Diverted
    | StepHeld
    | StepEnded
    | Delegated
    | Returned
    | Undone
    | BackgroundChanged
    | TodosUpdated
    | Delivered
    | Remembered
    | Renamed
    | Pinned
    | Archived
    | Restored
    | TaskListed
    | TaskDeleted
    | TaskHidden
    | Audited
    | DesksWitnessed
    | DeskOpened
    | Granted
    | Revoked
    | RuleChanged
    | PolicyAdopted
    | CredentialChanged
    | ConnectorSaved
    | ConnectorRemoved
    | ToolClassed
    | SkillChanged
    | ExpertSaved
    | ExpertRemoved
    | ExpertUsed
    | RequestRouted
    | RequestClosed
    | JobSaved
    | JobRemoved
    | RunsRecorded
    | MessageCounted
    | MemorySaved
    | MemoryErased
    | MailSent
    | SenderSaved
    | SenderRevoked
    | PackagesRemoved
    | RecordingChanged
)
EVENT_TYPES: dict[str, type[Event]] = {kind.__name__: kind for kind in get_args(Event)}


@dataclass(frozen=True)
class Record:
    seq: int
    at: float
    actor: Actor
    event: Event
