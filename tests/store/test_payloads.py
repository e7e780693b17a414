import json
import shutil

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.events import SYSTEM, Granted, MessageSent, StepAdded, StepEnded
from deskhand.core.messages import Call, Image
from deskhand.core.rules import Grant, Rule
from deskhand.store import audit
from deskhand.store.journal import DESK
from tests.driver import home, outcomes
from tests.scripted import call, say
from tests.watching import rows

pytestmark = pytest.mark.both_stores

LONG = "账\udcff" * 20_000


def erase():
    shutil.rmtree(home() / "blobs")


async def test_only_a_long_string_is_a_blob_and_an_export_holds_it(task, journal):
    await journal.append(task.id, [large := MessageSent(LONG, interrupt=True)], SYSTEM)

    [(data,)] = rows("SELECT data FROM events WHERE payloads != '[]'")
    assert json.loads(data) == {"text": None, "interrupt": True}
    assert (await journal.read(task.id))[-1].event == large
    export = await audit.export(journal, task.id)
    erase()
    findings = audit.verify_export(export, "export")
    assert (json.loads(export[-2])["data"]["text"], findings.faults, findings.erased) == (LONG, [], 0)


async def test_a_damaged_blob_is_an_alteration(task, journal):
    [record], _ = await journal.append(task.id, [MessageSent(LONG)], SYSTEM)
    [blob] = (home() / "blobs").glob("*/*")

    blob.write_text('"other"')

    [fault] = (await audit.verify_store(journal)).faults
    assert fault == f"{task.id}: event {record.seq} was altered: its stored copy is damaged."
    with pytest.raises(DeskhandError, match="was altered"):
        await journal.read(task.id)


async def test_arguments_cannot_pass_for_a_blob_or_for_an_erased_one(task, journal):
    await journal.append(task.id, [MessageSent(LONG)], SYSTEM)
    [(named,)] = rows("SELECT payloads FROM events WHERE payloads != '[]'")
    arguments = {"payloads": json.loads(named), "text": None, "a": "[erased]", "b": [{"0": LONG}]}

    await journal.append(task.id, [added := StepAdded(Call("c", "tool", arguments))], SYSTEM)

    assert (await journal.read(task.id))[-1].event == added


async def test_after_erasing_a_task_still_shows_verifies_and_undoes(desk, model, cli, workspace, outside):
    model.script(call("write_file", path="a.txt", content="x" * 40_000), say("y" * 40_000))
    task = await desk.run()

    erase()

    assert "[erased]" in cli("show", task.id).stdout
    assert "Erased or missing: 2 payloads." in cli("audit", "verify").stdout
    (export := outside / "export.jsonl").write_text(cli("audit", "export", task.id).stdout)
    assert cli.json("audit", "verify", export)["erased"] == 2
    await desk.undo(task)
    assert not (workspace / "a.txt").exists()


async def test_a_call_whose_arguments_were_erased_never_runs(desk, model, outside):
    model.script(call("write_file", path=str(outside / "a.txt"), content="x" * 40_000), say("Done."))
    task = await desk.run()

    erase()

    assert outcomes(await desk.approve(task)) == ["failed"]
    assert "arguments were erased" in model.results()[0]
    assert not (outside / "a.txt").exists()


async def test_an_erased_image_is_only_mentioned(task, journal):
    images = (Image("image/png", "A" * 40_000), small := Image("image/png", "AAAA"))
    await journal.append(task.id, [StepEnded(1, "done", "Two pages.", images)], SYSTEM)

    erase()

    ended = (await journal.read(task.id))[-1].event
    assert (ended.result, ended.images) == ("Two pages.\nImage: [erased]", (small,))


async def test_a_rule_is_never_erased(journal):
    await journal.append(DESK, [Granted(Grant("g", (Rule("allow", "command", LONG),)))], SYSTEM)

    assert rows("SELECT payloads FROM events") == [("[]",)]
