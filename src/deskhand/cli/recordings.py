"""`deskhand recording`."""

from typing import Annotated

import typer

from deskhand.cli.output import Line, one_line, show, show_json
from deskhand.cli.shared import AsJson, at_desk, confirm, local_time
from deskhand.core.speech import clock
from deskhand.desk.recordings import keeping
from deskhand.desk.views import moment

app = typer.Typer(
    help="Read, stop or delete recordings. Start one in the app, or ask a task.",
    no_args_is_help=True,
)

Id = Annotated[str, typer.Argument(metavar="ID", help="As `deskhand recording list` shows it.")]


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the recordings, the latest first."""
    found = at_desk(keeping.listed, tidy=False)
    if as_json:
        show_json([vars(each) | {"started": moment(each.started)} for each in found])
    else:
        show(
            *(
                map(_line, found)
                if found
                else ["There is no recording. `deskhand` opens the app to make one."]
            )
        )


@app.command("show")
def show_(recording: Id) -> None:
    """Print its transcript. If it has ended, what is left is transcribed first."""
    found = at_desk(lambda desk: keeping.finish(desk, recording), tidy=False)
    page = at_desk(lambda desk: keeping.transcript(desk, recording, most=None), tidy=False)
    show(_line(found), *filter(None, (found.end, found.failure, page.summary)), *map(str, page.lines))


@app.command()
def stop(recording: Id) -> None:
    """End one that is on. The server, its task or `show` transcribes what it has."""
    show(_line(at_desk(lambda desk: keeping.stop(desk, recording), tidy=False)))


@app.command()
def delete(
    recording: Id, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False
) -> None:
    """Erase its sound and its transcript. A task that has read it keeps what it read."""
    confirm(f"Delete recording {recording} for good?", yes)
    at_desk(lambda desk: keeping.delete(desk, recording), tidy=False)
    show(f"Recording {recording} is deleted.")


def _line(of: keeping.RecordingView) -> Line:
    length = f"{clock(of.transcribed)} of " * (of.state == "transcribing") + clock(of.seconds)
    text = f"{of.id}  {local_time(of.started)}  {of.state}  {length}  {one_line(of.title, 60)}"
    return Line(text, "red" if of.state in ("recording", "failed") else None)
