"""Changes, undo and the record through the API."""

from tests.desk.crashing import processes_in
from tests.driver import configure, eventually
from tests.scripted import call, say
from tests.watching import rows


def test_the_record_names_the_grounds_of_each_step_and_shows_when_it_is_altered(
    model, serve, cli, workspace, outside
):
    configure('[[rules]]\ndecision = "deny"\npath = "secret"')
    server = serve()
    model.script(
        call("write_file", path=str(outside / "a.txt"), content="a", why="to keep it"),
        call("read_file", path="secret"),
        call("run_command", command="echo b > \"$(printf 'caf\\351')\"; echo c > c.txt"),
        call("deliver", paths=["c.txt"]),
        say("Done."),
    )
    path = f"/tasks/{(task := cli.json('run', 'Go', status=3))['id']}"
    server.post(f"{path}/approve")
    eventually(lambda: server.get(f"{path}/status")["state"] == "completed")

    write, read, _, deliver = (e for e in server.get(f"{path}/record")["entries"] if e["kind"] == "step")
    assert (write["by"]["kind"], write["why"], write["verified"]) == ("model", "to keep it", "read back")
    assert write["rules"] == ["workspace access asks before writing outside the workspace"]
    assert [(each["answer"], each["by"]["channel"]) for each in write["answers"]] == [("approved", "app")]
    assert [each["place"]["path"] for each in write["effects"]] == [str(outside / "a.txt")]
    assert (read["outcome"], read["rules"]) == ("denied", ["the rule `deny path secret` forbids it."])
    assert [(each["path"], each["verified"]) for each in deliver["deliverables"]] == [("c.txt", True)]
    assert server.get(f"{path}/changes")["files"] == 3
    assert [server.get(f"{path}/changes/3/files/{n}")["added"] for n in (0, 1)] == [1, 1]
    for missing in ("3/files/2", "0/files", f"{10**30}/files/0"):
        server.get(f"{path}/changes/{missing}", status=404)

    (export := outside / "export.jsonl").write_bytes(server.http.get(f"{path}/record/export").content)
    verdict, checked = server.get(f"{path}/record/verdict"), cli.json("audit", "verify", export)
    assert (verdict["whole"], verdict["events"], verdict["key"]) == (True, checked["events"], checked["key"])

    rows("UPDATE events SET data = replace(data, 'to keep it', 'to lose it') WHERE list = ?", task["id"])
    verdict = server.get(f"{path}/record/verdict")
    assert (verdict["whole"], verdict["fault"]) == (False, "Event 5 was altered.")
    server.get(f"{path}/record/export", status=409)


def test_undo_waits_for_a_running_task_and_asks_before_a_step_that_was_cut_off(server, cli, model, workspace):
    model.script(call("run_command", command="touch began; sleep 300"))
    process = cli.start("run", "Go")
    eventually((workspace / "began").exists)
    path = f"/tasks/{cli.json('tasks')[0]['id']}"
    assert "is running" in server.post(f"{path}/undo", status=400)["detail"]
    process.kill()
    eventually(lambda: "sleep" not in processes_in(workspace))
    eventually(lambda: server.get(f"{path}/changes")["last_unknown"] == 1)

    assert "was cut off" in server.post(f"{path}/undo", status=409)["detail"]
    foreseen = server.get(f"{path}/undo")
    assert (foreseen["unknown"], foreseen["changed"]["total"], (workspace / "began").exists()) == (
        [1],
        1,
        True,
    )
    assert server.post(f"{path}/undo", despite_unknown=True) == foreseen | {"step": 2}
    assert list(workspace.iterdir()) == []
    server.post(f"{path}/undo", before=9, status=400)
