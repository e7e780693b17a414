"""Claiming each due time, once among all processes."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence

from deskhand.core.errors import WrongCall
from deskhand.core.events import SYSTEM
from deskhand.core.jobs import Job, Run
from deskhand.core.owing import Standing, owed, upcoming
from deskhand.desk.desk import Desk
from deskhand.desk.schedules import telling
from deskhand.store.bell import EVERY
from deskhand.store.runs import Claim

_TOGETHER = 2000
_NO_TIMES = "The job is paused, since its times cannot be worked out."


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
        reached: list[tuple[Job, float]] = []
        for start in range(0, len(due), _TOGETHER):
            reached += await self._claim(due[start : start + _TOGETHER], now)
        await self._expect(reached)  # Only now, so that no claim waits for it.
        if due:
            self._desk.bell.ring(EVERY)
        return min((moment for _, moment in self._next.values()), default=math.inf)

    async def _take_up_changes(self) -> None:
        jobs = await self._desk.jobs.all()
        self._next = {key: known for key, known in self._next.items() if jobs.get(key) is known[0]}
        new = [key for key in jobs if key not in self._next]
        standings = await self._desk.runs.standings(new)
        await self._expect([(jobs[key], standing.through) for key, standing in standings.items()])

    async def _expect(self, reached: Sequence[tuple[Job, float]]) -> None:
        for job, after in reached:
            try:
                moment = next(upcoming(job, after), math.inf)
            except WrongCall as error:  # An update, or another computer, may lack its zone or calendar.
                await telling.pause(self._desk, job, f"{_NO_TIMES} {error}")
                moment = math.inf
            self._next[job.id] = job, moment

    async def _claim(self, jobs: Sequence[Job], now: float) -> list[tuple[Job, float]]:
        """Returns those that nobody else claimed first, each with its last due time on record."""
        standings, claims, reached = await self._standings([job.id for job in jobs]), [], []
        for job in jobs:
            if runs := owed(job, standings[job.id], now):
                # Before the claim, so that a crash between the two loses no word.
                await telling.not_run(self._desk, job, runs[-1], standings[job.id].open)
                claims.append(Claim(job, runs))
            else:
                reached.append((job, standings[job.id].through))
        won = await self._desk.runs.claim(claims, SYSTEM)
        return reached + [(each.job, each.runs[-1].through or now) for each in won]

    async def _standings(self, job_ids: Sequence[str]) -> dict[str, Standing]:
        """A run that has just ended, or was cut, must not make the next one be skipped."""
        standings = await self._desk.runs.standings(job_ids)
        started = [each.open for each in standings.values() if each.open and each.open.task]
        for run in started:
            await self._follow(run)
        return standings | await self._desk.runs.standings([run.job for run in started])
