"""What the tools of mail and of calendars have in common."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from deskhand.core import addresses
from deskhand.core.errors import DeskhandError
from deskhand.core.events import UserTold
from deskhand.core.requests import Approval
from deskhand.harness.tool import Hands, Result
from deskhand.mail.accounts import Accounts

_MOST_RECIPIENTS = 100


def _plain_addresses(given: object) -> list[str]:
    texts = given if isinstance(given, list) else [given]
    found = {each.lower(): each for text in texts for each in addresses.addresses(str(text))}
    return list(found.values())


Addresses = Annotated[list[str], Field(max_length=_MOST_RECIPIENTS), BeforeValidator(_plain_addresses)]
Account = Annotated[str | None, Field(description="Needed only if there are several")]


def require_as_shown(hands: Hands, shown: str) -> None:
    """The gate asks again about a difference that it sees. This is for one that came after its look."""
    asked = hands.task.step(hands.step).request
    if isinstance(asked, Approval) and asked.preview != hands.service(Accounts).keys.hide(shown):
        raise changed_meanwhile()


def changed_meanwhile() -> DeskhandError:
    return DeskhandError("It changed after it was checked, so nothing was done. Try again.")


def unanswered(text: str) -> Result:
    told = f"Outcome unknown. {text} Do not repeat it: look at how things stand, or ask the user."
    return Result(told, unknown=True, events=(UserTold(text),))
