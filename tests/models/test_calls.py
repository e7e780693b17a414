import re

import pytest

from deskhand.core.messages import Message, ToolSpec
from tests.models.servers import Completions, completion, fragment

A, B = '{"path": "a"}', '{"path": "b"}'


def made(reply):
    return [(call.tool, call.arguments) for call in reply.message.calls]


def with_results(reply):
    results = (Message("tool", "ok", call_id=call.id) for call in reply.message.calls)
    return Message("user", "Go"), reply.message, *results


@pytest.mark.parametrize(
    "fragments",
    [
        pytest.param(
            [
                fragment("read", A[:5], index=0, id="a"),
                fragment(arguments=A[5:], index=0, id=""),
                fragment("read", B[:5], index=0, id="b"),
                fragment(arguments=B[5:], index=0, id=""),
            ],
            id="all numbered 0",
        ),
        pytest.param(
            [
                fragment("read", id="a"),
                fragment(arguments=A),
                fragment("read", id="b"),
                fragment(arguments=B),
            ],
            id="not numbered",
        ),
        pytest.param(
            [
                fragment("read", index=0, id="a"),
                fragment("read", index=1, id="b"),
                fragment(arguments=A, index=0),
                fragment(arguments=B, index=1),
            ],
            id="interleaved",
        ),
        pytest.param([fragment("read", A, id="a"), *[fragment("read", B, id="b")] * 2], id="one sent twice"),
        pytest.param([fragment("read", A), fragment("read", B)], id="neither ids nor numbers"),
        pytest.param(
            [fragment("read", A, index=0, id="a"), fragment("read", B, index=1, id="a")], id="one id for both"
        ),
        pytest.param(
            [
                fragment("read", A[:5], index=0, id="a"),
                fragment("read", A[5:], index=0, id="a"),
                fragment("read", "", index=0, id=""),
                fragment("read", B, index=1, id="b"),
                fragment("read", "", index=1, id="b"),
            ],
            id="name repeated",
        ),
        pytest.param(
            [
                fragment("read", {"path": "a"}, id="a"),
                fragment("read", {"path": "b"}, id="b"),
                fragment(index=2),
            ],
            id="arguments as objects",
        ),
    ],
)
async def test_parallel_calls_are_told_apart(server, ask, fragments):
    server.script(completion(*fragments))

    assert made(await ask(Completions.spec)) == [("read", {"path": "a"}), ("read", {"path": "b"})]


@pytest.mark.parametrize("their_id", ["read_file:0", None])
async def test_every_call_gets_an_id_of_its_own(server, ask, protocol, their_id):
    calls = [*protocol.call("read", A, 0, their_id), *protocol.call("read", B, 1, their_id)]
    server.script(protocol.answer(*calls))

    ids = [call.id for _ in range(2) for call in (await ask(protocol.spec)).message.calls]

    assert len(set(ids)) == 4
    assert all(re.fullmatch("[A-Za-z0-9]{9}", one) for one in ids)


async def test_empty_arguments_mean_none(server, ask, protocol):
    server.script(protocol.answer(*protocol.call("list", "")))

    [call] = (await ask(protocol.spec)).message.calls

    assert (call.arguments, call.broken) == ({}, None)


@pytest.mark.parametrize(
    "arguments", ['{"path": a}', "[1]", '{"n": NaN}', '{"n": 1e999}', "[" * 100_000], ids=len
)
async def test_unreadable_arguments_break_the_call_and_are_replayed_as_valid_json(
    server, ask, protocol, arguments
):
    server.script(protocol.answer(*protocol.call("read", arguments)))

    reply = await ask(protocol.spec)
    await ask(protocol.spec, *with_results(reply))

    assert "not a valid JSON object" in reply.message.calls[0].broken
    assert protocol.arguments_sent(server.body) == [{}]


@pytest.mark.parametrize("arguments", ['{"content":"ab', ""])
async def test_only_the_call_that_the_output_limit_cut_is_broken(server, ask, protocol, arguments):
    calls = [*protocol.call("read", A, 0, "a"), *protocol.call("write", arguments, 1, "b")]
    server.script(protocol.answer(*calls, ending="cut"))

    reply = await ask(protocol.spec)

    whole, cut = reply.message.calls
    assert reply.cut
    assert whole.broken is None
    assert "output limit" in cut.broken


async def test_the_calls_received_decide_and_not_the_label(server, ask, protocol):
    server.script(
        protocol.answer(*protocol.call("read", A), ending="stop"),
        protocol.answer(*protocol.text("Done."), ending="calls"),
    )

    assert made(await ask(protocol.spec)) == [("read", {"path": "a"})]
    reply = await ask(protocol.spec)
    assert (reply.message.text, reply.message.calls) == ("Done.", ())


async def test_a_made_up_tool_name_does_not_spoil_later_requests(server, ask, protocol):
    server.script(protocol.answer(*protocol.call("functions.read file", A)))

    reply = await ask(protocol.spec)
    await ask(protocol.spec, *with_results(reply))

    assert reply.message.calls[0].tool == "functions.read file"
    assert "'functions_read_file'" in str(server.body)


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (f'{{"name": "read", "arguments": {A}}}', [("read", {"path": "a"})]),
        (f'<tool_call>\n{{"name": "read", "arguments": {A}}}\n', [("read", {"path": "a"})]),
        (f'{{"name": "Anna", "arguments": {A}}}', []),
        (f'A call looks like {{"name": "read", "arguments": {A}}}', []),
        (f'```json\n{{"name": "read", "arguments": {A}}}\n```', []),
    ],
)
async def test_a_reply_that_is_nothing_but_a_call_is_taken_as_one(ask, server, text, calls):
    server.script(Completions().answer(*Completions().text(text)))
    reply = await ask("openai-compatible:open", tools=(ToolSpec("read", "Read.", {}),))

    assert (made(reply), reply.message.text) == (calls, "" if calls else text.strip())
