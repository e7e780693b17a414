"""The skill `meetings`."""

import json
import re
from contextlib import closing

import docx
import pytest

from deskhand.channels.feishu import FEISHU
from deskhand.desk.channels import setup
from deskhand.desk.desk import Desk
from tests.channels.vendors.feishu import Feishu
from tests.driver import configure, home, outcomes
from tests.scripted import call, say

TOKEN = "obcnq3b9jl72l83w4f149w9c"


def example(request):
    return re.search(r"```sh\n(.*?)```", request["messages"][3]["content"], re.DOTALL)[1]


def tables(path):
    return [[[cell.text for cell in row.cells] for row in each.rows] for each in docx.Document(path).tables]


async def test_minutes_are_a_checked_document_and_every_item_needs_its_moment(desk, model):
    def chinese(**todo):
        minutes = json.dumps({"language": "zh", "title": "周会", "todos": [{"text": "发<预算>", **todo}]})
        rest = f"纪要.docx <<'END'\n{minutes}\nEND"
        return lambda request: call("run_command", command=example(request).partition('"')[0] + rest)

    model.script(
        call("load_skill", name="meetings"),
        lambda request: call("run_command", command=example(request)),
        chinese(owner="小王"),
        chinese(owner="小王", at="00:00:07"),
        call("deliver", paths=["Launch sync minutes.docx", "纪要.docx"]),
        say("Done."),
    )

    task = await desk.run()

    assert [each["verified"] for each in task.deliverables] == [True, True], model.results()
    assert "Item 1 of todos needs `at`" in model.results()[2]
    assert tables(desk.workspace / "Launch sync minutes.docx")[1][1][1:] == ["Ben", "2026-03-13", "00:02:40"]
    assert tables(desk.workspace / "纪要.docx") == [
        [["内容", "负责人", "截止日期", "提及时间"], ["发<预算>", "小王", "未说明", "00:00:07"]]
    ]


@pytest.fixture
def feishu(monkeypatch, user_home):
    monkeypatch.setattr(Desk, "channels", {"feishu": FEISHU})
    with closing(Feishu()) as vendor:
        vendor.minutes = {TOKEN: "陈静 00:00:03\n改到4月13日。\n\n王磊 00:00:09\n我周五前确认。\n"}
        yield vendor


async def test_feishu_minutes_are_read_with_the_channels_keys_as_far_as_the_rules_allow(feishu, desk, model):
    async def read(*links, **more):
        model.script(*(call("read_feishu_minutes", link=link, **more) for link in links), say("Done."))
        return outcomes(await desk.run()), model.results()

    link = f"https://acme.feishu.cn/minutes/{TOKEN}?from=share"
    assert "Set it up in Settings" in (await read(link))[1][0]
    async with Desk("test") as opened:
        await setup.save(opened, "feishu", feishu.secrets, feishu.address)

    ends, (text, foreign, wrong) = await read(link, "obcn" + "x" * 20, "../../im/v1/chats", offset=3)

    assert ends == ["done", "failed", "failed"]
    assert text.startswith("[周会, made on ") and "]\n王磊 00:00:09\n我周五前确认。\n" in text
    assert "2091005 permission deny" in foreign and "no link to Feishu Minutes" in wrong

    configure(
        (home() / "settings.toml").read_text() + "\n[[rules]]\ndecision = 'deny'\nconnector = 'feishu/*'"
    )
    assert (await read(link))[0] == ["denied"]
