import asyncio

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.events import SYSTEM, MessageSent, UserTold
from deskhand.desk.desk import Desk
from deskhand.store import audit
from deskhand.store.chain import Mark
from deskhand.store.journal import LeaseLost, Outdated
from tests.driver import home
from tests.scripted import call, error, say
from tests.watching import count, rows

pytestmark = pytest.mark.both_stores


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a\0b\u2028c\r\n\\u0041 😀",) * 2,
        ("not UTF-8: \udcff",) * 2,
        ("in halves: " + chr(0xD83D) + chr(0xDE00), "in halves: 😀"),
    ],
    ids=["controls", "stray byte", "halves of one character"],
)
async def test_odd_text_is_kept_and_verifies(task, journal, text, kept):
    await journal.append(task.id, [MessageSent(text)], SYSTEM)

    assert (await journal.read(task.id))[-1].event.text == kept
    assert (await audit.verify_store(journal)).faults == []
    assert audit.verify_export(await audit.export(journal, task.id), "export").faults == []


async def test_the_key_is_nowhere_in_the_store_even_if_the_provider_echoes_it(desk, model):
    model.script(call("run_command", command="env"), error(401, "Incorrect API key: sk-scripted-secret"))

    task = await desk.run()

    assert (task.state, "PATH=" in model.results()[0]) == ("failed", True)
    assert [p for p in home().rglob("*") if p.is_file() and b"sk-scripted-secret" in p.read_bytes()] == []


@pytest.mark.sqlite_only
async def test_the_signing_key_is_private_and_outside_the_database(task, journal):
    assert journal.signer.path.stat().st_mode & 0o777 == 0o600
    assert journal.signer.path.read_bytes() not in journal.database.path.read_bytes()


async def test_a_lost_signing_key_is_not_replaced(task, journal, desk):
    journal.signer.path.unlink()

    with pytest.raises(DeskhandError, match=r"signing key .* is missing"):
        await desk.run()
    assert not journal.signer.path.exists()


async def test_an_append_behind_the_head_or_with_a_stale_epoch_writes_nothing(task, journal):
    [(seq, head, epoch)] = rows("SELECT seq, hash, epoch FROM heads WHERE list = ?", task.id)

    with pytest.raises(Outdated):
        await journal.append(task.id, [UserTold("late")], SYSTEM, after=Mark(seq - 1, head))
    with pytest.raises(LeaseLost):
        await journal.append(task.id, [UserTold("stale")], SYSTEM, after=Mark(seq, head), epoch=epoch - 1)

    assert count("UserTold") == 0


async def test_writers_side_by_side_make_one_chain(task, journal):
    async def write(name):
        async with Desk("test") as desk:
            log = await desk.open(task.id)
            for n in range(20):
                await log.append(UserTold(f"{name}{n}"))

    await asyncio.gather(*map(write, "abc"))

    told = [record.event.text for record in await journal.read(task.id) if isinstance(record.event, UserTold)]
    assert sorted(told, key=lambda text: text[0]) == [f"{name}{n}" for name in "abc" for n in range(20)]
    assert (await audit.verify_store(journal)).faults == []


async def test_a_tail_cut_under_an_open_task_is_an_error_and_no_endless_retry(task, journal):
    async with Desk("test") as desk:
        log = await desk.open(task.id)
        await journal.append(task.id, [UserTold("cut")], SYSTEM)
        rows("DELETE FROM events WHERE type = 'UserTold'")

        with pytest.raises(DeskhandError, match="was altered"):
            await log.append(UserTold("more"))


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM events WHERE data LIKE '%first%' AND type = 'UserTold'",
        "UPDATE events SET type = 'MessageSent' WHERE type = 'UserTold'",
        "UPDATE heads SET signature = '00'",
    ],
)
async def test_an_open_task_takes_in_no_tail_that_does_not_lead_to_the_signed_head(task, journal, change):
    async with Desk("test") as desk:
        log = await desk.open(task.id)
        seq = log.task.seq
        await journal.append(task.id, [UserTold("first"), UserTold("second")], SYSTEM)
        rows(change)

        with pytest.raises(DeskhandError, match="was altered"):
            await log.refresh()
        assert log.task.seq == seq


@pytest.mark.sqlite_only
async def test_a_full_disk_is_a_clear_error_and_the_append_is_all_or_nothing(task, journal):
    def allow(pages):
        return journal.database.run(lambda connection: connection.execute(f"PRAGMA max_page_count = {pages}"))

    await allow(1)
    with pytest.raises(DeskhandError, match=r"The disk is full.*Free some space"):
        await journal.append(task.id, [UserTold("small"), UserTold("x" * 30_000)], SYSTEM)
    assert count("UserTold") == 0

    await allow(1_000_000)
    await journal.append(task.id, [UserTold("x" * 30_000)], SYSTEM)
    assert (await audit.verify_store(journal)).faults == []


async def test_several_first_starts_at_once_share_one_database_and_one_key(cli, model):
    model.otherwise = say("Done.")

    starts = [cli.start("run", f"Job {n}") for n in range(4)]

    assert [process.wait(120) for process in starts] == [0] * 4
    assert sorted(task["title"] for task in cli.json("tasks")) == [f"Job {n}" for n in range(4)]
    assert len(cli.json("audit", "verify")["heads"]) == 5
