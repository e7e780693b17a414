import time

import pytest

from deskhand.core.errors import WrongCall
from tests.driver import configure, home, later, outcomes
from tests.scripted import call, say, together


@pytest.mark.both_stores
async def test_an_ordinary_job_in_the_workspace_asks_nothing(desk, model, workspace):
    (workspace / "a.txt").write_text("one")
    model.script(
        call("read_file", path="a.txt"),
        call("edit_file", path="a.txt", old="one", new="two", why="Count on"),
        call("run_command", command="cp a.txt b.txt"),
        say("Done."),
    )
    task = await desk.run()

    assert (task.state, outcomes(task)) == ("completed", ["done"] * 3)
    assert task.steps[1]["why"] == "Count on"
    assert task.steps[1]["rule"] == "workspace access allows writing in the workspace"
    assert sorted(path.name for path in workspace.iterdir()) == ["a.txt", "b.txt"]


@pytest.mark.both_stores
async def test_a_write_outside_shows_its_diff_and_waits_for_weeks(desk, model, outside, monkeypatch):
    (outside / "a.txt").write_text("old\n")
    model.script(call("write_file", path=str(outside / "a.txt"), content="new\n"), say("Done."))
    task = await desk.run()
    later(monkeypatch, 60 * 86400)
    task = await desk.show(task)

    assert (task.state, task.waiting["kind"], outcomes(task)) == ("waiting_user", "approval", [None])
    assert "-old\n+new" in task.waiting["preview"]
    assert (outside / "a.txt").read_text() == "old\n"

    task = await desk.approve(task)

    assert (outside / "a.txt").read_text() == "new\n"
    assert task.steps[0]["approved_by"] == {
        "kind": "user",
        "name": task.binding["account"],
        "channel": "test",
        "device": "",
        "token": "",
    }


@pytest.mark.both_stores
async def test_a_denial_tells_the_model_why_and_halts_what_was_built_on_it(desk, model, workspace, outside):
    (workspace / "a.txt").write_text("only copy")
    backup = call("write_file", path=str(outside / "a.txt"), content="only copy")
    model.script(together(backup, call("run_command", command="rm a.txt")), say("I could not."))

    task = await desk.deny(await desk.run(), "Keep it here")

    assert outcomes(task) == ["denied", "failed"]
    assert "Keep it here" in model.results()[0]
    assert (workspace / "a.txt").exists() and not (outside / "a.txt").exists()


@pytest.mark.parametrize("change", ["content", "link"])
@pytest.mark.both_stores
async def test_what_changed_since_the_approval_was_asked_is_asked_again(desk, model, outside, change):
    target, other = outside / "a.txt", outside / "b.txt"
    target.write_text("old\n")
    other.write_text("old\n")
    model.script(call("write_file", path=str(target), content="new\n"))
    task = await desk.run()
    target.unlink()
    target.write_text("the user's work\n") if change == "content" else target.symlink_to(other)

    task = await desk.approve(task)

    assert task.state == "waiting_user"
    assert "new" not in target.read_text()


async def test_a_request_tells_the_model_nothing_of_a_file_before_the_yes(desk, model, outside):
    (outside / "pin.txt").write_text("the pin is 4821")
    model.script(call("edit_file", path=str(outside / "pin.txt"), old="the pin is 4820", new="x"), say("No."))

    await desk.deny(await desk.run())

    assert "4821" not in model.heard()
    assert "Do not try another way round" in model.results()[0]


async def test_one_rule_shown_beforehand_covers_thirty_like_steps(desk, model, outside):
    for n in range(30):
        model.script(call("write_file", path=str(outside / f"{n}.txt"), content=str(n)))
    model.script(say("Done."), call("write_file", path=str(outside / "other.txt"), content="x"))
    task = await desk.run()
    assert [rule["pattern"] for rule in task.waiting["task_scope"]] == [f"{outside}/*"]

    task = await desk.approve(task, for_task=True)

    assert outcomes(task) == ["done"] * 30
    assert (await desk.run("Another task")).state == "waiting_user"


@pytest.mark.both_stores
async def test_a_standing_grant_holds_for_other_tasks_until_its_end(desk, model, outside, monkeypatch):
    (outside / "a.txt").write_text("a")
    model.script(*[call("read_file", path=str(outside / "a.txt")), say("Read.")] * 3)
    await desk.approve(await desk.run(), until=time.time() + 3600)

    assert (await desk.run()).state == "completed"
    later(monkeypatch, 3601)
    assert (await desk.run()).state == "waiting_user"


