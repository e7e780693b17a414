"""What the next command makes of a task whose process has gone."""

import pytest

from deskhand.core.errors import DeskhandError
from tests.desk.crashing import processes_in
from tests.driver import eventually, outcomes
from tests.scripted import Paused, call, say
from tests.watching import count, recorded, rows

HALF_DONE = call("run_command", command="echo ran >> log.txt; touch began; sleep 300 & sleep 300")


def kill(process):
    process.kill()
    process.wait()


@pytest.fixture
def cut_in_a_command(cli, model, workspace):
    model.script(HALF_DONE)
    process = cli.start("run", "Go")
    eventually((workspace / "began").exists)
    kill(process)
    eventually(lambda: not processes_in(workspace))
    return recorded("StepStarted")


@pytest.fixture
def cut_in_thought(cli, model):
    model.script(thinking := Paused(say("Never seen.")))
    process = cli.start("run", "Go")
    thinking.reached.wait(60)
    kill(process)
    return recorded("TurnStarted")


@pytest.mark.both_stores
def test_a_task_cut_in_a_command_waits_and_then_goes_on_without_repeating_it(
    cut_in_a_command, cli, model, workspace
):
    task = cli.json("show", cut_in_a_command)

    assert (task["state"], task["waiting"]["kind"]) == ("waiting_user", "interrupted")
    assert outcomes(task) == ["unknown"]
    assert [(f["path"], f["change"]) for f in task["steps"][0]["files"]] == [
        ("began", "created"),
        ("log.txt", "created"),
    ]

    model.script(say("Looked."))
    assert cli.json("resume", cut_in_a_command)["reply"] == "Looked."
    [told] = model.results()
    assert "Outcome unknown" in told and "created log.txt" in told
    assert (workspace / "log.txt").read_text() == "ran\n"

    assert "was cut off" in cli("undo", cut_in_a_command).stdout
    assert list(workspace.iterdir()) == []


@pytest.mark.both_stores
def test_an_interrupted_task_can_be_stopped(cut_in_a_command, cli):
    task = cli.json("stop", cut_in_a_command)

    assert (task["state"], task["waiting"], outcomes(task)) == ("cancelled", None, ["unknown"])


def test_a_message_to_an_interrupted_task_goes_on_with_it(cut_in_a_command, cli, model):
    model.script(say("Noted."))

    assert cli.json("run", "Leave it", "--task", cut_in_a_command)["reply"] == "Noted."
    assert model.heard().endswith("Leave it")


def test_recovery_does_not_hold_up_the_stop_of_a_task_that_has_the_workspace(cli, model, workspace):
    model.script(HALF_DONE, call("write_file", path="a.txt", content="a"))
    long = cli.start("run", "Take long")
    eventually((workspace / "began").exists)
    queued = cli.start("run", "Wait for the workspace")
    second = recorded("StepStarted", 2)
    kill(queued)

    assert cli.json("stop", recorded("StepStarted"))["state"] == "cancelled"

    assert long.wait(60) == 130
    task = cli.json("show", second)
    assert (outcomes(task), task["steps"][0]["files"]) == (["unknown"], [])


@pytest.mark.both_stores
def test_looking_at_a_task_cut_in_thought_calls_no_model_and_resume_carries_on(cut_in_thought, cli, model):
    assert [task["state"] for task in cli.json("tasks")] == ["pending"]
    assert len(model.requests) == 1

    model.script(say("Done."))

    assert cli.json("resume", cut_in_thought)["reply"] == "Done."
    assert model.requests[1] == model.requests[0]
    assert (count("RunnerLost"), count("TurnStarted")) == (1, 1)


@pytest.mark.both_stores
def test_a_runner_without_the_turns_key_leaves_it_for_one_that_has_it(
    cut_in_thought, cli, model, monkeypatch
):
    with monkeypatch.context() as keyless:
        keyless.delenv("DESKHAND_API_KEY")
        assert "stays pending" in cli("resume", cut_in_thought, status=1).stderr
    assert (len(model.requests), count("TurnTakenUp"), count("TurnEnded")) == (1, 0, 0)

    model.script(say("Done."))

    assert cli.json("resume", cut_in_thought)["reply"] == "Done."


def test_stopping_needs_no_key(cut_in_thought, cli, monkeypatch):
    monkeypatch.delenv("DESKHAND_API_KEY")

    assert cli.json("stop", cut_in_thought)["state"] == "cancelled"


@pytest.mark.both_stores
async def test_a_task_keeps_the_history_of_its_binding(desk, model, monkeypatch):
    model.script(*[call("write_file", path="a.txt", content="a"), say("Done.")] * 3)
    monkeypatch.setenv("XDG_SESSION_ID", "monday")
    task = await desk.run()
    await desk.run(task=task.id)
    monkeypatch.setenv("XDG_SESSION_ID", "tuesday")

    task = await desk.run(task=task.id)

    assert [binding["session"].split("@")[0] for binding in task.bindings] == ["monday", "tuesday"]
    assert task.binding["session"].startswith("tuesday")
    query = (
        "SELECT json_extract(data, '$.binding.session') FROM events WHERE type = 'StepStarted' ORDER BY seq"
    )
    assert [session.split("@")[0] for (session,) in rows(query)] == ["monday", "monday", "tuesday"]


@pytest.mark.parametrize("killed", [False, True])
def test_the_model_is_told_once_of_background_commands_that_ended_with_their_process(
    cli, model, workspace, killed
):
    model.script(call("run_command", command="sleep 300", background=True), last := Paused(say("Started.")))
    process = cli.start("run", "Go")
    last.reached.wait(60)
    kill(process) if killed else last.released.set()
    process.wait(60)
    eventually(lambda: not processes_in(workspace))
    model.script(say("Gone."), say("Still gone."))

    for _ in range(2):
        cli("run", "Is it running?", "--task", recorded("TurnStarted"))

    assert model.heard().count("These background commands were ended meanwhile: 1.") == 1


@pytest.mark.both_stores
async def test_a_damaged_task_does_not_take_the_others_with_it(cut_in_thought, desk, model):
    model.script(say("Done."))
    sound = await desk.run()
    rows("DELETE FROM events WHERE list = ? AND seq = 1", cut_in_thought)

    assert (await desk.show(sound)).state == "completed"
    with pytest.raises(DeskhandError, match="was altered"):
        await desk.run(task=cut_in_thought)
