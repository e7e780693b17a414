"""The desk that stays open."""

import asyncio

from deskhand.desk import configuring, tasks, turns
from deskhand.desk.desk import Desk
from deskhand.desk.service import Service
from tests.driver import eventually
from tests.scripted import Paused, say


async def completed(log):
    async with asyncio.timeout(60), log.following(lambda _: None):
        await log.until(lambda task: task.state == "completed")


async def test_a_fault_with_one_task_does_not_end_the_watch(model, workspace, monkeypatch):
    model.script(say("Done."))
    async with Desk("test") as desk:
        spoiled, sound = [await tasks.start(desk, "Go", workspace, tasks.Choices()) for _ in "ab"]
        opening = desk.open

        async def faulty(task):
            assert task != spoiled.task.id
            return await opening(task)

        monkeypatch.setattr(desk, "open", faulty)
        async with Service(desk).working():
            await completed(sound)


async def test_a_task_goes_on_by_itself_once_its_payloads_can_be_reached_again(model, workspace, monkeypatch):
    monkeypatch.setattr(turns, "_OUTAGE_SECONDS", 0)
    model.otherwise = say("账单 bill " * 4500)
    async with Desk("test") as desk, (service := Service(desk)).working():
        log = await tasks.start(desk, "Go", workspace, tasks.Choices())

        def away(data):
            del desk.journal.blobs.put
            raise ConnectionError("its payloads cannot be reached")

        desk.journal.blobs.put = away
        await service.attend(log)
        await completed(log)
        assert desk.journal.blobs.put is not away


async def test_settings_changed_during_a_turn_reach_the_tasks_computer_after_it(model, workspace):
    model.script(reply := Paused(say("Done.")))
    async with Desk("test") as desk, (service := Service(desk)).working():
        log = await tasks.start(desk, "Go", workspace, tasks.Choices())
        old = desk.computers.of(log.task.id, log.task.workspace)
        await service.attend(log)
        await asyncio.to_thread(reply.reached.wait, 60)
        await configuring.change(desk, {"undo_days": 365})
        await service.follow_settings()
        reply.released.set()

        await asyncio.to_thread(
            eventually, lambda: desk.computers.of(log.task.id, log.task.workspace) is not old
        )