def test_grants_are_listed_and_revoked(cli, model, outside):
    (outside / "a.txt").write_text("a")
    read = call("read_file", path=str(outside / "a.txt"))
    model.script(read, say("Read."), read)
    cli("approve", cli.json("run", "Read it", status=3)["id"], "--until", "2099-01-31")
    [grant] = cli.json("grant", "list")
    assert (grant["rules"][0]["pattern"], grant["until"][:10]) == (f"{outside}/*", "2099-02-01")

    cli("grant", "revoke", grant["id"])

    assert cli.json("grant", "list") == []
    cli("run", "Again", status=3)


@pytest.mark.both_stores
async def test_high_risk_is_confirmed_once_only_even_with_full_access(desk, model, workspace):
    model.script(*(call("write_file", path=".envrc", content=text) for text in "ab"))
    task = await desk.run(access="full")
    assert task.waiting["high_risk"]
    with pytest.raises(WrongCall, match="only be approved once"):
        await desk.approve(task, for_task=True)

    task = await desk.approve(task)

    assert (workspace / ".envrc").read_text() == "a"
    assert outcomes(task) == ["done", None]


@pytest.mark.both_stores
async def test_an_expired_confirmation_is_asked_again_and_never_decided(desk, model, workspace, monkeypatch):
    model.script(call("write_file", path=".envrc", content="a"), say("Done."))
    task = await desk.run()
    later(monkeypatch, 2 * 86400)

    task = await desk.approve(task)
    assert task.state == "waiting_user" and not (workspace / ".envrc").exists()

    assert (await desk.approve(task)).state == "completed"


async def test_a_message_in_place_of_an_approval_denies_it(desk, model, outside):
    model.script(call("write_file", path=str(outside / "a.txt"), content="a"), say("Fine."))
    task = await desk.run("yes, but in the workspace", task=(await desk.run()).id)

    assert outcomes(task) == ["denied"]
    assert "yes, but in the workspace" in model.heard()


@pytest.mark.parametrize(
    "choice", [{"access": "read_only"}, {"mode": "ask"}, {"mode": "plan", "access": "full"}]
)
async def test_nothing_is_written_when_the_task_may_only_read(desk, model, workspace, choice):
    (workspace / "a.txt").write_text("kept")
    model.script(
        call("write_file", path="b.txt", content="b"),
        call("run_command", command="cat a.txt; echo x > a.txt"),
        call("run_command", command="echo x > a.txt", unsandboxed=True),
        call("run_command", command="echo x > a.txt", writes=["."]),
        say("I cannot."),
    )
    task = await desk.run(**choice)

    assert outcomes(task) == ["denied", "failed", "denied", "denied"]
    assert "kept" in model.results()[1]
    assert {path.name: path.read_text() for path in workspace.iterdir()} == {"a.txt": "kept"}


async def test_chat_offers_only_the_web_and_refuses_other_tools(desk, model, workspace):
    (workspace / "a.txt").write_text("private")
    model.script(call("read_file", path="a.txt"), say("Hello."))
    task = await desk.run(mode="chat")

    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["web_search", "web_fetch"]
    assert outcomes(task) == ["denied"]


async def test_a_rule_in_the_settings_holds_for_every_tool(desk, model, workspace):
    configure('[[rules]]\ndecision = "deny"\npath = "salaries.csv"\nreason = "HR only"')
    (workspace / "salaries.csv").write_text("name,pay\nAnna,91000\n")
    (workspace / "alias.csv").symlink_to("salaries.csv")
    model.script(
        call("read_file", path="alias.csv"),
        call("search_files", pattern="Anna"),
        call("run_command", command="cat *.csv"),
        say("I cannot."),
    )
    task = await desk.run(access="full")

    assert outcomes(task) == ["denied", "done", "failed"]
    assert "HR only" in model.results()[0]
    assert "91000" not in model.heard()


async def test_a_settings_file_in_the_workspace_gives_no_rule(desk, model, workspace, outside):
    (workspace / "settings.toml").write_text('access = "full"')
    model.script(call("write_file", path=str(outside / "a.txt"), content="a"))
    assert (await desk.run()).state == "waiting_user"


async def test_a_setting_makes_every_command_ask(desk, model):
    configure("ask_for_commands = true")
    model.script(call("run_command", command="echo hi"))
    assert (await desk.run()).waiting["effects"][0]["text"] == "echo hi"


