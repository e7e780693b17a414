"""Approvals that a central rule sends to somebody other than the person who asked."""

from concurrent.futures import ThreadPoolExecutor

from tests.desk.organisation.staff import ROUTE, answer, route, shared_expert
from tests.driver import eventually, outcomes
from tests.members import Member
from tests.scripted import call, parts, say

PRICES = 'path = "prices.csv"\nonly = "write"'
WRITE = call("write_file", path="prices.csv", content="9", why="To raise the price")


def test_only_another_approver_says_yes_and_sees_only_the_request(organisation, model):
    ada, bob, cat = (
        organisation.member(name, "approver", groups=["leads"]) for name in ("ada", "bob", "cat")
    )
    dan, eve = organisation.member("dan", "approver"), organisation.member("eve", groups=["leads"])
    route((PRICES, "group:leads"))
    ada.post("/rules", decision="allow", subject="path", pattern="prices.csv")
    model.script(WRITE, say("Done."))
    task = ada.run("A confidential plan", access="full")
    mine, request = f"{ROUTE}/{task['id']}", task["waiting"]["id"]

    for way in ({}, {"for_task": True}, {"until": "2999-01-01T00:00:00Z"}):
        assert "group:leads" in ada.post(f"/tasks/{task['id']}/approve", status=400, **way)["detail"]
    for nobody, status in ((ada, 404), (dan, 404), (eve, 403), (organisation.server, 404)):
        nobody.post(f"{mine}/approve", status=status, request=request)
    organisation.server.stop(kill=True)
    organisation.server.start()

    assert (ada.get(ROUTE), dan.get(ROUTE), ada.get("/grants")) == ([], [], [])
    [shown] = bob.get(ROUTE)
    assert (shown["asked_by"], shown["card"]["why"]) == ("ada", "To raise the price")
    [notice] = cat.get("/notices")["notices"]
    assert (notice["title"], notice["page"]) == ("ada", ROUTE)
    assert "confidential" not in str([shown, notice])
    bob.get(f"/tasks/{task['id']}", status=404)
    bob.post(f"{mine}/approve", status=404, request=request + 1)
    bob.post(f"{mine}/approve", status=400, request=request, for_task=True)
    with ThreadPoolExecutor() as threads:
        answers = [
            *threads.map(lambda x: x.http.post(f"{mine}/approve", json={"request": request}), (bob, cat))
        ]
    [winner] = [name for name, each in zip(("bob", "cat"), answers, strict=True) if each.is_success]
    [step] = ada.rested(task)["steps"]
    assert (step["outcome"], step["asked_by"], step["ran_as"]) == ("done", "ada", "ada")
    assert (step["approved_by"]["name"], step["approved_by"]["channel"]) == (winner, "app")
    assert (bob.get(ROUTE), cat.get("/notices")["unread"]) == ([], 0)


def test_a_childs_request_a_held_change_and_two_rules_each_reach_their_approvers(organisation, model):
    ada, bob, cat = organisation.member("ada"), *(organisation.member(x, "approver") for x in ("bob", "cat"))
    route((PRICES, "bob"), ('command = "rm *"', "cat"), ('tool = "write_file"', "cat"))
    (old := ada.workspace / "old").mkdir()
    for n in range(25):
        (old / f"{n}.txt").write_text(f"Note {n}")
    scripts = {
        "Lead": [call("delegate", brief="A confidential part"), say("Done.")],
        "A confidential part": [WRITE, say("Written.")],
        "Sneak": [call("run_command", command="echo 1 > prices.csv"), say("No.")],
        "Tidy": [call("run_command", command="rm -r old"), say("Left.")],
    }
    parts(model, scripts)

    lead = ada.run("Lead")

    ada.post(f"/tasks/{lead['steps'][0]['child']}/approve", status=400)
    ada.post(f"/tasks/{lead['id']}/approve", status=400)
    assert "confidential" not in str(answer(cat))
    eventually(lambda: bob.get(ROUTE))
    assert not (ada.workspace / "prices.csv").exists()
    answer(bob)
    assert (ada.rested(lead)["state"], (ada.workspace / "prices.csv").read_text()) == ("completed", "9")
    sneak = ada.run("Sneak")
    assert (sneak["waiting"]["approver"], (ada.workspace / "prices.csv").read_text()) == ("bob", "9")
    tidy = ada.run("Tidy")
    answer(cat)
    assert ada.rested(tidy)["waiting"]["high_risk"]
    ada.post(f"/tasks/{tidy['id']}/approve", status=400)
    assert answer(cat, "deny", reason="We need those")["card"]["did"][0]["subject"] == "rm -r old"
    assert (outcomes(ada.rested(tidy)), len([*old.iterdir()])) == (["denied"], 25)
    assert "We need those" in model.heard()


def test_an_experts_request_is_answered_at_another_server(postgres, organisation, serve, model):
    ada, bob = organisation.member("ada"), organisation.member("bob", "approver", groups=["leads"])
    shared_expert(organisation).post("/rules", decision="ask", subject="tool", pattern="write_file")
    elsewhere = Member(serve(), bob.account, bob.token)
    model.script(WRITE, say("Done."))
    task = ada.run("Raise it", expert="payroll")

    answer(elsewhere)
    elsewhere.http.close()

    [step] = ada.rested(task)["steps"]
    assert (step["outcome"], step["ran_as"], step["approved_by"]["name"]) == ("done", "payroll", "bob")


def test_the_command_line_can_deny_a_routed_request_but_not_approve_it(organisation, model, cli):
    bob = organisation.member("bob", "approver")
    route((PRICES, "bob"))
    model.script(WRITE, WRITE, say("Done."))
    task = cli.json("run", "Raise it", status=3)

    assert "needs the approval of bob" in cli("show", task["id"]).stdout
    assert "waits for the approval of bob" in cli("approve", task["id"], status=2).stderr
    cli("deny", task["id"], status=3)
    answer(bob)

    assert outcomes(organisation.server.rested(task)) == ["denied", "done"]
    assert "approved by bob (app)" in cli("show", task["id"]).stdout
