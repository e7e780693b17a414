"""What a local server can touch, and where its secrets are."""

import json
import sys
import venv
from pathlib import Path

import pytest

from deskhand.core.connectors import Connector
from deskhand.core.errors import WrongCall
from deskhand.desk import connectors
from deskhand.desk.desk import Desk
from tests.connectors.making import holders
from tests.driver import home, outcomes
from tests.scripted import ScriptedModel, call, say

TOKEN = "ghp_0123456789abcdefghij"


async def test_it_sees_only_the_paths_that_are_declared(desk, model, crm, tmp_path, workspace, outside):
    (shown := tmp_path / "shown").mkdir()
    for folder in (shown, workspace, tmp_path):
        (folder / "a.txt").write_text("private")
    await crm.offer("read", "write").add("changes", reads=(str(shown),), writes=(str(outside),))
    reads = [shown / "a.txt", workspace / "a.txt", tmp_path / "a.txt", next(home().glob("*.*"))]
    model.script(
        *(call("mcp__crm__read", path=str(path)) for path in reads),
        *(call("mcp__crm__write", path=str(folder / "b.txt")) for folder in (shown, outside)),
        say("Done."),
    )

    task = await desk.run(access="full")

    assert outcomes(task) == ["done", "failed", "failed", "failed", "failed", "done"]
    assert "deskhand mcp allow crm --read PATH" in model.results()[1]
    assert list(tmp_path.rglob("b.txt")) == [outside / "b.txt"]


async def test_it_reaches_only_the_hosts_that_are_declared(desk, model, crm):
    allowed, other = sites = ScriptedModel(), ScriptedModel()
    hosts = [site.url.split("/")[2] for site in sites]
    await crm.offer("fetch").add("reads", hosts=(hosts[0],))
    model.script(
        call("mcp__crm__fetch", url=allowed.url), call("mcp__crm__fetch", url=other.url), say("Done.")
    )

    task = await desk.run(access="full")

    for site in sites:
        site.close()
    assert "501" in model.results()[0] and "403" in model.results()[1]
    assert f"`deskhand mcp allow crm --host {hosts[1]}`" in task.warnings[0]


@pytest.mark.parametrize("unsandboxed", [False, True])
async def test_it_gets_its_own_secrets_and_no_others(desk, model, crm, unsandboxed):
    await crm.offer("variables").add(
        "reads", {"CRM_KEY": TOKEN}, env={"REGION": "cn"}, unsandboxed=unsandboxed
    )
    model.script(call("mcp__crm__variables"), say("Done."))

    await desk.run()

    seen = json.loads(model.results()[0])
    assert (seen["CRM_KEY"], seen["REGION"]) == ("[a key, hidden by Deskhand]", "cn")
    assert [name for name in seen if name.startswith("DESKHAND")] == []
    assert holders(TOKEN) == ["keys.json"]


async def test_a_program_in_a_virtual_environment_works_as_it_is(crm, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (program := tmp_path / "env/bin/serve").write_text(
        f"#!{tmp_path}/env/bin/python\n{Path(crm.command[2]).read_text()}"
    )
    program.chmod(0o700)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/serve").symlink_to(program)
    crm.command = (str(tmp_path / "bin/serve"), crm.command[-1])

    seen = await (await crm.offer("find").add()).seen()

    assert (seen.health, seen.problem) == ("ok", "")
    assert set(seen.reads) >= {str(tmp_path / "env")} and str(tmp_path) not in seen.reads


async def test_an_import_keeps_secrets_in_the_key_store_until_removal(monkeypatch):
    monkeypatch.setenv("MINE", "from-the-environment")
    local = {
        "command": sys.executable,
        "args": ["--api-key", "argument-secret-1", "postgres://me:database-secret@db/x", "--port", 80],
        "env": {"GITHUB_TOKEN": TOKEN, "OTHER": "${env:MINE}", "LEVEL": "${UNSET:-info}"},
        "unsandboxed": True,
    }
    remote = {
        "url": "https://a.invalid/mcp?key=query-secret",
        "headers": {"Authorization": "Bearer header-secret"},
    }
    entries = {
        "my tools": local,
        "remote": remote,
        "old": {"type": "sse", "url": "https://a.invalid"},
        "empty": {},
    }
    secrets = [
        "argument-secret-1",
        "database-secret",
        TOKEN,
        "from-the-environment",
        "query-secret",
        "header-secret",
    ]
    async with Desk("test") as desk:
        imported = await connectors.import_json(desk, json.dumps({"mcpServers": entries}), "/")
        first, second = await connectors.list_all(desk)
        assert [holders(each) for each in secrets] == [["keys.json"]] * 6
        for name in imported.added:
            await connectors.remove(desk, name)

    assert (imported.added, list(imported.skipped)) == (["my_tools", "remote"], ["old", "empty"])
    assert (first.health, first.unsandboxed) == ("untried", False)
    assert first.command.endswith("--api-key '${API_KEY}' '${SECRET}' --port 80")
    assert second.url == "https://a.invalid/mcp?key=${KEY}"
    assert [holders(each) for each in secrets] == [[]] * 6


@pytest.mark.parametrize(
    ("wanted", "said"),
    [
        (Connector("a__b", command=("x",)), "name has up to 32"),
        (Connector("../up", command=("x",)), "name has up to 32"),
        (Connector("a"), "either a command or a URL"),
        (Connector("a", command=("x", "${NO_SUCH_VALUE}")), "has no value"),
        (Connector("a", command=("x",), reads=("absent",)), "does not exist"),
        (Connector("a", command=("x",), writes=(".",)), "Deskhand's own data"),
        (Connector("a", command=("x",), hosts=("https://a.invalid/",)), "is not a host"),
        (Connector("a", url="ftp://a.invalid"), "starts with https"),
        (Connector("a", url="https://a.invalid", headers={"A": "b\r\nC: d"}), "one line of ASCII"),
    ],
)
async def test_a_wrong_definition_is_refused_with_the_cause(wanted, said):
    async with Desk("test") as desk:
        with pytest.raises(WrongCall, match=said):
            await connectors.add(desk, wanted, {}, str(home()))
        assert await connectors.list_all(desk) == []


def test_the_command_line_adds_lists_and_classes_with_an_approval(cli, model, crm):
    crm.offer("find")
    model.script(call("mcp__crm__find"), say("Done."))

    assert "crm: works, 1 tool" in cli("mcp", "add", "crm", "--", *crm.command).stdout
    task = cli.json("run", "Look", status=3)
    cli("approve", task["id"], "--class", "reads")

    (listed,) = cli.json("mcp", "list")
    assert (listed["name"], [(t["name"], t["deed"]) for t in listed["tools"]]) == ("crm", [("find", "reads")])
