import pytest

from deskhand.core.checks import CellEquals, Contains, Exists, HasRows, Succeeds, parse_check
from deskhand.core.errors import WrongCall
from tests.driver import configure, outcomes
from tests.scripted import call, say

TOTALS = "region,total\nEast,40\nWest,2.5\n"


def write(content=TOTALS):
    return call("write_file", path="totals.csv", content=content)


def stated(task):
    return {check["what"]: check["passed"] for check in task.checks if check["by"] != "deskhand"}


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ('exists "Q3 report.docx"', Exists("Q3 report.docx")),
        (r"Exists out\a.txt", Exists(r"out\a.txt")),
        ("contains a.md it's #1", Contains("a.md", "it's #1")),
        ("contains '报告 1.docx' 季度销售", Contains("报告 1.docx", "季度销售")),
        ("rows a.xlsx 0 By region", HasRows("a.xlsx", 0, "By region")),
        ("cell a.xlsx b2 = 40", CellEquals("a.xlsx", None, "B2", "40")),
        ("cell a.xlsx 'By region'!$B$2 New York", CellEquals("a.xlsx", "By region", "B2", "New York")),
        ("command: grep -c 'a b' x | wc", Succeeds("grep -c 'a b' x | wc")),
    ],
)
def test_a_check_is_read_as_people_write_it(text, check):
    assert parse_check(text) == check


@pytest.mark.parametrize(
    "text",
    ["", "exists", "exists a b", "rows a.csv many", "cell a.xlsx total 4", 'exists "a', "contains a ''"],
)
async def test_what_is_no_check_is_refused_before_anything_starts(desk, model, text):
    with pytest.raises(WrongCall, match="check"):
        await desk.run(checks=[text])

    assert model.requests == []


async def test_each_kind_of_check_is_a_step_and_is_listed(desk, model):
    checks = [
        "exists totals.csv",
        "contains totals.csv West",
        "rows totals.csv 2",
        "cell totals.csv B2 40",
        "command grep -q East totals.csv",
    ]
    model.script(write(), say("Done."))

    task = await desk.run(checks=checks)

    assert (task.state, stated(task)) == ("completed", dict.fromkeys(checks, True))
    assert [step["tool"] for step in task.steps] == ["write_file", *["check"] * 4, "run_command"]
    assert "rows totals.csv 2" in str(model.requests[0]["messages"])


async def test_a_failed_check_goes_back_with_what_was_found_and_all_run_again(desk, model):
    model.script(write("region,total\nEast,41\n"), say("Done."), write(), say("Mended."))

    task = await desk.run(checks=["exists totals.csv", "cell totals.csv B2 40"])

    assert (task.state, outcomes(task)) == ("completed", ["done", "done", "failed", "done", "done", "done"])
    assert "41" in model.requests[2]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "check", ["exists a.txt", "contains totals.csv North", "rows totals.csv 3", "command exit 4"]
)
async def test_a_task_whose_check_never_passes_fails(desk, model, check):
    model.script(write(), *[say("Done.")] * 3)

    task = await desk.run(checks=[check])

    assert (task.state, stated(task), len(model.requests)) == ("failed", {check: False}, 4)
    assert check in task.reason


async def test_checks_hold_through_a_resume_and_end_with_the_next_request(desk, model):
    model.script(*[say("Done.")] * 6, say("Hello."))
    task = await desk.run(checks=["exists a.txt"])

    assert (await desk.resume(task)).state == "failed"
    task = await desk.run("Never mind", task=task.id)

    assert (task.state, stated(task)) == ("completed", {})


async def test_the_command_of_a_check_passes_the_gate(desk, model, workspace):
    configure('[[rules]]\ndecision = "ask"\ncommand = "touch *"')
    model.script(say("Done."), say("Done."))

    approved, denied = [await desk.run(checks=[f"command touch {name}"]) for name in "ab"]

    assert (approved.state, list(workspace.iterdir())) == ("waiting_user", [])
    assert [(await desk.approve(approved)).state, (await desk.deny(denied)).state] == ["completed", "failed"]
    assert [file.name for file in workspace.iterdir()] == ["a"]


async def test_a_check_on_a_file_outside_asks_as_any_read_does(desk, model, outside):
    (outside / "a.txt").write_text("secret")
    model.script(say("Done."))

    task = await desk.run(checks=[f"contains {outside}/a.txt secret"])

    assert task.waiting["kind"] == "approval"


async def test_the_model_cannot_run_a_check_itself(desk, model):
    model.script(call("check", check="exists ."), say("Done."))

    assert outcomes(await desk.run()) == ["failed"]


async def test_checks_wait_for_the_plan_to_be_carried_out(desk, model):
    model.script(call("propose_plan", plan="Write it."), write(), say("Done."))

    task = await desk.run(mode="plan", checks=["exists totals.csv"])
    assert stated(task) == {"exists totals.csv": None}

    assert stated(await desk.approve(task)) == {"exists totals.csv": True}


def test_the_command_line_says_what_was_checked(cli, model):
    model.script(write(), *[say("There are only two regions.")] * 3)

    said = cli("run", "Sum", "--check", "exists totals.csv", "--check", "rows totals.csv 4", status=1).stdout

    assert "There are only two regions." in said
    assert "passed: exists totals.csv" in said
    assert "FAILED: rows totals.csv 4" in said
