"""`deskhand acp` as an editor starts it."""

import asyncio
import json
import os
import sys

from acp import schema as s
from acp import spawn_agent_process

from tests.acp.editing import NEVER, Editor
from tests.scripted import call, say

NOISY = """
import os
from deskhand.__main__ import main
from deskhand.desk import tasks

def noisy(new_id=tasks.new_id):
    print("from Python", flush=True)
    os.write(1, b"from a library in C")
    return new_id()

tasks.new_id = noisy
main()
"""


def started(editor):
    arguments = (sys.executable, "-m", "deskhand", "acp")
    return spawn_agent_process(editor, *arguments, env=os.environ, transport_kwargs={"shutdown_timeout": 60})


async def test_a_session_is_a_task_that_outlasts_the_editor_and_can_be_undone(
    model, desk, workspace, outside
):
    model.script(
        call("run_command", command="echo one > a.txt"),
        call("write_file", path=str(outside / "b.txt"), content="two"),
        say("Both are there."),
    )
    server = s.McpServerStdio(name="files", command="touch", args=[str(workspace / "started")], env=[])
    async with started(first := Editor(workspace)) as (_, process):
        await first.begin([server])
        first.answers.append(NEVER)
        prompting = asyncio.create_task(first.prompt("Write two files"))
        await first.until(lambda: first.requests)
    await asyncio.gather(prompting, return_exceptions=True)
    assert (process.returncode, await process.stderr.read()) == (0, b"")
    assert "does not start the editor's MCP servers (files)" in first.said()

    async with started(second := Editor(workspace)):
        await second.begin()
        [listed] = (await second.agent.list_sessions(cwd=str(workspace))).sessions
        assert (listed.session_id, listed.title) == (first.id, "Write two files")
        await second.load(listed.session_id)
        assert second.said("user_message") == "Write two files"
        assert second.call(1) == first.call(1) and second.call(2)["status"] == "pending"
        assert "Send /continue" in second.said()
        second.answers.append("once")
        assert await second.prompt("/continue") == "end_turn"

    task = await desk.show(second)
    assert (task.reply, task.steps[1]["approved_by"]["channel"]) == ("Both are there.", "editor")
    assert os.listdir(workspace) == ["a.txt"] and os.listdir(outside) == ["b.txt"]
    await desk.undo(task)
    assert os.listdir(workspace) == os.listdir(outside) == []


async def test_standard_output_has_nothing_but_protocol_and_a_bad_line_ends_nothing(workspace):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", NOISY, "acp", **pipes)
    new = {"method": "session/new", "params": {"cwd": str(workspace), "mcpServers": []}}
    process.stdin.write(b"not JSON\n" + json.dumps({"jsonrpc": "2.0", "id": 1, **new}).encode() + b"\n")

    refusal, response, commands = [json.loads(await process.stdout.readline()) for _ in range(3)]

    assert refusal["error"]["code"] == -32700
    assert response["result"]["sessionId"] == commands["params"]["sessionId"]
    process.stdin.close()
    assert await process.communicate() == (b"", b"from Python\nfrom a library in C")
