"""Calls every route with generated input, and prints what happened. Only for test_description's sandbox."""

import json
import os
import random
import socket
import sys
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode

import hypothesis
import requests
import schemathesis

from tests.scripted import ScriptedModel, call, say
from tests.serving import TOKEN, Server

EXAMPLES = {schemathesis.GenerationMode.POSITIVE: 7, schemathesis.GenerationMode.NEGATIVE: 2}
AWKWARD = {
    str: ["\0", "a\ud800", "\udcff", "a" * 5000, "..", "~nobody-at-all", "", "%", '"', "http://[", "a:b"],
    int: [2**63, -(2**63) - 1, 10**400, -1, 0],
    float: [1e308, -1e308],
}


def lived_in(workspace):
    """A server that runs nothing more, and values that mean something to it."""
    model = ScriptedModel()
    model.otherwise = say("Done.")
    os.environ.update(DESKHAND_MODEL="openai-compatible:scripted", DESKHAND_BASE_URL=model.url)
    os.environ.update(DESKHAND_API_KEY="sk-scripted-secret", DESKHAND_CONTEXT_WINDOW="128000")
    server = Server(workspace)
    model.script(call("write_file", path="a.csv", content="a,b\n1,2\n"), call("deliver", paths=["a.csv"]))
    tasks = [server.run()]
    model.script(call("write_file", path="../b.txt", content="b"))
    tasks.append(server.run())
    assert [task["state"] for task in tasks] == ["completed", "waiting_user"]
    server.stop()
    real = {"id": [task["id"] for task in tasks], "path": ["a.csv", str(workspace)], "n": [1], "step": [1]}
    real |= {"workspace": [str(workspace)], "model": [os.environ["DESKHAND_MODEL"]]}
    real |= {"expert": ["assistant"]}
    return Server(workspace, "--no-worker"), real | {"task": real["id"]}


def varied(value, real, chance, name=None):
    """Generated values seldom name what exists, and are never text that cannot be encoded."""
    if isinstance(value, dict):
        return {key: varied(each, real, chance, key) for key, each in value.items()}
    if isinstance(value, list):
        return [varied(each, real, chance, name) for each in value]
    if name in real and chance.random() < 0.75:
        return chance.choice(real[name])
    return chance.choice(AWKWARD[type(value)]) if type(value) in AWKWARD and chance.random() < 0.3 else value


def cases(operation, seed):
    found = []
    for mode, count in EXAMPLES.items():

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=count,
            database=None,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(generation_mode=mode))
        def collect(case):
            found.append(case)

        try:
            collect()
        except (hypothesis.errors.Unsatisfiable, schemathesis.core.control.SkipTest):
            assert found, operation.label  # Some routes take nothing that could be wrong.
    return found


def send(server, case, real, chance):
    for name in case.path_parameters or ():
        if name in real and chance.random() < 0.85:
            case.path_parameters[name] = chance.choice(real[name])
    request = case.as_transport_kwargs(base_url=server.url, headers={"Authorization": f"Bearer {TOKEN}"})
    query = varied(dict(request.get("params") or {}), real, chance)
    request["params"] = urlencode(query, doseq=True, errors="surrogatepass")
    if "json" in request:
        request["json"] = varied(request["json"], real, chance)
    sent = ascii([request["url"], query, request.get("json")])[:600]
    try:
        with requests.request(**request, stream=True, timeout=60) as answer:
            if "event-stream" not in answer.headers.get("content-type", ""):
                _ = answer.content
            return answer.status_code, sent
    except requests.exceptions.InvalidJSONError:
        return 0, sent


def main(seed):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    assert not os.access(__file__, os.W_OK), "This runs only in its sandbox."
    server, real = lived_in(Path.cwd())
    schema = schemathesis.openapi.from_dict(server.get("/openapi.json"))
    operations = sorted((each.ok() for each in schema.get_all_operations()), key=_destructiveness)
    statuses, faults = defaultdict(list), {}
    for operation in operations:
        chance = random.Random(f"{seed} {operation.label}")
        for case in cases(operation, seed):
            status, sent = send(server, case, real, chance)
            statuses[operation.label].append(status)
            if status >= 500:
                faults[operation.label] = sent
    print(json.dumps({"statuses": statuses, "faults": faults}), flush=True)
    server.stop()


def _destructiveness(operation):
    return {"get": 0, "delete": 2}.get(operation.method.lower(), 1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
