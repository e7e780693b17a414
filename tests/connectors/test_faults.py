"""Odd names, odd schemas, and servers that fail."""

import asyncio
import json
import re

import pytest

from deskhand.host.connectors import servers
from tests.connectors.making import StandIn, offered, tool
from tests.driver import eventually, outcomes
from tests.scripted import call, error, say, together

NAMES = ["a.b", "a_b", "查询", "搜索", "3d", "x" * 80, "x" * 79 + "y"]


async def test_odd_names_become_stable_distinct_ascii_and_are_mapped_back(desk, model, crm):
    await crm.offer(*NAMES).add("reads")

    def call_them_all(request):
        return together(*(call(name) for name in offered(request) if name.startswith("mcp__")))

    model.script(call("load_connector", name="crm"), call_them_all, say("Done."))
    await desk.run()

    called = {each.name: each.called for each in (await crm.seen()).tools}
    assert all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name) for name in called.values())
    assert [json.loads(result)["tool"] for result in model.results()[1:]] == NAMES
    await crm.offer("a.b").add()
    assert [each.called for each in (await crm.seen()).tools] == [called["a.b"]]


@pytest.mark.parametrize(
    ("start", "said"),
    [("fails", "exit code 1. Its last words: The database is locked"), ("hangs", "did not answer")],
)
async def test_a_server_that_does_not_start_is_named_and_tried_again(
    desk, model, crm, tmp_path, monkeypatch, start, said
):
    await crm.offer("find").add("reads")
    other = await StandIn(tmp_path, "other").offer("find").add("reads")
    other.offer("find", start=start)
    monkeypatch.setattr(servers, "RETRY_SECONDS", 0)

    def with_little_patience(_):
        monkeypatch.setattr(servers, "START_SECONDS", 0.3 if start == "hangs" else 30)
        return call("load_connector", name="other")

    def with_patience(_):
        monkeypatch.setattr(servers, "START_SECONDS", 30)
        return call("mcp__crm__find")

    model.script(with_little_patience, with_patience, say("Partly."), call("mcp__other__find"), say("Done."))
    task = await desk.run()
    assert outcomes(task) == ["failed", "done"]
    assert said in model.results()[0] and said in task.warnings[0]
    assert (await other.seen()).health == "down"

    other.offer("find")
    task = await desk.run()
    assert "The connector other did not work when it was last tried" in task.warnings[0]
    assert (outcomes(task), (await other.seen()).health) == (["done"], "ok")


async def test_a_server_that_dies_in_a_call_is_not_called_twice_and_starts_again(desk, model, crm, outside):
    await crm.offer("die", "update", log=str(outside / "log")).add("changes", writes=(str(outside),))
    model.script(call("mcp__crm__die"), call("mcp__crm__update"), say("Done."))

    task = await desk.run(access="full")

    assert outcomes(task) == ["failed", "done"]
    assert "exit code 7" in task.warnings[0]
    assert "It may have done all, some or none" in model.results()[0]
    assert (outside / "log").read_text().split() == ["die", "update"]


@pytest.mark.parametrize("start", ["works", "hangs"])
async def test_a_stop_ends_a_call_or_a_start_that_hangs(desk, model, crm, outside, monkeypatch, start):
    await crm.offer("sleep").add("reads", writes=(str(outside),))
    crm.offer("sleep", log=str(outside / "log"), start=start)
    monkeypatch.setattr(servers, "START_SECONDS", 600)
    model.script(call("ask_user", questions=[{"question": "Now?"}]), call("mcp__crm__sleep"))
    task = await desk.run()
    running = asyncio.create_task(desk.answer(task, "Yes"))
    await asyncio.to_thread(eventually, (outside / "log").exists)

    await desk.stop(task)

    task = await running
    assert (task.state, outcomes(task)) == ("cancelled", ["done", "failed"])


async def test_schemas_are_normalised_and_one_beyond_the_limits_is_named(desk, model, crm):
    node = {
        "type": "object",
        "properties": {"next": {"$ref": "#/$defs/Node"}, "n": {"type": ["integer", "null"]}},
    }
    properties = {
        "node": {"$ref": "#/$defs/Node"},
        "tags": {"type": "array"},
        "id": {"type": "string", "anyOf": [{"minLength": 3}, {"const": "me"}], "description": "Whose"},
    }
    doubling = {f"d{n}": {"properties": {k: {"$ref": f"#/$defs/d{n + 1}"} for k in "ab"}} for n in range(30)}
    await crm.offer(
        tool(
            "odd",
            {"type": "object", "$defs": {"Node": node}, "properties": properties, "required": ["id", "gone"]},
        ),
        tool("vast", {"type": "object", "$defs": doubling, "properties": {"a": {"$ref": "#/$defs/d0"}}}),
        {"name": "bare", "inputSchema": {"properties": {"a": True}, "required": True}, "outputSchema": {}},
        {"name": "broken", "inputSchema": "none"},
    ).add()
    model.script(call("load_connector", name="crm"), say("Done."))

    task = await desk.run()

    tools = offered(model.requests[-1])
    schema = tools["mcp__crm__odd"]["parameters"]
    node, tags, whose = map(schema["properties"].get, properties)
    assert "$" not in json.dumps(schema) and schema["required"] == ["id"]
    assert (node["properties"]["n"], node["properties"]["next"]["type"]) == ({"type": "integer"}, "object")
    assert tags["items"]
    either = [{"type": "string", "minLength": 3}, {"type": "string", "enum": ["me"]}]
    assert whose == {"anyOf": either, "description": "Whose"}
    assert tools["mcp__crm__bare"]["parameters"]["type"] == "object"
    assert "mcp__crm__vast" not in tools
    assert "vast (its schema has over" in task.warnings[0] and "broken (" in task.warnings[0]


@pytest.mark.parametrize(
    "refusal", ["Invalid schema for function '{name}'", "tools.{n}.input_schema: bad", "Bad schema"]
)
async def test_a_tool_that_the_provider_still_refuses_is_left_out_and_named(desk, model, crm, refusal):
    await crm.offer("good", "bad", "bad_too").add()
    replies = [call("load_connector", name="crm"), call("load_connector", name="crm"), say("Done.")]

    def provider(request):
        if (name := "mcp__crm__bad") in (names := list(offered(request))):
            return error(400, refusal.format(name=name, n=names.index(name)))
        return replies.pop(0) if "read_file" in names else say("OK")

    model.otherwise = provider
    task = await desk.run()

    assert task.state == "completed"
    assert [name for name in offered(model.requests[-1]) if "mcp__" in name] == [
        "mcp__crm__good",
        "mcp__crm__bad_too",
    ]
    assert task.warnings == [
        "The tool mcp__crm__bad is left out of this task, since the model's provider refuses its definition."
    ]
    assert task.warnings[0] in model.heard()
