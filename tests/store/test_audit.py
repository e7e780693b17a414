"""Changes made to the database by someone who has no key."""

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.events import SYSTEM, UserTold
from deskhand.store import audit
from deskhand.store.chain import Row, Signer, link
from deskhand.store.journal import DESK
from tests.driver import home
from tests.scripted import say
from tests.watching import rows

pytestmark = pytest.mark.both_stores


def edit(task):
    rows("UPDATE events SET data = replace(data, 'the job', 'nothing') WHERE list = ?", task)


def rehash(task):
    edit(task)
    head = ""
    for row in map(Row._make, rows(f"SELECT {', '.join(Row._fields)} FROM events WHERE list = ?", task)):
        head = link(head, task, row)
        rows("UPDATE events SET hash = ? WHERE list = ? AND seq = ?", head, task, row.seq)
    rows("UPDATE heads SET hash = ? WHERE list = ?", head, task)
    return row.seq, head


def sign_anew(task):
    (other := Signer(home() / "other" / "key")).create()
    rows("UPDATE heads SET signature = ? WHERE list = ?", other.sign(task, *rehash(task)), task)


def swap(task):
    for old, new in ((2, 0), (3, 2), (0, 3)):
        rows("UPDATE events SET seq = ? WHERE list = ? AND seq = ?", new, task, old)


def cut_with_head(task):
    rows("DELETE FROM events WHERE list = ? AND seq > 4", task)
    last = "SELECT seq, hash FROM events WHERE list = ?1 AND seq = 4"
    rows(f"UPDATE heads SET (seq, hash) = ({last}) WHERE list = ?1", task)


def remove(list_id):
    for table in ("events", "heads"):
        rows(f"DELETE FROM {table} WHERE list = ?", list_id)


def sql(query):
    return lambda task: rows(query, task)


FORGERIES = {
    "text": (edit, "event 1 was altered"),
    "time": (sql("UPDATE events SET at = at + 1 WHERE list = ? AND seq = 2"), "event 2 was altered"),
    "actor": (sql("UPDATE events SET actor = replace(actor, 'python', 'x') WHERE list = ?"), "1 was altered"),
    "version": (sql("UPDATE events SET version = 0 WHERE list = ? AND seq = 2"), "event 2 was altered"),
    "payloads": (sql("UPDATE events SET payloads = '[1]' WHERE list = ? AND seq = 2"), "event 2 was altered"),
    "removal": (sql("DELETE FROM events WHERE list = ? AND seq = 3"), "event 3 is missing"),
    "order": (swap, "event 2 was altered"),
    "tail": (sql("DELETE FROM events WHERE list = ? AND seq > 4"), "it ends at event 4"),
    "tail and head": (cut_with_head, "its signature does not match"),
    "no head": (sql("DELETE FROM heads WHERE list = ?"), "its signed head is missing"),
    "whole task": (remove, "it is missing or empty"),
    "new hashes": (rehash, "its signature does not match"),
    "another key": (sign_anew, "its signature does not match"),
}


@pytest.mark.parametrize("how", FORGERIES)
async def test_a_forgery_shows_is_not_acted_on_and_is_never_signed_over(task, desk, journal, how):
    forge, said = FORGERIES[how]
    assert (await audit.verify_store(journal)).faults == []

    forge(task.id)

    [fault] = (await audit.verify_store(journal)).faults
    assert fault.startswith(task.id) and said in fault
    with pytest.raises(DeskhandError, match=r"was altered|There is no task"):
        await desk.run(task=task.id)
    assert (await audit.verify_store(journal)).faults == [fault]


@pytest.mark.parametrize("forge", [rehash, sign_anew, cut_with_head])
async def test_a_runner_that_is_under_way_does_not_sign_over_a_forged_head(task, journal, forge):
    forge(task.id)

    with pytest.raises(DeskhandError, match="was altered"):
        await journal.append(task.id, [UserTold("more")], SYSTEM)


async def test_removing_a_task_together_with_the_desks_list_is_not_covered_by_the_next_task(
    task, desk, model, journal
):
    model.otherwise = say("Done.")
    await desk.run()
    remove(task.id)
    remove(DESK)

    with pytest.raises(DeskhandError, match="desk was altered"):
        await desk.run()
    assert "desk: it is missing or empty." in (await audit.verify_store(journal)).faults


async def test_the_desks_list_set_back_to_an_earlier_head_shows_by_a_later_task(task, desk, model, journal):
    [earlier] = rows("SELECT seq, hash, signature FROM heads WHERE list = ?", DESK)
    model.script(say("Done."))
    later = await desk.run()

    rows("DELETE FROM events WHERE list = ? AND seq > 1", DESK)
    rows("UPDATE heads SET seq = ?, hash = ?, signature = ? WHERE list = ?", *earlier, DESK)

    assert (await audit.verify_store(journal)).faults == [
        f"desk: it does not name task {later.id}, so it was cut."
    ]
