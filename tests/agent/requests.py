"""Looking at what the model was sent."""

import json

from deskhand.core.tokens import estimate


def size(request):
    """In tokens, as a provider would count whose tokenizer agrees with the estimate."""
    tools = [tool["function"] for tool in request.get("tools", ())]
    calls = [one["function"] for message in request["messages"] for one in message.get("tool_calls", ())]
    texts = [message["content"] for message in request["messages"]]
    texts += [json.dumps(tools, separators=(",", ":")), *(one["name"] + one["arguments"] for one in calls)]
    return sum(map(estimate, texts))


def assert_paired(request):
    awaited = []
    for message in request["messages"]:
        if message["role"] == "tool":
            assert awaited[:1] == [message["tool_call_id"]]
            del awaited[0]
        else:
            assert not awaited
            awaited = [one["id"] for one in message.get("tool_calls", ())]
    assert not awaited


def summaries(model):
    return [request for request in model.requests if not request.get("tools")]


def lines(name, tokens):
    return "".join(f"{name} line {n}".ljust(39, ".") + "\n" for n in range(tokens // 10))
