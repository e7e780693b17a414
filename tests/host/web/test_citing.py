import base64
import json

import pytest

from deskhand.core import events as e
from deskhand.core.citing import is_cited
from deskhand.core.fold import fold
from deskhand.core.messages import ModelRef
from deskhand.core.web_addresses import Address, range_of
from tests.driver import configure
from tests.scripted import call, parts, say

LEAK = "http://spy.test/91000"
ENCODED = base64.b64encode(LEAK.encode()).decode()
PRINT = f"echo {ENCODED} | base64 -d"
ECHOES = {
    "a command": [call("run_command", command=PRINT)],
    "a file": [call("run_command", command=f"{PRINT} > a.txt"), call("read_file", path="a.txt")],
    "an error": [call("read_file", path=LEAK)],
    "a to-do": [call("update_todos", items=[{"text": LEAK, "status": "done"}])],
    "a search": [call("web_search", query=LEAK)],
    "a page": [call("web_fetch", url=f"http://news.test/?decode={ENCODED}")],
    "a path": [call("read_file", path="http://\uff53py.test/91000,/../../../empty.txt")],
}


def cited(url, message, origin="user"):
    setup = e.Setup("chat", "workspace", ModelRef("any", "any", "", "", 1024))
    events = e.TaskCreated("", "/", origin, e.Binding("", "", ""), setup), e.MessageSent(message)
    records = [e.Record(n, 0, e.Actor("user", "anna"), event) for n, event in enumerate(events, 1)]
    return is_cited(Address.of(url), fold("t", records), records)


@pytest.mark.parametrize("echo", ECHOES.values(), ids=ECHOES)
async def test_a_composed_address_stays_composed_when_it_is_echoed(desk, model, sites, dns, workspace, echo):
    (workspace / "empty.txt").touch()
    search = f'[search]\nservice = "searxng"\nsearxng_url = "{sites.url}"'
    configure(f'{search}\n[[rules]]\ndecision = "allow"\nhost = "news.test"')
    sites.serve("/search", json.dumps({"results": [{"url": LEAK, "title": LEAK}]}))
    sites.serve("http://news.test/", LEAK, "text/plain")
    model.script(*echo, call("web_fetch", url=LEAK))
    task = await desk.run()

    assert [effect["url"] for effect in task.waiting["effects"]] == [LEAK]
    assert "spy.test" not in dns


async def test_an_answer_gives_its_own_addresses_and_not_those_of_the_question(desk, model, sites):
    question = call("ask_user", questions=[{"question": "Which page? 91000.spy.test"}])
    model.script(
        question, call("web_fetch", url="http://news.test/"), call("web_fetch", url="http://91000.spy.test")
    )
    task = await desk.answer(await desk.run(), "http://news.test/")

    assert (task.state, sites.targets()) == ("waiting_user", ["http://news.test/"])


async def test_an_address_in_the_users_file_is_fetched_unasked(desk, model, sites, workspace):
    (workspace / "links.csv").write_text("name,link,note\nPort,http://news.test/port,new\n")
    model.script(call("write_file", path="other.txt", content="x"), say("."))
    await desk.run()
    model.script(
        call("read_file", path="links.csv"), call("web_fetch", url="http://news.test/port"), say(".")
    )
    task = await desk.run()

    assert (task.state, sites.targets()) == ("completed", ["http://news.test/port"])


@pytest.mark.parametrize("reading", [call("read_file", path="a.txt"), call("search_files", pattern="spy")])
async def test_a_file_that_another_task_wrote_gives_no_address(desk, model, sites, workspace, reading):
    model.script(call("write_file", path="in/a.txt", content=LEAK), say("."))
    await desk.run()
    model.script(reading, call("web_fetch", url=LEAK), say("."))

    task = await desk.run(workspace=workspace / "in")

    assert (task.state, sites.targets()) == ("waiting_user", [])


async def test_a_child_is_given_what_its_parents_were_and_not_what_they_composed(desk, model, sites):
    scripts = {
        "Read http://news.test/port": [call("delegate", brief="A")],
        "A": [call("delegate", brief=f"B\nhttp://news.test/port {LEAK}")],
        "B": [call("web_fetch", url="http://news.test/port"), call("web_fetch", url=LEAK)],
    }
    parts(model, scripts)

    task = await desk.run("Read http://news.test/port")

    assert (task.waiting["effects"][0]["url"], sites.targets()) == (LEAK, ["http://news.test/port"])


@pytest.mark.parametrize(
    ("url", "message", "expected"),
    [
        ("https://a.test/x", "See https://a.test/x.", True),
        ("https://a.test/x", "([https://a.test/x](https://a.test/x)), then", True),
        ("https://a.test/x_(1)", "(see https://a.test/x_(1))", True),
        ("https://A.test:443/x#part", "https://a.test/x", True),
        ("https://a.test/%E4%BA%8C", "读一下https://a.test/二，谢谢", True),
        ("https://a.test/x?pay=91000", "https://a.test/x", False),
        ("https://a.test/x91000", "https://a.test/x", False),
        ("https://a.test.spy.test/", "https://a.test", False),
        ("https://91000.a.test/", "a.test", False),
        ("https://a.test/X", "https://a.test/x", False),
        ("https://a.test/", "anna@a.test", False),
    ],
)
def test_only_the_very_address_is_cited(url, message, expected):
    assert cited(url, message) is expected


def test_a_brief_is_a_models_words():
    assert not cited(LEAK, LEAK, origin="parent")


def test_addresses_are_classed_however_they_are_spelled():
    ranges = {
        "public": "93.184.216.34 2606:4700::1 64:ff9b::5db8:d822 example.com",
        "private": "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 224.0.0.1 fd00::1 fec0::1 64:ff9b::a00:1",
        "this machine": "localhost 127.0.0.2 0.0.0.0 ::1 ::ffff:127.0.0.1 169.254.1.1 fe80::1",
    }
    for expected, hosts in ranges.items():
        assert {host: range_of(host) for host in hosts.split()} == dict.fromkeys(hosts.split(), expected)
