"""Who gets in, tried on every route that the API describes."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection

from tests.driver import home
from tests.scripted import call, say
from tests.serving import TOKEN

OWNER = {"authorization": f"Bearer {TOKEN}"}
UPGRADE = {
    "connection": "Upgrade",
    "upgrade": "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
}
PAGES = [
    ("GET", path)
    for path in ("/", "/tasks/abc", "/icon.svg", "/worker.js", "/frame-online.html", "/assets/none.js")
]


def ask(server, method, path, headers, body=None):
    """The path goes out as it is written, which most clients would tidy."""
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request(method, path, body, headers)
        answer = connection.getresponse()
        answer.body = answer.read()
        return answer


def operations(server):
    described = server.get("/openapi.json")["paths"]
    return [
        (method.upper(), re.sub("{.*?}", "abc", path), operation)
        for path, methods in described.items()
        for method, operation in methods.items()
    ]


def routes(server):
    found = [(method, path) for method, path, _ in operations(server)]
    assert ("POST", "/api/tasks") in found
    return [*found, ("GET", "/api/openapi.json"), ("GET", "/api/none"), ("OPTIONS", "/api/tasks")]


def test_a_foreign_host_or_origin_is_refused_everywhere_even_with_the_token(server):
    own = f"127.0.0.1:{server.port}"
    hosts = [f"evil.test:{server.port}", "localhost.evil.test", f"{own}@evil.test", ""]
    origins = [
        "http://evil.test",
        "null",
        "",
        "http://127.0.0.1:1",
        f"https://{own}",
        f"http://{own}.evil.test",
    ]
    foreign = [{"host": each} for each in hosts] + [{"origin": each} for each in origins]

    let_in = [
        (method, path, headers)
        for method, path in routes(server) + PAGES
        for headers in [*foreign, foreign[0] | UPGRADE, {"origin": origins[0]} | UPGRADE]
        if ask(server, method, path, OWNER | headers).status != 403
    ]

    assert let_in == []
    for name in (own, f"localhost:{server.port}"):
        headers = {"host": name, "origin": f"http://{name}"}
        assert ask(server, "GET", "/api/openapi.json", OWNER | headers).status == 200


def test_without_the_token_only_health_answers(server):
    code = server.post("/sign-in/codes")["code"]
    wrong = [
        "",
        "Bearer",
        "Bearer ",
        f"Bearer {TOKEN}x",
        f"Bearer {TOKEN[:-1]}",
        f"Basic {TOKEN}",
        "Bearer é",
    ]
    attempts = [{}, UPGRADE, {"origin": server.url}, {"cookie": f"token={TOKEN}"}]
    attempts += [{"authorization": each} for each in wrong]

    def open_to(headers):
        return {path for method, path in every if ask(server, method, path, headers).status != 401}

    every = routes(server)
    for headers in attempts:
        assert open_to(headers) == {"/api/health"}, headers
    assert open_to({"authorization": f"Bearer {code}"}) == {"/api/health", "/api/sign-in"}
    assert open_to({"authorization": f"Bearer {code}"}) == {"/api/health"}


def test_an_odd_path_gives_neither_entry_nor_a_fault(server, model):
    model.script(say("A private reply."))
    task = server.run()["id"]
    starts = [
        "//api",
        "/./api",
        "/x/../api",
        "/%61pi",
        "/API",
        "/api/health/..",
        "/api/health/%2e%2e",
        "/api;",
    ]
    starts += ["/%2fapi", "/api%00", "/\\api", "/assets/../api", f"{server.url}/api", "api", "/api/health%0a"]
    paths = [f"{start}/tasks/{task}" for start in starts] + [f"/api%2ftasks%2f{task}", "*", "/api", "/api/"]
    paths += ["/../guard.py", "/%2e%2e/guard.py", "/assets/..%2f..%2fguard.py", "/..%5cguard.py", "/.sources"]
    paths += [
        "/a%00.js",
        "/%00",
        "/%ff.js",
        "/%ed%a0%80.js",
        f"/{'a' * 5000}.js",
        "/icon.svg/a.js",
        "/assets/",
    ]

    for path in paths:
        answer = ask(server, "GET", path, {})
        assert answer.status < 500 and ask(server, "GET", path, OWNER).status < 500, path
        assert answer.status >= 400 or answer.body == ask(server, "GET", "/", {}).body, path
        assert "immutable" not in answer.headers.get("cache-control", ""), path


def test_json_that_is_deep_or_broken_is_refused_by_every_route_that_takes_any(server, model):
    model.script(say("Done."))
    task = server.run()["id"]
    deep = ["[" * n + "]" * n for n in (300, 100_000)] + ['{"a":' * n + "1" + "}" * n for n in (900, 100_000)]
    headers = OWNER | {"content-type": "application/json"}

    for method, path, operation in operations(server):
        if "application/json" in operation.get("requestBody", {}).get("content", ()):
            for body in [*deep, "{", "9" * 5000, b"\xff\xfe{"]:
                answer = ask(server, method, path.replace("/tasks/abc", f"/tasks/{task}"), headers, body)
                assert 400 <= answer.status < 500, (path, body[:20])
                assert isinstance(json.loads(answer.body)["detail"], str)


def test_a_command_with_full_access_gets_neither_the_token_nor_the_servers_address(server, model):
    (home() / "token").write_text("a-stored-token")
    names = ("127.0.0.1", "localhost", "127.1", "[::ffff:127.0.0.1]")
    fetch = "".join(f"curl -sg http://{name}:{server.port}/api/health; " for name in names)
    tunnel = f"curl -sp -w 'tunnel %{{http_connect}}' {server.url}/api/health"
    other = f"curl -s -o /dev/null -w ', model %{{http_code}}' {model.url}"
    command = f"cat {home()}/token; env; {fetch}{tunnel}; {other}"
    model.script(call("run_command", command=command, hosts=[f"127.0.0.1:{server.port}"]), say("Done."))

    server.run(access="full")

    [result] = model.results()
    assert result.count("Deskhand's own address") == len(names) and "tunnel 403, model 501" in result
    assert not any(text in result for text in ('"ok"', "a-stored-token", TOKEN, "hosts=["))
