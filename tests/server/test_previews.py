"""A task's files over HTTP."""

import os

import httpx2
import pytest

from tests.scripted import say


def test_a_file_is_served_only_so_that_no_browser_runs_it(server, model, workspace, outside):
    model.script(say("Hello."))
    route = f"/tasks/{server.run()['id']}/file"
    (workspace / "报告 1.html").write_text(page := "<script>alert(1)</script>")
    (outside / "secret.txt").write_text("secret")

    answer = server.http.get(f"{route}/content", params={"path": "报告 1.html"})

    assert (answer.text, answer.headers["content-type"]) == (page, "application/octet-stream")
    assert answer.headers["content-disposition"] == "attachment; filename*=UTF-8''%E6%8A%A5%E5%91%8A%201.html"
    assert answer.headers["content-security-policy"].startswith("sandbox;")
    for ending in ("", "/content", "/preview", "/pictures"):
        server.get(route + ending, path="absent.txt", status=404)
        for path in (str(outside / "secret.txt"), "a\0b", "a" * 300):
            server.get(route + ending, path=path, status=409)
    server.get(f"{route}/content", path=".", status=409)

    os.mkfifo(workspace / "pipe")
    assert "not a regular file" in server.get(f"{route}/preview", path="pipe", status=409)["detail"]
    (workspace / os.fsdecode(b"\xff.txt")).touch()
    assert "\udcff.txt" in [item["name"] for item in server.get(f"{route}/preview", path=".")["items"]]


def test_a_download_fails_when_the_file_changes_under_it(server, model, workspace):
    model.script(say("Hello."))
    route = f"/tasks/{server.run()['id']}/file/content"
    (large := workspace / "large.bin").touch()
    os.truncate(large, 1 << 30)

    with server.http.stream("GET", route, params={"path": large.name}) as answer:
        large.write_bytes(b"other")

        with pytest.raises(httpx2.RemoteProtocolError):
            answer.read()
