"""Tasks through the API: they run in the server, and on through its restarts."""

import os
from itertools import islice

from tests.driver import configure, eventually, home, outcomes
from tests.scripted import Paused, call, say

QUESTION = call("ask_user", questions=[{"question": "Which?", "options": ["a", "b"]}])


def until_ended(events):
    return [next_one := next(events), *(() if next_one.get("type") == "TurnEnded" else until_ended(events))]


def test_a_task_runs_and_is_the_same_as_on_the_command_line(server, cli, model, workspace):
    model.script(call("write_file", path="a.txt", content="a"), say("Saved a.txt."))

    task = server.run()

    assert (task["state"], (workspace / "a.txt").read_text()) == ("completed", "a")
    assert task == cli.json("show", task["id"])


def test_events_come_once_each_from_any_number_with_the_text_between(server, model):
    model.script(reply := Paused(say("Hello.")))
    path = f"/tasks/{server.begin()['id']}/events"
    with server.events(path) as events:
        first = next(events)
        reply.released.set()
        seen = [first, *until_ended(events)]
    with server.events(path, after=1, headers={"last-event-id": "3"}) as events:
        again = until_ended(events)

    numbered = [each for each in seen if "seq" in each]
    assert [each["seq"] for each in numbered] == list(range(1, len(numbered) + 1))
    assert seen[-3] == {"kind": "text", "text": "Hello."}
    assert again == numbered[3:]


def test_a_task_of_the_command_line_shows_live(server, cli, model):
    model.script(reply := Paused(say("Hello.")))
    with server.events("/changes") as changes:
        cli.start("run", "Hi")
        assert list(islice(changes, 2)) == ["changed", "changed"]
    [task] = cli.json("tasks")
    with server.events(f"/tasks/{task['id']}/events") as events:
        next(events)
        reply.released.set()

        assert {"kind": "text", "text": "Hello."} in until_ended(events)


def test_an_approval_waits_through_a_restart_and_takes_only_its_own_answer(server, model, outside):
    model.script(call("write_file", path=str(outside / "a"), content="a"), say("Done."))
    task = server.run()
    server.stop()
    server.start()
    path = f"/tasks/{task['id']}/approve"

    assert "no longer waits" in server.post(path, request=1, status=400)["detail"]
    server.post(path, request=task["waiting"]["id"])

    assert outcomes(server.rested(task)) == ["done"]


def test_the_server_fires_a_deadline(serve, model):
    configure("[limits]\nanswer_minutes = 0.01")
    model.script(QUESTION, say("I assumed a."))
    task = (server := serve()).begin()

    eventually(lambda: server.get(f"/tasks/{task['id']}")["reply"] == "I assumed a.")


def test_after_a_kill_a_task_that_was_thinking_carries_on(server, model):
    model.script(cut := Paused(say("Never heard.")), say("Done."))
    task = server.begin()
    cut.reached.wait(60)

    server.stop(kill=True)
    server.start()

    assert server.rested(task)["reply"] == "Done."


def test_stop_ends_a_command_and_a_message_begins_the_next_turn(server, model, workspace):
    model.script(call("run_command", command="touch begun; sleep 300"), say("Again."))
    task = server.begin()
    eventually((workspace / "begun").exists)

    server.post(f"/tasks/{task['id']}/stop")
    assert server.rested(task)["state"] == "cancelled"
    server.post(f"/tasks/{task['id']}/messages", text="Go on")

    assert server.rested(task)["reply"] == "Again."


def test_with_no_worker_a_task_is_left_for_another_runner(serve, model, cli):
    model.script(say("Done."))
    task = serve("--no-worker").begin()

    assert not model.requests
    assert cli.json("resume", task["id"])["state"] == "completed"


def test_a_wrong_call_names_its_cause(server, tmp_path):
    assert (
        "does not exist"
        in server.post("/tasks", prompt="a", workspace=f"{tmp_path}/no", status=400)["detail"]
    )
    assert "body.prompt" in server.post("/tasks", workspace=".", status=422)["detail"]
    assert "no task" in server.get("/tasks/abc", status=404)["detail"]
    assert "8 MB" in server.post("/tasks", prompt="a" * 9_000_000, workspace=".", status=413)["detail"]


def test_names_that_are_not_utf8_break_no_answer(server, cli, model, workspace, outside):
    odd = os.fsdecode(b"caf\xe9")
    (folder := workspace / odd).mkdir()
    model.script(
        call("run_command", command="touch \"$(printf 'caf\\351')\""),
        call("write_file", path=str(outside / odd), content="a"),
        say("Done."),
    )
    task = cli.json("run", "Go", "--workspace", folder, status=3)
    path = f"/tasks/{task['id']}"

    assert server.get(path) == task
    server.post(f"{path}/approve", for_task=True)
    assert server.rested(task)["state"] == "completed"
    for part in ("status", "changes", "changes/1/files", "undo", "record", "conversation"):
        server.get(f"{path}/{part}")
    assert len(server.get("/grants")) == 1
    with server.events(f"{path}/events") as events:
        assert next(events)["data"]["workspace"] == str(folder)


def test_a_reader_who_leaves_half_way_is_followed_no_longer(server, model):
    model.script(*(call("read_file", path=f"absent{n}") for n in range(10)), say("Done."))
    task = server.run()

    for _ in range(5):
        with server.events(f"/tasks/{task['id']}/events") as events:
            next(events)

    eventually(lambda: not list(home().glob(f"run/listeners/{task['id']}.*")))
