"""Rules on a connector's arguments and on the fields of its results."""

import json

import pytest

from deskhand.core.errors import Refused
from deskhand.core.rules import Rule
from deskhand.host.connectors.removing import Removal
from tests.connectors.making import holders
from tests.driver import configure, govern, outcomes
from tests.scripted import call, say

NUMBER = "078-05-1120"
ADA = {"name": "Ada", "ssn": NUMBER}


def text(*each, **more):
    return {"content": [{"type": "text", "text": x} for x in each], **more}


async def test_fields_are_gone_before_anything_keeps_them_and_a_table_is_closed(desk, model, crm):
    prose = f"Ada, {NUMBER}"
    results = {
        "long": text(json.dumps([ADA | {"n": n, "note": "x " * 40} for n in range(800)])),
        "structured": text(prose, structuredContent=ADA),
        "wrapped": text(prose, structuredContent={"result": prose}),
        "failing": text(prose, isError=True),
    }
    await crm.offer("query", *results, results=results).add("reads")
    govern('rules = [{name = "ids", decision = "deny", connector = "crm", fields = ["ssn"]}]')
    configure(
        'rules = [{decision = "deny", connector = "crm/query", argument = "table", unless = ["orders"]}]'
    )
    queries = (call("mcp__crm__query", table=each) for each in ("orders", "salaries", None))
    model.script(*(call(f"mcp__crm__{name}") for name in results), *queries, say("Done."))

    task = await desk.run()

    assert outcomes(task) == ["done", "done", "done", "failed", "done", "denied", "denied"]
    long, structured, wrapped, failing, *_ = model.results()
    assert "Read on with read_file" in long and "removed by the central rule ids@" in long
    assert '{"name": "Ada"}' in structured and "is withheld" in wrapped and "is withheld" in failing
    assert NUMBER not in model.heard() and holders(NUMBER) == [] and holders("x x x")

    govern('only.computers = ["cloud"]')
    with pytest.raises(Refused, match="does not allow local"):
        await crm.add()

    govern('only.connectors = ["crm from https://*"]')
    model.script(call("mcp__crm__query", table="orders"), say("No."))
    assert outcomes(await desk.run()) == ["denied"]
    assert "Connectors:" not in model.heard() and "only.connectors@" in model.results()[0]
    with pytest.raises(Refused, match="does not allow crm"):
        await crm.add()


@pytest.mark.parametrize(
    ("given", "left"),
    [
        ({"a": [{"SSN": 1, "b": 2}], "birthday": 3}, {"a": [{"b": 2}], "birthday": 3}),
        ({"customer": {"7": {"birth_day": 1}}, "customer.birthday": 2}, {"customer": {"7": {}}}),
        ({"body": '{"ssn": 1, "b": 2}'}, {"body": '{"b": 2}'}),
        ({"note": "Her SSN is 1", "b": "lessness"}, {"note": "[withheld]", "b": "lessness"}),
        ({"columns": ["name", "ssn"], "rows": [["Ada", 1]]}, None),
        ({"rows": [["Ada", 1]]}, None),
        (["Ada", 1], None),
        ({"tags": ["a"], "pages": [[{"ssn": 1}]]}, {"tags": ["a"], "pages": [[{}]]}),
        ("1", None),
    ],
)
def test_a_field_is_removed_wherever_it_lies_or_else_the_result_is_withheld(given, left):
    removal = Removal([Rule("deny", "connector", "crm", fields=("ssn", "customer.birthday"))])

    assert json.loads(removal.cleaned(json.dumps(given)) or "null") == left
    assert removal.cleaned('{"ssn": 1}\n{"b": 2}') == '{}\n{"b": 2}'
    assert removal.cleaned('Found: {"ssn": 1}') is None
