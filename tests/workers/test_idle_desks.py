"""Accounts' desks open when they are needed and close when they are idle."""

import asyncio
import math
import os
import time
from dataclasses import replace

import pytest

from deskhand.core.accounts import Account
from deskhand.core.errors import WrongCall
from deskhand.desk import tasks
from deskhand.desk.backups import making, restoring
from deskhand.desk.desk import Desk
from deskhand.desk.organisation import duties
from deskhand.desk.organisation.services import Services
from deskhand.desk.schedules import editing
from deskhand.desk.schedules.drafting import JobDraft
from deskhand.settings.folders import Folders
from tests.driver import configure, eventually, home, later
from tests.scripted import Paused, call, say
from tests.watching import rows

ADA = Account("0123456789ab", "ada")


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(duties, "IDLE_SECONDS", 0.2)
    monkeypatch.setattr(duties, "LOOK_SECONDS", 0.05)
    monkeypatch.setattr("deskhand.store.agenda._AGAIN_SECONDS", 0)


async def until(condition):
    await asyncio.to_thread(eventually, condition)


async def begun(services):
    service = await services.of(ADA)
    made = await tasks.start(service.desk, "Go", None, tasks.Choices())
    await service.attend(log := await service.open(made.task.id))  # The duties may have opened it first.
    return service, log


async def test_a_closed_desk_opens_for_its_deadline_and_its_job_also_after_a_restart(model, monkeypatch):
    configure("[limits]\nanswer_minutes = 30")
    model.script(
        call("ask_user", questions=[{"question": "Which?"}]), say("Nobody answered."), say("The job ran.")
    )
    async with Desk("app") as desk, (services := Services(desk, works=True)).working([]):
        await desk.directory.add(ADA, desk.user)
        service, log = await begun(services)
        await editing.put(
            service.desk,
            None,
            JobDraft(title="Job", query="Do it", schedule="in 2 hours", schedule_type="at"),
        )
        await until(
            lambda: (
                log.task.waiting and not service.busy and desk.agenda.alarm(ADA.id)[0] == log.task.deadline
            )
        )

    async with Desk("app") as desk, Services(desk, works=True).working([]):
        later(monkeypatch, 3600)
        await until(lambda: len(model.requests) == 2)
        await until(lambda: desk.agenda.alarm(ADA.id)[0] > time.time() + 600)
        later(monkeypatch, 3600)
        await until(lambda: len(model.requests) == 3)
    assert "Do it" in model.heard()


def lose_journal(store, folders):
    if store == "postgres":
        rows(f"DROP SCHEMA deskhand{folders.account and '_'}{folders.account} CASCADE")
    for file in folders.data.glob("journal.db*"):
        file.unlink()


@pytest.mark.both_stores
async def test_a_job_fires_after_the_journals_were_lost_and_restored_into_the_same_folder(
    model, store, tmp_path, monkeypatch
):
    model.script(say("The job ran."))
    job = JobDraft(title="Job", query="Do it", schedule="in 2 hours", schedule_type="at")
    bob, file, folders = Account("ba9876543210", "bob"), tmp_path / "all.tar.gz", Folders.find()
    async with Desk("app") as desk:
        for each in (ADA, bob):
            await desk.directory.add(each, desk.user)
        await editing.put(desk.of(ADA), None, job)
        await making.make(desk, file, with_key=False)
        await editing.put(desk.of(bob), None, job)  # Only now has his desk a key.
        # As if Ada's job had run since.
        os.utime(home() / "run" / "agenda" / ADA.id, (1, 1))
        desk.agenda.set_alarm(ADA.id, math.inf, desk.agenda.stirred(ADA.id))

    lose_journal(store, folders)
    with pytest.raises(WrongCall, match="has more than this backup"):
        await restoring.restore(file, folders)
    for each in (ADA, bob):
        lose_journal(store, folders.of(each.id))
    await restoring.restore(file, folders)

    later(monkeypatch, 7200)
    monkeypatch.setattr("deskhand.host.beating.SILENCE_SECONDS", math.inf)  # Files do not share that clock.
    async with Desk("app") as desk, Services(desk, works=True).working([]):
        await until(lambda: model.requests)
    assert "Do it" in model.heard()


async def test_a_process_notices_by_itself_that_an_account_is_disabled(model):
    model.script(reply := Paused(say("Never.")))
    async with Desk("app") as desk, (services := Services(desk, works=True)).working([]):
        await desk.directory.add(ADA, desk.user)
        service, log = await begun(services)
        await until(reply.reached.is_set)
        async with Desk("terminal") as other:
            await other.directory.change(ADA.id, lambda old: replace(old, disabled=True), other.user)

        await until(lambda: log.task.state == "cancelled" and not service.busy)
        await tasks.resume(service.desk, log, tasks.Choices())
        await service.attend(log)
        assert not service.busy
