"""The `deskhand` command."""

import io
import sys
from typing import Annotated

import typer

from deskhand.channels.offered import CHANNELS
from deskhand.cli import (
    audit,
    backups,
    browser,
    channels,
    checkup,
    clouds,
    computers,
    connectors,
    conversation,
    credentials,
    demonstrating,
    devices,
    experts,
    filing,
    finding,
    grants,
    history,
    identities,
    mail,
    members,
    memories,
    models,
    opening,
    packages,
    policy,
    record,
    recordings,
    replay,
    schedules,
    service,
    serving,
    skills,
    speech,
    usage,
)
from deskhand.cli.output import complain
from deskhand.core.errors import DeskhandError, WrongCall
from deskhand.desk.desk import Desk
from deskhand.settings import vault
from deskhand.settings.database import withhold_database_url

app = typer.Typer(
    help="A work agent you can leave alone: every action is checked, recorded, verified and can be undone. "
    "With no command, it opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(conversation.app)
app.add_typer(history.app)
app.add_typer(record.app)
app.add_typer(finding.app)
app.add_typer(usage.app)
app.add_typer(serving.app)
app.add_typer(opening.app)
app.add_typer(checkup.app)
app.add_typer(backups.app)
app.add_typer(computers.app)
app.add_typer(devices.device, name="device")
app.add_typer(clouds.app, name="cloud")
app.add_typer(audit.app, name="audit")
app.add_typer(browser.app, name="browser")
app.add_typer(credentials.app, name="credential")
app.add_typer(credentials.secret_key, name="secret-key")
app.add_typer(channels.app, name="channel")
app.add_typer(experts.app, name="expert")
app.add_typer(identities.app, name="identity")
app.add_typer(grants.app, name="grant")
app.add_typer(members.member, name="member")
app.add_typer(members.token, name="token")
app.add_typer(memories.app, name="memory")
app.add_typer(mail.app, name="mail")
app.add_typer(connectors.app, name="mcp")
app.add_typer(models.app, name="model")
app.add_typer(packages.app, name="packages")
app.add_typer(policy.app, name="policy")
app.add_typer(recordings.app, name="recording")
app.add_typer(service.app, name="service")
app.add_typer(schedules.app, name="schedule")
skills.app.add_typer(demonstrating.app)
skills.app.add_typer(replay.app)
app.add_typer(skills.app, name="skill")
app.add_typer(speech.app, name="speech")
app.add_typer(filing.app, name="task")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"deskhand {version('deskhand')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if not context.invoked_subcommand:
        serving.open_app()


def main() -> None:
    vault.withdraw()
    withhold_database_url()
    Desk.channels = {each.name: each for each in CHANNELS}
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # On Windows, Typer would expand *, ~ and %NAME% in arguments: in cron and in file names too.
        app(prog_name="deskhand", windows_expand_args=False)
    except (DeskhandError, OSError) as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, WrongCall) else 1)
