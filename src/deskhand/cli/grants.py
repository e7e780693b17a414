"""`deskhand grant`."""

from typing import Annotated

import typer

from deskhand.cli import cards
from deskhand.cli.output import show, show_json
from deskhand.cli.shared import AsJson, at_desk, local_time
from deskhand.desk import answers
from deskhand.desk.views import moment

app = typer.Typer(help="List or revoke what was allowed for a task, or until a date.", no_args_is_help=True)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the grants in force."""
    grants = at_desk(lambda desk: desk.grants.current())
    if as_json:
        show_json([vars(grant) | {"until": grant.until and moment(grant.until)} for grant in grants])
        return
    for grant in grants:
        extent = f"until {local_time(grant.until)}" if grant.until else f"for task {grant.task}"
        where = f", in {grant.workspace}" if grant.workspace else ""
        where = where or (f", on {grant.computer}" if grant.computer else "")
        show(f"{grant.id}  {extent:<22}  {cards.rules(grant.rules)}{where}")
    if not grants:
        show("No grants are in force.")


@app.command()
def revoke(grant: Annotated[str, typer.Argument(metavar="GRANT")]) -> None:
    """End a grant. It holds for no further step, in running tasks either."""
    at_desk(lambda desk: answers.revoke(desk, grant))
    show(f"Grant {grant} is revoked.")
