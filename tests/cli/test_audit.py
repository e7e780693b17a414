import functools
import hashlib
import json
import operator

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from deskhand.store import audit
from deskhand.store.chain import Signer
from tests.scripted import call, say
from tests.watching import rows


@pytest.fixture
async def task(desk, model):
    model.script(call("write_file", path="发票.txt", content="42" * 20_000, why="to keep it"), say("Done."))
    return await desk.run()


@pytest.fixture
def export(task, cli, outside):
    (path := outside / "export.jsonl").write_text(cli("audit", "export", task.id).stdout)
    return path


def test_a_new_desk_is_whole(cli):
    assert cli("audit", "verify").stdout == "The record is whole: 0 events.\n"


def test_an_export_can_be_checked_from_its_documented_format_alone(export, task):
    def spelled(value):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode()

    *events, head = map(json.loads, export.read_bytes().splitlines())
    previous = ""
    for seq, event in enumerate(events, 1):
        for location, digest in event["payloads"]:
            holder = functools.reduce(operator.getitem, location[:-1], event["data"])
            assert hashlib.sha256(spelled(holder[location[-1]])).hexdigest() == digest
            holder[location[-1]] = None
        parts = [
            previous.encode(),
            task.id.encode(),
            spelled(seq),
            spelled(event["at"]),
            spelled(event["actor"]),
        ]
        parts += [event["type"].encode(), *(spelled(event[name]) for name in ("version", "data", "payloads"))]
        previous = hashlib.sha256(b"\n".join(parts)).hexdigest()
        assert event["hash"] == previous

    statement = spelled(["deskhand journal head", task.id, len(events), previous])
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(head["key"]))
    key.verify(bytes.fromhex(head["signature"]), statement)
    assert (events[0]["type"], events[-1]["type"]) == ("TaskCreated", "TurnEnded")


def test_verify_exits_1_and_names_the_event_that_was_altered(export, task, cli):
    assert cli.json("audit", "verify")["whole"] and cli.json("audit", "verify", export)["whole"]

    export.write_text(export.read_text().replace("to keep it", "to lose it"))
    rows("UPDATE events SET data = replace(data, 'to keep it', 'to lose it')")

    assert cli("audit", "verify", export, status=1).stdout == f"{export}: event 5 was altered.\n"
    assert cli("audit", "verify", status=1).stdout == f"{task.id}: event 5 was altered.\n"
    assert "event 5 was altered" in cli("audit", "export", task.id, status=1).stderr


def test_each_change_to_an_export_shows(export):
    lines = export.read_bytes().splitlines()
    first, second, *rest = lines
    changes = [
        ([first, *rest], "event 2 is missing or out of order"),
        ([second, first, *rest], "event 1 is missing or out of order"),
        (lines[:-1], "its signed head is missing"),
        (lines[:-2] + lines[-1:], "not the one that was signed"),
        ([*lines, second], "something follows its signed head"),
        ([first, second[:40]], "what follows event 1 is not a record"),
        ([first, b'{"data":{"text":"shown"},' + second[1:], *rest], "what follows event 1 is not a record"),
        ([first, b'{"note":"added",' + second[1:], *rest], "line 2 is not an event"),
        ([line.replace(b"4242", b"4243") for line in lines], "event 5 was altered: a payload is not"),
        ([first.replace(b'"version":1', b'"version":2'), second, *rest], "event 1 was altered"),
        ([first.replace(b'"payloads":[]', b'"payloads":[[["x"],""]]'), second, *rest], "is not a record"),
        ([b"\xff\xfe\0"], "is not a record"),
        ([b"[]"], "line 1 is not an event"),
        ([], "it is missing or empty"),
    ]

    for changed, said in changes:
        [fault] = audit.verify_export(changed, "export").faults
        assert said in fault


def test_an_export_signed_anew_with_another_key_is_refused(export, cli, outside):
    *events, last = export.read_text().splitlines()
    (other := Signer(outside / "other" / "key")).create()
    head = json.loads(last)
    head |= {"key": other.public_key, "signature": other.sign(head["list"], head["seq"], head["hash"])}
    export.write_text("\n".join([*events, json.dumps(head)]))

    assert "signed with another key" in cli("audit", "verify", export, status=1).stdout


def test_elsewhere_an_export_is_checked_against_the_key_given(export, cli, monkeypatch, outside):
    key = cli.json("audit", "verify")["key"]
    monkeypatch.setenv("DESKHAND_HOME", str(outside / "auditor"))

    assert "That key came from the file" in cli("audit", "verify", export).stdout
    assert cli.json("audit", "verify", export, "--key", key)["key_known"]
    cli("audit", "verify", export, "--key", "00" * 32, status=1)


async def test_an_export_shows_that_the_store_was_set_back_to_an_earlier_head(
    task, desk, cli, model, outside
):
    [earlier] = rows("SELECT seq, hash, signature FROM heads WHERE list = ?", task.id)
    model.script(say("Again."))
    await desk.run(task=task.id)
    (export := outside / "export.jsonl").write_text(cli("audit", "export", task.id).stdout)
    cli("audit", "verify", export, "--in-store")

    rows("DELETE FROM events WHERE list = ? AND seq > ?", task.id, earlier[0])
    rows("UPDATE heads SET seq = ?, hash = ?, signature = ? WHERE list = ?", *earlier, task.id)

    cli("audit", "verify")
    assert "no longer holds event" in cli("audit", "verify", export, "--in-store", status=1).stdout
