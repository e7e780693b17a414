import pytest

from deskhand.core.procedures import Parameter
from tests.browser.test_logins import deskhand
from tests.recorded import install, notes, states, step
from tests.scripted import call, error, say
from tests.shop import PASSWORD, USER, act, page

ROW = """<tr><td>{0}<td><form method=post action=/marked><input type=hidden name=who value={0}>
<button>{1}</button></form>"""


def on(action, role, name, row=(), **more):
    return step("browser_act", action=action, control={"role": role, "name": name, "row": list(row)}, **more)


def people(shop, *names, button="Mark"):
    shop.serve("/people", page("People", f"<table>{''.join(ROW.format(n, button) for n in names)}</table>"))


def marked(shop):
    return [each["who"] for each in shop.posted("/marked")]


@pytest.fixture
def marking(shop, monkeypatch):
    monkeypatch.setattr("deskhand.host.browser.finding.WAIT_SECONDS", 0)  # Its pages are whole once loaded.
    shop.serve("/marked", lambda: page("Oops" if marked(shop)[-1] == "Di" else "It is marked", ""))
    opening = step("browser_open", url=f"{shop.url}/people")
    return lambda *first, button="Mark", **options: install(
        "mark",
        *first,
        opening,
        on("click", "button", button, ["{who}"], expect="It is marked"),
        sites=[shop.site],
        parameters=(Parameter("who"),),
        **options,
    )


async def test_a_row_that_is_there_twice_is_skipped_and_a_click_with_no_result_is_never_repeated(
    desk, model, shop, marking, workspace, monkeypatch
):
    deskhand("credential", "add", "shop", f"{shop.url}/login", "--user", USER, typed=PASSWORD)
    marking(
        step("browser_open", url=f"{shop.url}/login", once=True),
        on("fill", "textbox", "User", credential="shop", once=True),
        on("fill", "textbox", "Password", credential="shop", once=True),
        on("click", "button", "Sign in", expect="Welcome", once=True),
        on_surprise="skip",
    )
    people(shop, "Anna", "Bo", "Ann", "Bo", "Di")
    monkeypatch.setattr("deskhand.host.browser.finding.WAIT_SECONDS", 0)
    (workspace / "people.csv").write_text("Who\nAnna\nAnn\nBo\n")

    task = await desk.run("/mark @people.csv", access="full")
    assert (states(task), len(shop.posted("/session"))) == (["done", "done", "failed"], 1)
    assert "was found 2 times" in notes(task)[2]

    shop.serve("/login", page("You are signed in", ""))
    monkeypatch.setattr("deskhand.host.browser.working.EXPECT_SECONDS", 0.5)
    assert states(await desk.run("/mark who=Di", access="full")) == ["unsettled"]
    elsewhere = await desk.run("/mark who=Di", workspace.parent, access="full")
    assert (elsewhere.state, elsewhere.steps) == ("failed", [])
    assert marked(shop) == ["Anna", "Ann", "Di"]
    assert not model.requests


def test_a_lost_control_is_repaired_by_the_agent_and_the_skill_changes_only_by_a_yes(
    cli, model, shop, marking
):
    skill = marking(on_lost_control="repair")
    people(shop, "Ann", "Bo", button="Flag")
    model.script(
        call("browser_open", url="http://elsewhere.example/"),
        call("delegate", brief="Mark Ann"),
        call("browser_read"),
        act("click", 'button "Flag"', expect="It is marked"),
        say("The button is named Flag now."),
    )

    task = cli.json("skill", "run", "mark", "who=Ann", "--access", "full")

    assert (states(task), marked(shop)) == (["done"], ["Ann"])
    assert "the skill mark keeps to" in model.results()[0]
    assert "A repair works only on the screen" in model.results()[1]
    assert "Flag" not in skill.read_text()
    shown = cli("skill", "repair", task["id"], "--accept").stdout
    assert [line[0] for line in shown.splitlines() if "name: Mark" in line or "name: Flag" in line] == [
        "-",
        "+",
    ]
    assert "columns: [column 1]" in skill.read_text()
    assert states(cli.json("skill", "run", "mark", "who=Bo", "--access", "full")) == ["done"]
    assert (marked(shop), len(model.requests)) == (["Ann", "Bo"], 5)


async def test_a_repair_that_breaks_off_is_reported_and_one_on_another_row_does_not_count(
    desk, model, shop, marking, workspace
):
    marking(on_lost_control="repair", on_surprise="skip")
    people(shop, "Anna", "Ann", button="Flag")
    (workspace / "people.csv").write_text("Who\nAnn\nAnna\n")
    wrong_row = act("click", 'button "Flag"', expect="It is marked")
    model.script(error(400, "No."), call("browser_read"), wrong_row, say("Done."))

    task = await desk.run("/mark @people.csv", access="full")
    assert (task.state, states(task)) == ("failed", ["failed", "pending"])

    task = await desk.resume(task)
    assert (states(task), marked(shop), task.replay["repair"]) == (["unsettled", "pending"], ["Anna"], None)
    assert "something that the item's values do not name" in task.reason


async def test_a_weighty_control_waits_for_its_confirmation_as_the_dry_run_said(desk, cli, shop, marking):
    marking(button="Pay")
    people(shop, "Ann", "Bo", button="Pay")

    [item] = cli.json("skill", "run", "mark", "who=Bo", "--dry-run")["items"]
    assert ([each["verdict"] for each in item["steps"]], shop.seen) == (["ask", "confirm"], [])

    task = await desk.run("/mark who=Bo", access="full")
    assert (task.waiting["high_risk"], marked(shop)) == (True, [])
    assert (states(await desk.approve(task)), marked(shop)) == (["done"], ["Bo"])
