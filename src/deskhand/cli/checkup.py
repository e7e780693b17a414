"""The commands that show what Deskhand sees: `read` and `doctor`."""

import sys
from typing import Annotated

import typer

from deskhand.cli.output import Line, show, show_json
from deskhand.cli.shared import AsJson, at_desk
from deskhand.desk import reading

app = typer.Typer()

_COLOURS = {"ok": "green", "limited": "yellow", "broken": "red"}


@app.command()
def read(
    file: Annotated[str, typer.Argument(metavar="FILE")],
    offset: Annotated[int | None, typer.Option(min=1, help="The first line.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The number of lines.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a file as `read_file` gives it to the model."""
    text = at_desk(lambda desk: reading.read(desk, file, offset, limit), tidy=False)
    if as_json:
        show_json({"path": file, "text": text})
    else:
        (show if sys.stdout.isatty() else print)(text)


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Say what works here, and how to mend what does not. Exits 1 if tasks cannot run."""
    import asyncio

    from deskhand.desk.doctor import examine

    findings = asyncio.run(examine())
    if as_json:
        show_json({"checks": findings})
    else:
        show(*(Line(f"{f.status:<8} {f.part:<9} {f.detail}", _COLOURS[f.status]) for f in findings))
    raise typer.Exit(1 if any(finding.status == "broken" for finding in findings) else 0)
