"""The people of an organisation, and the experts that act as themselves. Each has a desk of its own."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["member", "approver", "auditor", "administrator"]
ROLES: tuple[Role, ...] = ("member", "approver", "auditor", "administrator")


@dataclass(frozen=True)
class Account:
    id: str
    """Twelve hexadecimal digits, which also name its folder and its schema."""
    name: str
    """What the record calls it. No other account has it, and it never changes."""
    kind: Literal["person", "expert"] = "person"
    display: str = ""
    email: str = ""
    groups: tuple[str, ...] = ()
    roles: tuple[Role, ...] = ("member",)
    disabled: bool = False
    owner: str = ""
    """This and the rest are an expert's. The name of the person who maintains it."""
    sponsor: str = ""
    """The name of the person who answers for its use."""
    approver: str = ""
    """Who settles its approvals: a person's name, or `group:NAME`."""
    users: tuple[str, ...] = ()
    """The groups that may use it. With none, every member may."""
    suspended: bool = False

    def maintains(self, expert: "Account") -> bool:
        """Whether this person may work in that expert's desk."""
        return expert.kind == "expert" and expert.owner == self.name and not expert.disabled


@dataclass(frozen=True)
class Token:
    """An API token, or a browser's session."""

    id: str
    account: str
    digest: str
    """The SHA-256 of its secret."""
    until: float
