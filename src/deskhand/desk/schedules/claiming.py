"""Claiming each due time, once among all processes."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence

from deskhand.core.events import SYSTEM
from deskhand.core.jobs import Job, Run
from deskhand.core.owing import Standing, owed, upcoming
from deskhand.desk.desk import Desk
from deskhand.desk.schedules import telling
from deskhand.store.bell import EVERY
from deskhand.store.runs import Claim

_TOGETHER = 500


class Claimer:
    def __init__(self, desk: Desk, follow: Callable[[Run], Awaitable[object]]) -> None:
        self._desk, self._follow = desk, follow
        self._next: dict[str, tuple[Job, float]] = {}
        """Only says when to look. What is owed is worked out from the record."""

    async def claim(self) -> float:
        """Returns when the next job is due."""
        await self._take_up_changes()
        now = time.time()
        due = [job for job, moment in self._next.values() if moment <= now]
        for start in range(0, len(due), _TOGETHER):
            await self._claim(due[start : start + _TOGETHER], now)
        if due:
            self._desk.bell.ring(EVERY)
        return min((moment for _, moment in self._next.values()), default=math.inf)

    async def _take_up_changes(self) -> None:
        jobs = await self._desk.jobs.all()
        self._next = {key: known for key, known in self._next.items() if jobs.get(key) is known[0]}
        new = [key for key in jobs if key not in self._next]
        for key, standing in (await self._desk.runs.standings(new)).items():
            self._expect(jobs[key], standing.through)

    def _expect(self, job: Job, after: float) -> None:
        self._next[job.id] = job, next(upcoming(job, after), math.inf)

    async def _claim(self, jobs: Sequence[Job], now: float) -> None:
        standings, claims = await self._standings([job.id for job in jobs]), []
        for job in jobs:
            if runs := owed(job, standings[job.id], now):
                # Before the claim, so that a crash between the two loses no word.
                await telling.not_run(self._desk, job, runs[-1], standings[job.id].open)
                claims.append(Claim(job, runs))
            else:
                self._expect(job, standings[job.id].through)
        for won in await self._desk.runs.claim(claims, SYSTEM):
            self._expect(won.job, won.runs[-1].through or now)

    async def _standings(self, job_ids: Sequence[str]) -> dict[str, Standing]:
        """A run that has just ended, or was cut, must not make the next one be skipped."""
        standings = await self._desk.runs.standings(job_ids)
        started = [each.open for each in standings.values() if each.open and each.open.task]
        for run in started:
            await self._follow(run)
        return standings | await self._desk.runs.standings([run.job for run in started])
