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


@dataclass(frozen=True)
class Token:
    """An API token, or a browser's session."""

    id: str
    account: str
    digest: str
    """The SHA-256 of its secret."""
    until: float
