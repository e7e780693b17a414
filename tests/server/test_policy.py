"""The policy in an organisation: who is bounded, who may see it, and what it keeps from being taken away."""

from deskhand.desk.channels.setup import save_webhook
from tests.desk.organisation.staff import shared_expert
from tests.driver import configure, govern, outcomes
from tests.members import at_desk
from tests.scripted import call, say

POLICY = """
[[sections]]
name = "guests"
for = ["group:guests"]
downloads = false
budgets = [{per = "day", tokens = 1_000_000}]
rules = [{name = "hr", decision = "deny", path = "~/**/hr"}]

[[sections]]
name = "cloud"
for = ["account:cy"]
only.computers = ["cloud"]
"""


def test_a_section_bounds_its_people_and_explain_says_what_the_gate_does(organisation, model):
    ada, cy = organisation.member("ada", groups=["guests"]), organisation.member("cy")
    auditor = organisation.member("bo", "auditor")
    govern(POLICY)
    writes = (call("write_file", path=path, content="x") for path in ("hr/a.txt", "b.txt"))
    model.script(*writes, say("Done."))

    task = ada.run()

    assert outcomes(task) == ["denied", "done"]
    explained = auditor.post("/policy/explain", account="ada", action="write", object="hr/a.txt")
    assert (explained["verdict"], explained["rule"], explained["sections"]) == ("deny", "hr", ["guests"])
    assert explained["reason"] in model.results()[0]
    assert auditor.post("/policy/explain", action="write", object="hr/a.txt")["verdict"] == "allow"
    assert "no account" in auditor.post("/policy/explain", account="x", action="work", status=404)["detail"]

    for route in ("file/content", "record/html", "record/export", "transcript"):
        assert (
            "guests.downloads@" in ada.get(f"/tasks/{task['id']}/{route}", path="b.txt", status=409)["detail"]
        )
    ada.get(f"/tasks/{task['id']}/file/preview", path="b.txt")
    own = ada.get("/policy/mine")
    assert not own["downloads"] and len(own["budgets"]) == 1 and cy.get("/policy/mine")["rules"] == []

    assert "does not allow local" in cy.post("/tasks", prompt="Go", status=409)["detail"]
    assert auditor.get(f"/policy/versions/{auditor.get('/policy')['digest']}") == {"text": POLICY}
    ada.get("/policy", status=403)
    ada.post("/policy/explain", action="work", status=403)


def test_explain_refuses_what_the_gate_does_before_it_asks_the_policy(organisation, model, closed_port):
    configure(f'members.hosts = ["127.0.0.1:{closed_port}"]')
    ada = organisation.member("ada", "approver", groups=["guests", "leads"])
    payroll = shared_expert(organisation)
    ada.post("/experts", name="Reader", tools=["read_file"])

    async def add_webhook(desk):
        own = desk.of(await desk.directory.get(payroll.id))
        await save_webhook(own, "hr", f"http://127.0.0.1:{closed_port}/")

    at_desk(add_webhook)
    govern(f'never.connectors = ["telegram"]\n{POLICY}')
    write = call("write_file", path="a.txt", content="x")
    model.script(write, call("send_message", to="webhook:hr", text="Here", files=["a.txt"]), say("No."))

    assert outcomes(ada.run(expert="payroll")) == ["done", "denied"]
    assert "guests.downloads@" in model.results()[1]

    cy = organisation.member("cy")
    assert "cloud.only.computers@" in cy.post("/tasks", prompt="Go", expert="payroll", status=409)["detail"]

    for said, question in {
        "guests.downloads@": {"action": "download", "expert": "payroll"},
        "may not use run_command": {"action": "run", "object": "ls", "expert": "Reader"},
        "outside the sandbox. Use": {"action": "run_unsandboxed", "object": "ls"},
        "on the server or its network": {"action": "fetch", "object": f"http://localhost:{closed_port}/"},
        "never.connectors@": {"action": "send", "object": "telegram:ann"},
    }.items():
        found = organisation.server.post("/policy/explain", account="ada", **question)
        assert found["verdict"] == "deny" and said in found["reason"], question
