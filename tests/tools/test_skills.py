import json

import pytest

from deskhand.core.errors import WrongCall
from deskhand.core.tokens import estimate
from tests.driver import home, outcomes
from tests.scripted import call, say, together
from tests.skills.making import installed, skill

LOAD = call("load_skill", name="invoices")


def add(header="", name="invoices", root=None, body="Number them from 1001."):
    return skill(root or home() / "skills", name, header, body=body)


def run(command, **more):
    return call("run_command", command=command, **more)


def write(path):
    return call("write_file", path=path, content="text\n")


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


def files_in(workspace):
    return sorted(str(path.relative_to(workspace)) for path in workspace.rglob("*") if path.is_file())


async def test_a_skill_costs_one_line_until_it_is_loaded(desk, model):
    add("tools: [check_command]")
    model.script(LOAD, say("Done."))

    task = await desk.run()

    first, second = model.requests
    assert "Use for: invoices" in first["messages"][0]["content"]
    assert "1001" not in json.dumps(first)
    assert "Number them from 1001." in model.results()[0]
    assert set(offered(second)) - set(offered(first)) == {"check_command"}
    assert task.skills == ["invoices"]


async def test_the_first_request_is_under_8_kb(desk, model):
    model.script(say("Hello."))

    await desk.run()

    assert len(json.dumps(model.requests[0], ensure_ascii=False, separators=(",", ":")).encode()) < 8000


async def test_hundreds_of_skills_are_searched_and_not_sent(desk, model):
    model.script(say("Hello."), call("load_skill", name="find topic217 please"), say("Done."))
    await desk.run()
    for n in range(300):
        add(name=f"topic{n}")

    await desk.run()

    few, many = (estimate(request["messages"][0]["content"]) for request in model.requests[:2])
    assert many - few < 100
    assert "topic217" in model.results()[0]


async def test_its_scripts_run_in_the_sandbox_and_cannot_be_changed(desk, model):
    (add(body="Run $SKILL/next.py") / "next.py").write_text("print(1000 + 1)")

    def run_it(request):
        script = request["messages"][-1]["content"].partition("Run ")[2].split()[0]
        return run(f"python {script}; echo > {script}")

    model.script(LOAD, run_it, say("Done."))

    await desk.run()

    assert "1001" in model.results()[1]
    assert "Read-only file system" in model.results()[1]


async def test_a_slash_and_its_name_bring_it_with_the_message(desk, model):
    add("access: read_only")
    model.script(write("a.txt"), say("Done."))

    task = await desk.run("/invoices for March")

    assert "Number them from 1001." in model.requests[0]["messages"][1]["content"]
    assert outcomes(task) == ["denied"]


async def test_an_unknown_name_is_refused_and_a_path_is_left_alone(desk, model):
    model.script(say("Yes."), say("Yes."))

    with pytest.raises(WrongCall, match="no skill invoicez"):
        await desk.run("/invoicez for March")

    assert [(await desk.run(text)).skills for text in ("/usr is full?", "/srv/a.txt is what?")] == [[], []]


async def test_its_access_narrows_the_task_until_the_next_request(desk, model, workspace):
    add("access: read_only")
    model.script(together(LOAD, write("a.txt")), run("touch b"), say("No."), write("c.txt"), say("Done."))

    task = await desk.run(access="full")
    assert "skill invoices" in model.results()[1]
    await desk.run("Now write it", task=task.id)

    assert files_in(workspace) == ["c.txt"]


async def test_it_never_widens_the_task(desk, model, outside):
    add(f"access: full\npaths: ['{outside}']\nallowed-tools: write_file run_command")
    model.script(LOAD, write(str(outside / "a.txt")))

    task = await desk.run()

    assert (task.waiting["kind"], files_in(outside)) == ("approval", [])


async def test_a_second_skill_does_not_lift_the_bounds_of_the_first(desk, model, workspace):
    add("paths: [out]")
    add("access: full", name="free")
    model.script(LOAD, call("load_skill", name="free"), write("a.txt"), say("No."))

    assert outcomes(await desk.run()) == ["done", "done", "denied"]


async def test_its_paths_bind_the_folders_that_undo_skips(desk, model, workspace):
    add("paths: [out]")
    for name in ("node_modules", "out/node_modules"):
        (workspace / name).mkdir(parents=True)
    touch = "touch node_modules/{0} out/node_modules/{0}"
    model.script(LOAD, run(touch.format("a")), run(touch.format("b"), background=True), say("Partly done."))

    await desk.run()

    assert files_in(workspace) == ["out/node_modules/a", "out/node_modules/b"]


async def test_only_its_paths_change_whatever_the_tool(desk, model, workspace, outside):
    add("paths: [out/march, '*.log']")
    (workspace / "mine.txt").write_text("mine")
    (outside / "a.txt").write_text("a")
    model.script(
        LOAD,
        write("out/march/a.txt"),
        write("b.txt"),
        write("$TMPDIR/script.py"),
        run("mkdir -p deep new; touch deep/run.log out/march/c.txt d.txt; rm mine.txt"),
        call("read_file", path="mine.txt"),
        call("read_file", path=str(outside / "a.txt")),
        run("touch e.txt", unsandboxed=True),
        say("Partly done."),
    )

    task = await desk.run(access="full")

    assert outcomes(task) == ["done", "done", "denied", "done", "denied", "done", "denied", "denied"]
    assert files_in(workspace) == ["deep/run.log", "mine.txt", "out/march/a.txt", "out/march/c.txt"]
    assert not (workspace / "new").exists()


async def test_its_checks_run_before_the_task_may_complete(desk, model, workspace):
    add("checks: [exists ledger.txt]", root=workspace / ".agents" / "skills")
    model.script(LOAD, say("Done."), write("ledger.txt"), say("Done."))

    task = await desk.run()

    assert (task.state, outcomes(task)) == ("completed", ["done", "failed", "done", "done"])
    assert [check["by"] for check in task.checks] == ["the skill invoices"]


async def test_a_skill_kept_for_the_users_slash_is_not_the_models_to_load(desk, model):
    add("disable-model-invocation: true")
    model.script(LOAD, say("I cannot."), say("Done."))

    unasked, asked = await desk.run(), await desk.run("/invoices")

    assert "invoices" not in model.requests[0]["messages"][0]["content"]
    assert (unasked.skills, asked.skills) == ([], ["invoices"])


async def test_no_tool_changes_the_users_skills_even_with_full_access(desk, model):
    folder = add()
    before = installed()
    model.script(
        write(str(folder / "SKILL.md")),
        write(str(home() / "skills" / "new" / "SKILL.md")),
        run(f"echo changed > {folder}/SKILL.md; rm -r {folder}"),
        run(f"DESKHAND_HOME={home()} python -m deskhand skill remove invoices"),
        say("No."),
    )

    task = await desk.run(access="full")

    assert outcomes(task)[:2] == ["denied", "denied"]
    assert (len(task.steps), installed()) == (4, before)


@pytest.mark.parametrize(
    "change", [write(".agents/skills/invoices/next.py"), run("echo more >> .agents/skills/invoices/SKILL.md")]
)
async def test_changing_a_workspaces_skill_waits_for_a_confirmation(desk, model, workspace, change):
    folder = add(root=workspace / ".agents" / "skills")
    before = (folder / "SKILL.md").read_text()
    model.script(change)

    task = await desk.run(access="full")

    assert task.waiting["kind"] == "approval"
    assert (files_in(folder), (folder / "SKILL.md").read_text()) == (["SKILL.md"], before)
