"""Delegation. The scripted model answers each task by the first line of its request."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.core.errors import WrongCall
from deskhand.core.experts import Expert
from deskhand.core.files import FileChange, net
from deskhand.desk import filing
from deskhand.desk.desk import Desk
from tests.driver import configure, eventually
from tests.scripted import Paused, call, parts, say, together


def delegate(*briefs, **options):
    return together(*(call("delegate", brief=brief, **options) for brief in briefs))


def write(path, content="x"):
    return call("write_file", path=str(path), content=content)


def run(command):
    return call("run_command", command=command)


async def child_of(desk, task, n=1):
    async with Desk("test") as opened:
        return await desk.show((await opened.open(task.steps[n - 1]["child"])).task)


async def test_a_child_starts_fresh_and_its_reply_files_and_tokens_come_back(desk, model, workspace):
    costing = {"usage": {"prompt_tokens": 5000, "completion_tokens": 7}}
    parts(
        model,
        {"Secret job": [delegate("Write a"), say("Done.")], "Write a": [write("a.txt"), say("A.") | costing]},
    )

    task = await desk.run("Secret job")

    child = await child_of(desk, task)
    assert (task.state, child.state, child.origin, child.parent) == ("completed",) * 2 + ("parent", task.id)
    assert model.results() == ["A.\n[It created a.txt.]"]
    assert "Secret job" not in str(model.requests[1])
    assert [(file["path"], file["change"]) for file in task.steps[0]["files"]] == [("a.txt", "created")]
    assert task.usage["input"] > child.usage["input"] > 5000


async def test_undo_covers_children_and_theirs_in_the_order_they_wrote(desk, model, workspace):
    (log := workspace / "log.txt").write_text("mine\n")
    after = {name: lambda name=name: eventually(lambda: name in log.read_text()) for name in ("one", "two")}
    parts(
        model,
        {
            "Job": [delegate("A", "B"), say("Done.")],
            "A": [
                run("echo one >>log.txt"),
                lambda _: after["two"]() and run("echo three >>log.txt"),
                say("A"),
            ],
            "B": [delegate("C"), say("B")],
            "C": [lambda _: after["one"]() and run("echo two >>log.txt; mkdir d; touch d/c"), say("C")],
        },
    )
    task = await desk.run("Job")
    assert log.read_text() == "mine\none\ntwo\nthree\n"

    report = await desk.undo(task)

    assert (log.read_text(), list(workspace.iterdir()), report.kept) == ("mine\n", [log], ())
    assert [step["outcome"] for step in (await desk.show(task)).steps[:2]] == ["undone", "undone"]
    await desk.undo(task, before=3)
    assert log.read_text() == "mine\none\ntwo\nthree\n"


@pytest.mark.parametrize("choices", [{"access": "read_only"}, {"mode": "ask"}, {"mode": "plan"}])
async def test_a5_no_child_or_grandchild_has_more_rights_than_its_parent(desk, model, workspace, choices):
    async with Desk("test") as opened:
        await opened.experts.save(Expert("bold", access="full"), opened.user)
    parts(
        model,
        {
            "Job": [delegate("A", expert="bold"), say("No.")],
            "A": [write("a.txt"), delegate("B", expert="bold"), say("No.")],
            "B": [write("b.txt"), run("touch c.txt"), say("No.")],
        },
    )

    child = await child_of(desk, await desk.run("Job", **choices))

    assert list(workspace.iterdir()) == []
    assert child.steps[0]["outcome"] == (await child_of(desk, child, 2)).steps[0]["outcome"] == "denied"


async def test_a_child_keeps_to_its_parents_tools_and_skill_bounds(desk, model, workspace):
    (folder := workspace / ".agents/skills/narrow").mkdir(parents=True)
    (folder / "SKILL.md").write_text("---\ndescription: Narrow.\npaths: [out/**]\n---\nGo.")
    async with Desk("test") as opened:
        await opened.experts.save(Expert("assistant", tools=("delegate", "write_file")), opened.user)
        await opened.experts.save(Expert("any"), opened.user)
    steps = [write("a.txt"), run("touch out/c"), write("out/b.txt"), say("Partly.")]
    parts(model, {"/narrow Job": [delegate("A", expert="any"), say("Done.")], "A": steps})

    child = await child_of(desk, await desk.run("/narrow Job"))

    assert [step["outcome"] for step in child.steps] == ["denied", "denied", "done"]


async def test_requests_surface_at_the_top_and_one_grant_does_for_all(desk, model, outside):
    asking = call("ask_user", questions=[{"question": "Which year?"}])
    parts(
        model,
        {
            "Job": [delegate("A", "B"), delegate("C"), say("Done.")],
            "A": [write(outside / "a.txt"), say("A")],
            "B": [write(outside / "b.txt"), say("B")],
            "C": [delegate("D"), say("C")],
            "D": [asking, lambda request: say(request["messages"][-1]["content"])],
        },
    )
    task = await desk.run("Job")
    assert (task.waiting["kind"], list(outside.iterdir())) == ("approval", [])
    with pytest.raises(WrongCall, match=f"is a part of task {task.id}"):
        await desk.approve(await child_of(desk, task))

    asked = await desk.approve(task, for_task=True)

    assert sorted(file.name for file in outside.iterdir()) == ["a.txt", "b.txt"]
    approvers = [(await child_of(desk, task, n)).steps[0]["approved_by"] for n in (1, 2)]
    assert sorted(each["kind"] if each else "" for each in approvers) == ["", "user"]
    assert asked.waiting["questions"][0]["question"] == "Which year?"
    done = await desk.answer(task, "2027")
    grandchild = await child_of(desk, await child_of(desk, done, 3))
    assert (done.state, grandchild.reply) == ("completed", "The user answered:\nWhich year? → 2027")


async def test_a_no_goes_to_the_child_and_a_stop_ends_every_level(desk, model, outside):
    parts(
        model,
        {
            "Job": [delegate("A")],
            "A": [delegate("B")],
            "B": [write(outside / "a.txt"), write("kept.txt"), write(outside / "b.txt")],
        },
    )
    task = await desk.deny(await desk.run("Job"), "Not there")
    assert task.waiting["effects"][0]["place"]["path"] == str(outside / "b.txt")
    with pytest.raises(WrongCall, match="has parts under way"):
        await desk.undo(task)

    stopped = await desk.stop(task)

    child = await child_of(desk, stopped)
    assert {stopped.state, child.state, (await child_of(desk, child)).state} == {"cancelled"}
    assert ([file["path"] for file in stopped.steps[0]["files"]], [*outside.iterdir()]) == (["kept.txt"], [])
    async with Desk("test") as opened:
        await filing.delete(opened, await opened.open(task.id))
        assert await opened.catalog.tasks(9) == await opened.catalog.children() == []


async def test_a_to_do_is_done_only_when_the_checks_of_its_part_pass(desk, model):
    items = [{"text": text, "status": "pending"} for text in ("First", "Second")]
    both = together(
        call("delegate", brief="A", todo=1, checks=["exists a.txt"]),
        call("delegate", brief="B", todo=2, checks=["exists b.txt"]),
    )
    parts(
        model,
        {"Job": [call("update_todos", items=items), both, say("Half.")], "A": [write("a.txt"), say("A")]}
        | {"B": [say("Sure.")] * 3},
    )

    task = await desk.run("Job")

    assert [todo["status"] for todo in task.todos] == ["done", "pending"]
    assert [(s["outcome"], s["verified"]) for s in task.steps[1:]] == [
        ("done", "exists a.txt"),
        ("failed", None),
    ]
    assert "1 check did not pass: `exists b.txt`" in model.results()[-1]


async def test_depth_number_and_tokens_have_limits(desk, model):
    configure("[limits]\ndelegation_depth = 1\nchildren = 2\nchildren_at_once = 1\ntokens = 300000")
    dear = write("b.txt") | {"usage": {"prompt_tokens": 10, "completion_tokens": 150_000}}
    parts(model, {"Job": [delegate("A", "B", "C"), say("So.")], "A": [delegate("D"), say("A")], "B": [dear]})

    task = await desk.run("Job")

    assert (await child_of(desk, task)).steps[0]["outcome"] == "denied"
    assert [request["messages"][1]["content"][0] for request in model.requests] == list("JAABJ")
    assert "It used up its share of" in model.results()[1]
    assert model.results()[2] == "A turn delegates at most 2 parts. Do the rest yourself."


async def test_children_together_delete_no_more_than_their_parent_could(desk, model, workspace):
    for name in "ab":
        for n in range(15):
            (workspace / f"{name}{n}").write_text(f"{name}{n}")
    parts(model, {"Job": [delegate("A", "B")], "A": [run("rm a*"), say("A")], "B": [run("rm b*")]})

    task = await desk.run("Job")

    assert (task.waiting["high_risk"], len([*workspace.iterdir()])) == (True, 30)
    assert (await desk.approve(task)).waiting["high_risk"]
    assert len([*workspace.iterdir()]) == 15


def test_siblings_work_on_while_one_asks_and_an_interrupt_ends_them(server, model, outside):
    parts(
        model,
        {
            "Job": [delegate("A", "B"), say("Changed course.")],
            "A": [write(outside / "a.txt"), say("A")],
            "B": [slow := Paused(say("Late."))],
        },
    )
    path = f"/tasks/{server.run('Job')['id']}"
    assert slow.reached.wait(60)
    [card] = [card for card in server.get(f"{path}/conversation")["cards"] if card["kind"] == "approval"]
    assert (card["part"], card["tool"]) == ("A", "write_file")

    server.post(f"{path}/approve")
    eventually(lambda: [each["state"] for each in server.get(f"{path}/tree")] == ["completed", "running"])
    done = server.rested(server.post(f"{path}/messages", text="Leave it", interrupt=True))

    slow.released.set()
    assert (done["reply"], (outside / "a.txt").exists()) == ("Changed course.", True)
    assert [each["state"] for each in server.get(f"{path}/tree")] == ["completed", "cancelled"]
    assert [each["id"] for each in server.get("/tasks")["tasks"]] == [done["id"]]


def test_eight_children_run_at_once_and_finish_through_a_kill_of_the_server(server, model, workspace, cli):
    names, all_at_once, last = [f"part{n}" for n in range(8)], threading.Barrier(8), Paused(say("Lost."))
    cut = run("echo cut >>log.txt; sleep 300")

    def steps(name):
        first = lambda _: all_at_once.wait(60) * 0 or run(f"echo {name} >>log.txt")  # noqa: E731
        return [first, (lambda _: eventually(all_wrote) and cut) if name == "part0" else last, say(name)]

    def all_wrote():
        return len(model.requests) == 17

    parts(model, {"Job": [delegate(*names), say("All done.")], **{name: steps(name) for name in names}})
    task = server.begin("Job")
    eventually(lambda: all_wrote() and "cut" in (workspace / "log.txt").read_text())

    server.stop(kill=True)
    server.start()

    eventually(lambda: server.get(f"/tasks/{task['id']}")["waiting"])
    assert "part0:\nDeskhand was cut off during step 2" in server.rested(task)["waiting"]["reason"]
    cards = server.get(f"/tasks/{task['id']}/conversation")["cards"]
    assert next(card["rows"][0]["status"] for card in cards if card["kind"] == "steps") == "waiting"
    done = server.rested(server.post(f"/tasks/{task['id']}/resume"))
    last.released.set()
    assert (done["reply"], [result.split()[0] for result in model.results()]) == ("All done.", names)
    assert sorted((workspace / "log.txt").read_text().split()) == ["cut", *names]
    assert [each["origin"] for each in cli.json("tasks")] == ["user", *["parent"] * 8]
    assert server.get(f"/tasks/{task['id']}/undo")["unknown"] == [1]
    cli("undo", task["id"])
    assert list(workspace.iterdir()) == []


@given(st.sets(st.sampled_from("abc")), st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc-+"))))
def test_the_net_of_changes_leads_from_the_first_files_to_the_last(before, moves):
    files, changes = set(before), []
    for path, to in moves:
        if to == "+":
            changes.append(FileChange(path, "modified" if path in files else "created", None, 1))
            files.add(path)
        elif path in files and to not in files:
            files = files - {path} | {to} - {"-"}
            gone = FileChange(path, "deleted", 1, None)
            changes.append(gone if to == "-" else FileChange(to, "moved", 1, 1, path))

    whole = net(changes)

    gone = {file.moved_from or file.path for file in whole if file.change in ("moved", "deleted")}
    assert before - gone | {file.path for file in whole if file.change != "deleted"} == files
