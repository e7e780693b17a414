"""Saving, deleting and setting off a job."""

import time
from collections.abc import Callable
from dataclasses import replace

from deskhand.core.citing import addresses_in
from deskhand.core.errors import WrongCall
from deskhand.core.events import Actor
from deskhand.core.jobs import Job, JobDraft, Run
from deskhand.core.web_addresses import Address
from deskhand.desk.desk import Desk
from deskhand.desk.schedules.drafting import drafted
from deskhand.store.bell import JOBS
from deskhand.store.runs import Claim


async def put(desk: Desk, job_id: str | None, draft: JobDraft) -> Job:
    """The user's own new job, or their change to one."""
    old = None if job_id is None else await desk.jobs.named(job_id)
    new = await drafted(desk, old, draft, time.time())
    before = addresses_in(old.query) if old else set()
    return await save(desk, old, citing(new, lambda address: address not in before), desk.user)


def citing(job: Job, given: Callable[[Address], bool]) -> Job:
    """Its runs fetch unasked only the addresses in its query that were given by the user."""
    cited = (each for each in addresses_in(job.query) if str(each) in job.cited or given(each))
    return replace(job, cited=tuple(sorted(map(str, cited))))


async def save(desk: Desk, old: Job | None, new: Job, by: Actor) -> Job:
    if not old or (old.timetable, old.enabled, old.deadline) != (new.timetable, new.enabled, new.deadline):
        now, at = time.time(), new.timetable.at
        if old:
            await _write_off(desk, old, now, by)
        # A yes may come after the one time that it was asked for, which is then late and not lost.
        fresh = at is not None and not (old and old.timetable == new.timetable)
        new = replace(new, since=min(now, at - 1) if at and fresh else now)
    if new != old:
        await desk.jobs.save(old, new, by)
        desk.bell.ring(JOBS)
    return new


async def _write_off(desk: Desk, job: Job, now: float, by: Actor) -> None:
    """The due times that nobody has claimed would otherwise vanish with the old timetable."""
    from deskhand.core.owing import owed

    while runs := owed(job, (await desk.runs.standings([job.id]))[job.id], now, catching_up=False):
        if not await desk.runs.claim([Claim(job, runs)], by):
            return


async def remove(desk: Desk, job: Job, by: Actor) -> None:
    """Its tasks stay, and one that is at work goes on without the job's grants."""
    await desk.jobs.remove(job, by)
    desk.bell.ring(JOBS)


async def run_now(desk: Desk, job_id: str) -> Run:
    """Queues a run that stands for no due time, also for a paused job."""
    while True:
        job = await desk.jobs.named(job_id)
        standing, now = (await desk.runs.standings([job.id]))[job.id], time.time()
        if standing.open:
            raise WrongCall("The job's last run has not ended. Wait for it, answer it or stop it.")
        run = Run(job.id, standing.n + 1, "queued", now, now)
        if await desk.runs.claim([Claim(job, (run,))], desk.user):
            desk.bell.ring(JOBS)
            return run
