"""A simulated year of sleeps, kills and changes of the clocks, with two processes on one journal."""

import asyncio
import random
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from deskhand.desk.desk import Desk
from tests.schedules.conftest import Serving

# Each job's zone, time of day and days of the week. The first three meet a change of the clocks.
JOBS = {
    "30 2 * * *": ("America/New_York", time(2, 30), range(7)),
    "30 1 * * 0": ("Europe/London", time(1, 30), [6]),
    "15 2 * * 0": ("Australia/Lord_Howe", time(2, 15), [6]),
    "0 9 * * 1-5": ("Asia/Shanghai", time(9), range(5)),
}


class Killed(BaseException):
    pass


def due_times(zone, at, weekdays, start, end):
    """Worked out with no code of the product's: the first minute at which that day's clock has got there."""
    for day in (date(2021, 2, 27) + timedelta(n) for n in range(400)):
        wanted = datetime.combine(day, at)
        moment = min(wanted.replace(tzinfo=ZoneInfo(zone), fold=fold).timestamp() for fold in (0, 1))
        while datetime.fromtimestamp(moment, ZoneInfo(zone)).replace(tzinfo=None) < wanted:
            moment += 60
        if day.weekday() in weekdays and start < moment <= end:
            yield moment


def mortal(desk, chance):
    """It may die before any use of the database, or after it with the answer lost."""
    run = desk.journal.database.run

    async def or_die(work):
        if (luck := chance()) < 0.01:
            raise Killed
        result = await run(work)
        if luck < 0.02:
            raise Killed
        return result

    desk.journal.database.run = or_die


async def test_every_due_time_of_a_year_is_accounted_for_exactly_once(serving, clock, workspace):
    luck, start, kills = random.Random(6), clock.now, 0
    jobs = {cron: await serving.add(cron, cron, zone=JOBS[cron][0], reminder=True) for cron in JOBS}
    expected = {cron: list(due_times(*JOBS[cron], start, start + 366 * 86400)) for cron in JOBS}
    moments = sorted(moment for each in expected.values() for moment in each)

    async def process(turns):
        nonlocal kills
        while True:
            async with Desk("test") as desk:
                mortal(desk, luck.random)
                own = Serving(desk, clock, workspace)
                try:
                    while True:
                        await turns.get()
                        await own.begin()
                        turns.task_done()
                except Killed:
                    kills += 1
                    turns.task_done()
                finally:
                    del desk.journal.database.run

    queues = [asyncio.Queue(), asyncio.Queue()]
    processes = [asyncio.create_task(process(each)) for each in queues]
    while ahead := [moment for moment in moments if moment > clock.now]:
        asleep, set_back = luck.uniform(0, 9 * 86400), -luck.uniform(0, 7200)
        clock.now = min(ahead[0] + luck.choices([0, asleep, set_back], [16, 3, 1])[0], moments[-1])
        for each in queues:
            each.put_nowait(None)
        await asyncio.wait_for(asyncio.gather(*(each.join() for each in queues)), 60)
    for each in processes:
        each.cancel()
    await asyncio.gather(*processes, return_exceptions=True)
    await serving.after()

    for cron, job in jobs.items():
        runs, left = (await serving.desk.runs.history(job.id, 1000))[::-1], list(expected[cron])
        for run in runs:
            own, left = left[: run.count], left[run.count :]
            assert (run.due, run.through) == (own[0], own[-1])
            assert run.state == "missed" or (run.state in ("done", "skipped") and run.count == 1)
        assert left == []
        shown = [text for _, text in await serving.notices() if text == cron]
        assert len(shown) == sum(run.state == "done" for run in runs)
    assert kills > 20
    assert {"done", "missed"} <= {*await serving.states(jobs["30 2 * * *"])}
