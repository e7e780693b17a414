"""As whom a task's calls run, and whose yes they need."""

from collections.abc import Sequence
from dataclasses import dataclass

from deskhand.core.effects import Effect
from deskhand.core.policy import Policy
from deskhand.core.requests import Approval


@dataclass
class Identity:
    """The desk adds what it takes to act as an expert, and to reach an approver."""

    asked_by: str = ""
    expert: str = ""
    """The name of its account. Empty where calls run as the person who asked."""

    async def require(self) -> None:
        """Raises `Refused` when no more calls may be made as it."""

    async def approver(self) -> str:
        """Of what no rule sends elsewhere. Empty for the person who asked."""
        return ""

    async def route(self, request: Approval) -> None:
        """Just before it is asked, so that no crash leaves one that its approver cannot find."""


def approvers(policy: Policy, tool: str, effects: Sequence[Effect]) -> list[str]:
    """Those whom the central rules name for this call. Each has to say yes."""
    decisions = policy.central.decide(tool, effects) if policy.central else []
    return list(dict.fromkeys(each.rule.approver for each in decisions if each.rule and each.rule.approver))
