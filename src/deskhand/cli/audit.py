"""`deskhand audit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from deskhand.cli.output import Line, show, show_json
from deskhand.cli.shared import AsJson, TaskId, at_desk
from deskhand.core.wording import counted
from deskhand.desk.desk import Desk
from deskhand.store import audit
from deskhand.store.journal import DESK

app = typer.Typer(help="Check or export the signed record.", no_args_is_help=True)


@app.command()
def verify(
    file: Annotated[
        Path | None, typer.Argument(help="An export. Default: the whole store.", exists=True, dir_okay=False)
    ] = None,
    key: Annotated[str, typer.Option(help="The public key that signed FILE. Default: this desk's.")] = "",
    as_json: AsJson = False,
) -> None:
    """Exit 1 if any record was altered, removed, reordered or cut."""

    async def work(desk: Desk) -> tuple[audit.Findings, bool]:
        if file is None:
            return await audit.verify_store(desk.journal), True
        signer = desk.journal.signer
        trusted = key or (signer.public_key if signer.path.exists() else "")
        with file.open("rb") as lines:
            return audit.verify_export(lines, str(file), trusted), bool(trusted)

    findings, key_known = at_desk(work, tidy=False)
    if as_json:
        show_json({"whole": not findings.faults, **vars(findings)})
    elif findings.faults:
        show(*(Line(fault, "red") for fault in findings.faults))
    else:
        signed = f", signed with the key {findings.key}" if findings.key else ""
        show(f"The record is whole: {counted(findings.events, 'event')}{signed}.")
        if not key_known:
            show(
                Line("That key came from the file. Check it with its owner, and pass it as --key.", "yellow")
            )
    raise typer.Exit(1 if findings.faults else 0)


@app.command()
def export(task: TaskId) -> None:
    """Print a task's events as JSON Lines, then their signed head. `desk` gives the list of grants."""

    async def work(desk: Desk) -> list[bytes]:
        return await audit.export(desk.journal, DESK if task == DESK else await desk.find(task))

    sys.stdout.buffer.writelines(line + b"\n" for line in at_desk(work))
