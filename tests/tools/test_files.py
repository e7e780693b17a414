import os

import pytest

from tests.driver import outcomes
from tests.scripted import call, say


async def result_of(desk, model, tool, **arguments):
    model.script(call(tool, **arguments), say("Done."))
    await desk.run()
    return model.results()[-1]


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("read", {"path": "a"}, "Did you mean `read_file`?"),
        ("read_file", {"file_path": "a"}, "no argument `file_path`. Did you mean `path`?"),
        ("edit_file", {"path": "a", "old_string": "x", "new": "y"}, "Did you mean `old`?"),
        ("read_file", {"path": "a", "limit": "many"}, "`limit`: Input should be a valid integer"),
        ("read_file", {"path": "sale.csv"}, 'Near matches: "data/sales.csv"'),
        ("read_file", {"path": "a\0b"}, "NUL"),
        ("read_file", {"path": "pipe"}, "not a regular file"),
        ("write_file", {"path": "data", "content": "x"}, "it is a folder"),
        ("run_command", {"command": "true", "hosts": ["https://example.com/a"]}, "a host's name"),
    ],
)
async def test_a_wrong_call_says_how_to_mend_it(desk, model, workspace, tool, arguments, said):
    (workspace / "data").mkdir()
    (workspace / "data" / "sales.csv").write_text("a\n")
    os.mkfifo(workspace / "pipe")
    assert said in await result_of(desk, model, tool, **arguments)


async def test_an_edit_returns_its_diff(desk, model, workspace):
    (workspace / "a.txt").write_text("one\ntwo\n")
    assert "-two\n+three" in await result_of(desk, model, "edit_file", path="a.txt", old="two", new="three")


async def test_a_folder_is_listed_in_pages(desk, model, workspace):
    (workspace / "sub").mkdir()
    for name in "abc":
        (workspace / name).write_text("12")

    first = await result_of(desk, model, "read_file", path=".", limit=2)
    rest = await result_of(desk, model, "read_file", path=".", offset=3)

    assert first == "a  (2 bytes)\nb  (2 bytes)\n[Items 1-2 of 4 in the folder. Read on with offset=3.]"
    assert rest == "c  (2 bytes)\nsub/\n[Items 3-4 of 4 in the folder. That is all.]"


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*.csv", ["sub/发票.csv"]),
        ("**/*.TXT", ["notes (1).txt"]),
        ("notes (1)", ["notes (1).txt"]),
        ("合同", ["sub/发票.csv:2: 核对合同,7"]),
        (r"due \d+", ["notes (1).txt:1: Due 14 March"]),
        ("secret", []),
    ],
)
async def test_search_finds_names_and_lines_and_follows_no_link_out(
    desk, model, workspace, outside, pattern, found
):
    (workspace / "sub").mkdir()
    (workspace / "sub" / "发票.csv").write_text("项目,金额\n核对合同,7\n", encoding="utf-8")
    (workspace / "notes (1).txt").write_text("Due 14 March\n")
    (outside / "x").write_text("secret")
    (workspace / "soft").symlink_to(outside / "x")
    (workspace / "door").symlink_to(outside)
    (workspace / "hard").hardlink_to(outside / "x")

    assert (await result_of(desk, model, "search_files", pattern=pattern)).splitlines()[:-1] == found


async def test_deliver_opens_each_file_and_sends_back_what_is_wrong(desk, model, workspace):
    (workspace / "good.csv").write_text("a,b\n1,2\n")
    (workspace / "bad.json").write_text("{")
    model.script(call("deliver", paths=["good.csv", "bad.json", "god.csv"]), say("Done."))
    task = await desk.run()

    assert outcomes(task) == ["failed"]
    assert task.deliverables == [
        {"path": "good.csv", "size": 8, "verified": True},
        {"path": "bad.json", "size": 1, "verified": False},
    ]
    assert 'Near matches: "good.csv"' in model.results()[0]


async def test_scratch_files_are_shared_with_commands_and_stay_out_of_the_workspace(desk, model, workspace):
    model.script(
        call("write_file", path="$TMPDIR/sum.py", content="print(6 * 7)"),
        call("run_command", command="python $TMPDIR/sum.py"),
        say("42."),
    )
    task = await desk.run()

    assert model.results()[1] == "42\n[exit code 0]"
    assert [step["files"] for step in task.steps] == [[], []]
    assert not list(workspace.iterdir())


async def test_the_todo_list_is_kept_with_the_task(desk, model):
    items = [{"text": "Read", "status": "completed"}, {"text": "Sum", "status": "in_progress"}]
    model.script(call("update_todos", items=items), say("Done."))
    assert [todo["status"] for todo in (await desk.run()).todos] == ["done", "in_progress"]


async def test_the_user_hears_of_a_new_file_that_looks_like_another(desk, model, workspace):
    (workspace / "报告2026.txt").write_text("old")
    model.script(call("write_file", path="报告 2026.txt", content="new"), say("Done."))
    assert "报告2026.txt" in (await desk.run()).warnings[0]


async def test_a_workspace_that_was_deleted_is_not_made_again(desk, model, workspace):
    def after_deleting(request):
        workspace.rmdir()
        return call("write_file", path="a.txt", content="a")

    model.script(after_deleting, call("read_file", path="a.txt"), say("It is gone."))
    task = await desk.run()

    assert not workspace.exists()
    assert all("no longer exists" in text for text in (*model.results(), *task.warnings))
    assert (outcomes(task), len(task.warnings)) == (["failed", "failed"], 1)


async def test_the_marker_for_a_hidden_key_is_never_written_over_the_key(desk, model, workspace):
    (workspace / "env").write_text("KEY=sk-scripted-secret\n")
    seen = (await result_of(desk, model, "read_file", path="env")).splitlines()[0]

    assert "would lose" in await result_of(desk, model, "write_file", path="env", content=f"{seen}\nA=1\n")
    assert (workspace / "env").read_text() == "KEY=sk-scripted-secret\n"
