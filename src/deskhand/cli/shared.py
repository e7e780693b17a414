"""What every command has in common."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Annotated, TypeVar

import typer

from deskhand.cli.output import Line, at_terminal, show
from deskhand.core.errors import WrongCall
from deskhand.desk import runner
from deskhand.desk.desk import Desk

T = TypeVar("T")
TaskId = Annotated[str, typer.Argument(metavar="TASK", help="A task's id, or the start of it.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]

_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def at_desk(work: Callable[[Desk], Awaitable[T]], *, tidy: bool = True) -> T:
    """With no server running, it falls to the next command to fire deadlines and notice dead runners."""

    async def opened() -> T:
        async with Desk("terminal") as desk:
            if tidy:
                await runner.tidy_all(desk)
            return await work(desk)

    return asyncio.run(opened())


def confirm(question: str, yes: bool) -> None:
    if at_terminal() and not yes and not typer.confirm(question):
        show(Line("Nothing was changed.", dim=True))
        raise typer.Exit(1)


def end_time(text: str) -> float:
    """A span such as `30d`, a time, or a date, which lasts to its midnight."""
    if span := re.fullmatch(r"(\d{1,4})\s*([mhdw])", text.strip().lower()):
        return time.time() + int(span[1]) * _UNITS[span[2]]
    try:
        moment = datetime.fromisoformat(text.strip())
        return (moment + timedelta(days=1 if len(text.strip()) <= 10 else 0)).timestamp()
    except (ValueError, OverflowError):
        raise WrongCall(f"{text!r} is not an end. Give a span (8h, 30d) or a date (2027-03-31).") from None


def local_time(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
