"""The owner's list vouches for each account's: its key, and how far it went.

A journal that is gone, set back or made anew is whole in itself, and only this shows it.
"""

from contextlib import suppress

from deskhand.core.errors import DeskhandError
from deskhand.core.events import SYSTEM, DeskOpened, DesksWitnessed, Witness
from deskhand.desk.desk import Desk
from deskhand.store import audit
from deskhand.store.journal import DESK


async def begin(desk: Desk) -> None:
    """Before an account's desk is first used."""
    if desk.account and not await desk.witnesses.has(desk.account.id):
        with suppress(DeskhandError):  # Whatever uses it next says what is wrong.
            await desk.journal.append(DESK, [DeskOpened()], SYSTEM, durable=True)
            await witness(desk.root, [desk])


async def witness(root: Desk, desks: list[Desk]) -> None:
    """One that no longer holds what was witnessed is passed over, so that the fault goes on showing."""
    before, moved = await root.witnesses.latest(), []
    for desk in desks:
        with suppress(DeskhandError, OSError):  # Verifying it says what is wrong.
            if desk.account and (now := await _standing(desk, desk.account.id, before.get(desk.account.id))):
                moved.append(now)
    if moved:
        await root.journal.append(DESK, [DesksWitnessed(tuple(moved))], SYSTEM, durable=True)


async def _standing(desk: Desk, account: str, before: Witness | None) -> Witness | None:
    """None unless it has gone on from there."""
    if before and not await audit.holds(desk.journal, before):
        return None
    seq, head = await audit.signed_end(desk.journal, before)
    now = Witness(account, desk.journal.signer.public_key, seq, head) if seq else None
    return now if now and (not before or (now != before and now.key == before.key)) else None
