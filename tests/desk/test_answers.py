import pytest

from deskhand.core.errors import WrongCall
from tests.driver import configure, later, outcomes
from tests.scripted import call, say, together

QUESTIONS = [{"question": "Which year?", "options": ["2025", "2026"]}, {"question": "Which title?"}]
PLAN, WRITE = call("propose_plan", plan="1. Write a.txt"), call("write_file", path="a.txt", content="a")


def offered(model):
    return [tool["function"]["name"] for tool in model.requests[-1]["tools"]]


@pytest.mark.parametrize(
    ("given", "heard"),
    [
        (("2", "Costs"), "Which year? → 2026\nWhich title? → Costs"),
        (("2025", ""), "Which year? → 2025\nWhich title? → (you decide)"),
        (("last year, called Costs",), "→ last year, called Costs"),
        ((), "leaves it to you"),
    ],
)
@pytest.mark.both_stores
async def test_a_question_takes_an_option_free_words_or_decide_for_me(desk, model, given, heard):
    model.script(call("ask_user", questions=QUESTIONS), say("Done."))
    task = await desk.run()
    assert task.waiting["kind"] == "question"
    assert task.waiting["questions"][0] == QUESTIONS[0]

    task = await desk.answer(task, *given)

    assert task.state == "completed"
    assert heard in model.results()[0]


@pytest.mark.both_stores
async def test_after_ten_minutes_the_agent_assumes_and_that_approves_nothing(
    desk, model, outside, monkeypatch
):
    model.script(
        call("ask_user", questions=QUESTIONS), call("write_file", path=str(outside / "a"), content="a")
    )
    task = await desk.run()
    later(monkeypatch, 590)
    assert (await desk.show(task)).waiting["kind"] == "question"
    later(monkeypatch, 11)

    task = await desk.resume(task)

    assert "state them" in model.results()[0]
    assert task.waiting["kind"] == "approval"


@pytest.mark.parametrize("meanwhile", ["nothing ran", "it finished", "it asks for an approval"])
async def test_a_late_answer_still_reaches_the_agent(desk, model, outside, monkeypatch, meanwhile):
    model.script(call("ask_user", questions=QUESTIONS[:1]))
    model.otherwise = say("Done.")
    task = await desk.run()
    later(monkeypatch, 601)
    if meanwhile == "it asks for an approval":
        model.script(call("write_file", path=str(outside / "a"), content="a"))
    if meanwhile != "nothing ran":
        await desk.resume(task)

    task = await desk.answer(task, "1")
    if meanwhile == "it asks for an approval":
        task = await desk.approve(task)

    assert task.state == "completed"
    assert "Which year? → 2025" in model.heard()


@pytest.mark.both_stores
async def test_an_approved_plan_is_carried_out_in_agent_mode(desk, model, workspace):
    model.script(PLAN, WRITE, say("Done."))
    task = await desk.run(mode="plan")
    assert (task.waiting["kind"], task.waiting["plan"]) == ("plan", "1. Write a.txt")
    assert "propose_plan" in offered(model)

    task = await desk.approve(task)

    assert (task.state, task.mode, task.warnings) == ("completed", "agent", [])
    assert outcomes(task) == ["done", "done"] and "approved the plan" in model.results()[0]
    assert (workspace / "a.txt").read_text() == "a"
    assert "propose_plan" not in offered(model)


async def test_a_denied_plan_stays_in_plan_mode(desk, model, workspace):
    model.script(PLAN, WRITE, say("What should change?"))
    task = await desk.deny(await desk.run(mode="plan"), "Call it b.txt")

    assert (task.mode, outcomes(task)) == ("plan", ["denied", "denied"])
    assert "Call it b.txt" in model.results()[0]
    assert not list(workspace.iterdir())


async def test_an_unanswered_plan_ends_the_turn_with_nothing_done(desk, model, workspace, monkeypatch):
    model.script(PLAN, WRITE)
    task = await desk.run(mode="plan")
    later(monkeypatch, 601)

    with pytest.raises(WrongCall, match="no answer in time"):
        await desk.approve(task)

    task = await desk.show(task)
    assert (task.state, task.mode, len(model.requests)) == ("cancelled", "plan", 1)
    assert not list(workspace.iterdir())


async def test_a_turn_that_ends_without_a_plan_says_so(desk, model):
    model.script(say("I would tidy the folder."))
    assert "without a plan" in (await desk.run(mode="plan")).warnings[0]


async def test_the_mode_changes_between_turns_and_not_during_one(desk, model):
    model.script(call("ask_user", questions=QUESTIONS), say("Answered."), WRITE, say("Done."))
    task = await desk.run(mode="ask")
    with pytest.raises(WrongCall, match="cannot change during a turn"):
        await desk.run("Write it", task=task.id, mode="agent")
    await desk.answer(task)

    task = await desk.run("Write it", task=task.id, mode="agent")

    assert outcomes(task) == ["done", "done"]


async def test_a_task_keeps_its_model_when_the_default_changes(desk, model, monkeypatch):
    model.script(say("One."), say("Two."))
    task = await desk.run()
    monkeypatch.delenv("DESKHAND_MODEL")

    await desk.run("More", task=task.id)

    assert [request["model"] for request in model.requests] == ["scripted", "scripted"]


async def test_the_wrong_kind_of_answer_names_the_right_one(desk, model):
    model.script(call("ask_user", questions=QUESTIONS))
    with pytest.raises(WrongCall, match="use `answer`"):
        await desk.approve(await desk.run())


@pytest.mark.parametrize("mode", ["agent", "plan"])
async def test_a_change_queued_behind_a_question_or_a_plan_does_not_run(desk, model, workspace, mode):
    (workspace / "a.txt").write_text("mine")
    asking = PLAN if mode == "plan" else call("ask_user", questions=[{"question": "Delete it?"}])
    model.script(together(asking, call("run_command", command="rm a.txt")), say("Left alone."))
    task = await desk.run(mode=mode)

    await (desk.approve(task) if mode == "plan" else desk.answer(task, "No!"))

    assert (workspace / "a.txt").exists()
    assert "before the user answered" in model.results()[1]


async def test_a_model_named_for_a_task_is_not_replaced_by_the_environment(desk, model):
    configure(f'[models."openai-compatible:private"]\nbase_url = "{model.url}"')
    model.script(say("One."), say("Two."))
    task = await desk.run(model="openai-compatible:private")

    await desk.run("More", task=task.id)

    assert [request["model"] for request in model.requests] == ["private", "private"]
