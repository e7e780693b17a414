"""Accounts' desks open when they are needed and close when they are idle."""

import asyncio
import time
from dataclasses import replace

import pytest

from deskhand.core.accounts import Account
from deskhand.desk import tasks
from deskhand.desk.desk import Desk
from deskhand.desk.organisation import duties
from deskhand.desk.organisation.services import Services
from deskhand.desk.schedules import editing
from deskhand.desk.schedules.drafting import JobDraft
from tests.driver import configure, eventually, later
from tests.scripted import Paused, call, say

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
    await service.attend(log := await tasks.start(service.desk, "Go", None, tasks.Choices()))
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
