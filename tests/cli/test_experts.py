import json

import pytest
from typer.testing import CliRunner

from deskhand.cli.main import app
from tests.scripted import say


@pytest.fixture
def command(model, workspace, monkeypatch):
    """In this process, since a dozen starts would cost more than all that they test."""
    monkeypatch.chdir(workspace)

    def run(*arguments, refused=""):
        result = CliRunner().invoke(app, arguments)
        assert refused in str(result.exception) if refused else result.exit_code == 0, result.output
        return result.stdout

    return run


def test_an_import_shows_what_it_grants_and_replaces_nothing_unasked(command, workspace):
    command("expert", "set", "Clerk", "--rules", "Be exact.", "--access", "full", "--tools", "read_file")
    (workspace / "clerk.toml").write_text(command("expert", "export", "Clerk"))
    command("expert", "set", "Clerk", "--access", "read_only", "--tools", "all")

    shown = command("expert", "import", "clerk.toml", "--yes", refused="Add --replace")
    command("expert", "import", "clerk.toml", "--replace", refused="add --yes")

    assert "full (now: read_only)" in shown
    assert "read_file (now: all)" in shown
    assert "Be exact." in shown
    assert json.loads(command("expert", "show", "Clerk", "--json"))["access"] == "read_only"
    command("expert", "import", "clerk.toml", "--replace", "--yes")
    assert json.loads(command("expert", "list", "--json"))[1]["access"] == "full"


def test_tasks_are_run_by_an_expert_listed_by_it_and_synced(command, cli, model):
    command("expert", "set", "Clerk", "--persona", "You are a clerk.")
    model.script(say("Done."))
    task = cli.json("run", "Add it up", "--expert", "Clerk")
    command("expert", "set", "Clerk", "--persona", "You are a poet.")

    assert command("task", "sync", task["id"]) == "Synced: Add it up\n"
    assert "· expert Clerk" in command("show", task["id"])
    command("expert", "set", "会计", "--description", "记账")
    assert {"assistant  The default.", "会计       记账"} <= {*command("expert", "list").splitlines()}
    command("expert", "remove", "Clerk")
    assert "[Clerk] Add it up" in command("tasks", "--expert", "Clerk")
    assert json.loads(command("tasks", "--expert", "assistant", "--json")) == []
