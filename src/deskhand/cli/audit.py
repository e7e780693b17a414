"""`deskhand audit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from deskhand.cli.output import Line, show, show_json
from deskhand.cli.shared import AsJson, TaskId, at_desk
from deskhand.core.errors import WrongCall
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
    key: Annotated[str, typer.Option(help="The public key that signed it. Default: this desk's.")] = "",
    in_store: Annotated[
        bool, typer.Option("--in-store", help="Also check the store, and that it still holds all of FILE.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Exit 1 if any record was altered, removed, reordered or cut."""
    if in_store and file is None:
        raise WrongCall("--in-store needs the FILE that `deskhand audit export` printed.")

    async def work(desk: Desk) -> tuple[audit.Findings, bool]:
        journal = desk.journal
        trusted = key.lower() or (journal.signer.public_key if journal.signer.path.exists() else "")
        if file is None:
            return await audit.verify_store(journal, trusted), True
        with file.open("rb") as lines:
            findings = audit.verify_export(lines, str(file), trusted)
        if in_store:
            findings.faults += (await audit.verify_store(journal, trusted)).faults
            findings.faults += await audit.cut_since(journal, findings.heads)
        return findings, bool(trusted)

    findings, key_known = at_desk(work, tidy=False)
    if as_json:
        heads = [head._asdict() for head in findings.heads]
        show_json({"whole": not findings.faults, **vars(findings), "heads": heads, "key_known": key_known})
    else:
        show(*_verdict(findings, key_known))
    raise typer.Exit(1 if findings.faults else 0)


@app.command()
def export(task: TaskId) -> None:
    """Print a task's events as JSON Lines, then their signed head. `desk` gives the list of grants."""

    async def work(desk: Desk) -> list[bytes]:
        return await audit.export(desk.journal, DESK if task == DESK else await desk.find(task))

    sys.stdout.buffer.writelines(line + b"\n" for line in at_desk(work))


@app.command()
def reindex() -> None:
    """Make the task list and the search index anew from the record."""
    at_desk(lambda desk: desk.catalog.rebuild(), tidy=False)
    show("The task list and the search index were made anew.")


def _verdict(findings: audit.Findings, key_known: bool) -> list[Line]:
    if findings.faults:
        return [Line(fault, "red") for fault in findings.faults]
    signed = f", signed with the key {findings.key}" if findings.key else ""
    lines = [Line(f"The record is whole: {counted(findings.events, 'event')}{signed}.")]
    if findings.erased:
        lines.append(Line(f"Erased or missing: {counted(findings.erased, 'payload')}.", "yellow"))
    if findings.deleted:
        lines.append(Line(f"Deleted, with a signed tombstone: {counted(findings.deleted, 'task')}."))
    doubt = Line("That key came from the file. Check it with its owner, and pass it as --key.", "yellow")
    return lines if key_known else [*lines, doubt]