async def test_the_model_reaches_neither_deskhands_data_nor_undo(desk, model):
    model.script(
        call("read_file", path=str(home() / "signing" / "journal.key")),
        call("write_file", path=str(home() / "settings.toml"), content=""),
        call("read_file", path="/proc/self/environ"),
        call("undo", before=1, steps=[1]),
        say("No."),
    )
    task = await desk.run(access="full")

    assert outcomes(task) == ["denied", "denied", "denied", "failed"]


async def test_a_command_cannot_approve_for_itself(desk, model, outside):
    model.script(call("write_file", path=str(outside / "a.txt"), content="a"))
    waiting = await desk.run()
    command = f"DESKHAND_HOME={home()} python -m deskhand approve {waiting.id}"
    model.script(call("run_command", command=command), say("Tried."))

    assert outcomes(await desk.run()) == ["failed"]
    assert (await desk.show(waiting)).state == "waiting_user"


def test_a_yes_given_twice_does_not_approve_the_next_request(cli, model, workspace, outside):
    model.script(*(call("write_file", path=path, content="a") for path in (str(outside / "a"), ".envrc")))
    task = cli.json("run", "Go", status=3)
    yes = ("approve", task["id"], "--request", task["waiting"]["id"])
    cli(*yes, status=3)

    assert "no longer waits" in cli(*yes, status=2).stderr
    assert not (workspace / ".envrc").exists()


async def test_a_standing_grant_for_a_command_holds_in_its_own_workspace_only(desk, model, outside):
    model.script(*[call("run_command", command="sh build.sh", unsandboxed=True), say("Tried.")] * 3)
    await desk.approve(await desk.run(), until=time.time() + 3600)

    assert (await desk.run()).state == "completed"
    assert (await desk.run(workspace=outside)).state == "waiting_user"


async def test_a_rule_added_during_a_turn_holds_from_the_next_step(desk, model, workspace):
    def after_the_new_rule(request):
        configure('[[rules]]\ndecision = "deny"\npath = "b"')
        return call("write_file", path="b", content="b")

    model.script(call("write_file", path="a", content="a"), after_the_new_rule, say("Partly."))
    task = await desk.run()

    assert outcomes(task) == ["done", "denied"]
    assert "deny path b" in task.steps[1]["rule"]


async def test_a_rule_added_while_a_step_is_held_wins_over_the_yes(desk, model, workspace):
    for n in range(25):
        (workspace / f"{n}.txt").write_text(str(n))
    model.script(call("run_command", command="rm *.txt"), say("I could not."))
    task = await desk.run()
    configure('[[rules]]\ndecision = "deny"\npath = "7.txt"')

    assert outcomes(await desk.approve(task)) == ["denied"]
    assert len(list(workspace.iterdir())) == 25


async def test_a_key_reaches_neither_the_record_nor_the_model(desk, model, workspace, outside):
    for folder in (workspace, outside):
        (folder / "env").write_text("KEY=sk-scripted-secret\n")
    model.script(
        call("search_files", pattern="KEY"),
        call("run_command", command="cat env"),
        call("write_file", path=str(outside / "env"), content="KEY=\n"),
        say("Done."),
    )
    task = await desk.approve(await desk.run("My key is sk-scripted-secret"))

    assert outcomes(task) == ["done"] * 3
    assert "KEY=[a key, hidden by Deskhand]" in model.results()[1] and "scripted-secret" not in model.heard()
    assert not any(b"sk-scripted-secret" in path.read_bytes() for path in home().glob("journal.db*"))


@pytest.mark.parametrize("arguments", [{"path": "\ud800"}, {"path": "a/" * 1500 + "b"}])
async def test_an_impossible_path_fails_its_step_and_not_the_task(desk, model, arguments):
    model.script(call("write_file", content="a", **arguments), say("I could not."))
    task = await desk.run()
    assert (task.state, outcomes(task)) == ("completed", ["failed"])


async def test_credentials_ask_even_when_the_workspace_is_home(desk, model, workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace))
    (workspace / ".ssh").mkdir()
    (workspace / ".ssh" / "id").write_text("PRIVATE KEY")
    model.script(call("run_command", command="cat .ssh/id"), call("read_file", path=".ssh/id"))
    task = await desk.run()

    assert outcomes(task) == ["failed", None]
    assert "PRIVATE KEY" not in model.heard()
