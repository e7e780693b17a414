"""Reading a file for the user, just as the model would get it."""

import os

from deskhand.core.effects import Read
from deskhand.core.errors import DeskhandError
from deskhand.core.orders import Order, ReadPage
from deskhand.core.policy import Policy
from deskhand.core.tokens import result_allowance
from deskhand.desk.desk import Desk
from deskhand.tools.files import page_tokens

_USUAL_WINDOW = 128_000


async def read(desk: Desk, path: str, offset: int | None, limit: int | None) -> str:
    computer = desk.computer("reading", os.path.realpath(os.curdir))
    action = ReadPage(path, offset, limit, page_tokens(result_allowance(_USUAL_WINDOW)))
    report = await computer.perform(
        Order(0, action, (Read(await computer.resolve(path)),), Policy("read_only"))
    )
    if report.outcome != "done":
        raise DeskhandError(report.text)
    return report.text
