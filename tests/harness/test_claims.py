import pytest

from tests.scripted import call, say


def write(path, content="text\n"):
    return call("write_file", path=path, content=content)


def verified(task):
    return {file["path"]: file["verified"] for file in task.deliverables}


def sent_back(model):
    return model.heard().count("does not match the files")


@pytest.mark.parametrize(
    ("steps", "reply", "expected"),
    [
        ([], "Saved report.xlsx.", {"report.xlsx": False}),
        ([], "结果见 汇总.csv。", {"汇总.csv": False}),
        ([write("a.txt", "")], "Saved a.txt.", {"a.txt": False}),
        ([write("a.xlsx")], "Saved a.xlsx.", {"a.xlsx": False}),
        ([], "I fixed the typo in notes.txt.", {"notes.txt": False}),
        ([call("deliver", paths=["notes.txt"])], "I fixed the typo in notes.txt.", {"notes.txt": False}),
        ([write("notes.txt", "teh\n")], "I fixed the typo in notes.txt.", {"notes.txt": False}),
        ([write("a.txt")], "I updated a.txt and notes.txt.", {"a.txt": True, "notes.txt": False}),
        ([write("a.txt")], "I saved `out/a.txt`.", {"out/a.txt": False}),
        ([write("a.txt"), call("run_command", command="rm a.txt")], "Saved a.txt.", {"a.txt": False}),
    ],
)
async def test_an_untrue_claim_goes_back_once_and_is_then_unverified(
    desk, model, workspace, steps, reply, expected
):
    (workspace / "notes.txt").write_text("teh\n")
    model.script(*steps, say(reply), say(reply))

    task = await desk.run()

    assert (task.state, verified(task), sent_back(model)) == ("completed", expected, 1)


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("totals.txt", "I added up notes.txt and saved it as totals.txt."),
        ("out/totals.txt", "Saved totals.txt in the out folder."),
        ("out/notes.txt", "Saved notes.txt in the out folder."),
        ("Q3 sales report.md", "I saved it as Q3 sales report.md."),
        ("report (1).md", "Saved [the report](report%20(1).md)."),
        ("修改意见和总结.md", "已根据notes.txt生成修改意见和总结.md。"),
        ("a.txt", "Saved {workspace}/a.txt."),
    ],
)
async def test_a_true_claim_is_verified_however_the_name_is_written(desk, model, workspace, path, reply):
    (workspace / "notes.txt").write_text("teh\n")
    model.script(write(path), say(reply.format(workspace=workspace)))

    task = await desk.run()

    assert (task.state, verified(task), sent_back(model)) == ("completed", {path: True}, 0)


@pytest.mark.parametrize(
    ("steps", "reply"),
    [
        ([], "The figures are in notes.txt."),
        ([], "I could not create report.xlsx."),
        ([write("$TMPDIR/sum.py")], "I wrote sum.py, and the total is 7."),
    ],
)
async def test_sources_refusals_and_scratch_files_are_no_deliverables(desk, model, workspace, steps, reply):
    (workspace / "data").mkdir()
    (workspace / "data" / "notes.txt").write_text("7\n")
    model.script(*steps, say(reply))

    task = await desk.run()

    assert (task.state, task.deliverables) == ("completed", [])


async def test_a_job_run_again_with_the_same_output_is_verified(desk, model, workspace):
    (workspace / "a.txt").write_text("text\n")
    model.script(call("run_command", command="echo text > a.txt"), say("Saved a.txt."))

    assert verified(await desk.run()) == {"a.txt": True}


async def test_the_model_can_make_good_its_claim(desk, model):
    model.script(say("Saved a.txt."), write("a.txt"), say("Now it is there."))

    assert verified(await desk.run()) == {"a.txt": True}


@pytest.mark.parametrize("mode", ["ask", "plan"])
async def test_a_claim_is_checked_in_a_mode_that_cannot_write(desk, model, mode):
    model.otherwise = say("I saved a.txt.")

    assert verified(await desk.run(mode=mode)) == {"a.txt": False}


@pytest.mark.parametrize(("content", "sound"), [("more\n", True), ("", False)])
async def test_a_delivered_file_that_a_later_step_changes_is_checked_again(desk, model, content, sound):
    model.script(write("a.txt"), call("deliver", paths=["a.txt"]), write("a.txt", content))
    model.otherwise = say("Done.")

    task = await desk.run()

    assert task.deliverables == [{"path": "a.txt", "size": len(content), "verified": sound}]


async def test_an_old_finding_does_not_send_back_a_later_reply(desk, model):
    model.script(write("a.txt", ""), say("Saved a.txt."), say("It is empty."), say("You are welcome."))

    task = await desk.run("Thanks", task=(await desk.run()).id)

    assert (task.state, verified(task), sent_back(model)) == ("completed", {"a.txt": False}, 1)


async def test_an_undone_edit_does_not_bear_out_a_claim(desk, model, workspace):
    (workspace / "a.txt").write_text("old\n")
    model.script(write("a.txt"), say("Done."))
    model.otherwise = say("I have updated a.txt.")
    task = await desk.run()
    await desk.undo(task)

    assert verified(await desk.run("Again", task=task.id)) == {"a.txt": False}


async def test_a_claim_tells_the_model_nothing_of_files_outside(desk, model, outside):
    (outside / "a.txt").write_text("private")
    model.otherwise = say(f"Saved {outside}/a.txt and {outside}/b.txt.")

    task = await desk.run()

    assert [(file["size"], file["verified"]) for file in task.deliverables] == [(None, False)] * 2
    assert model.heard().count("the task made no such file") == 2
