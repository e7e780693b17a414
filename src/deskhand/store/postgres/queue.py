"""The queue of turns, in procrastinate's tables. It holds nothing that could not be found again."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import NamedTuple, Self

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager
from psycopg import sql
from psycopg_pool import AsyncConnectionPool

from deskhand.settings.database import database_url
from deskhand.store.database import Unreachable
from deskhand.store.postgres.address import Address

_BEAT_SECONDS, _SILENCE_SECONDS = 3, 10
_WAIT_SECONDS = 5
_TABLES = SchemaManager.get_schema()
# Another version of procrastinate gets tables of its own, and so needs no migration.
_SCHEMA = f"procrastinate_{hashlib.sha256(_TABLES.encode()).hexdigest()[:8]}"
_IN_HAND = """
    SELECT args ->> 'task' AS task FROM procrastinate_jobs WHERE args ->> 'account' = %(account)s AND (
        status = 'todo' AND queue_name = ANY(%(queues)s) OR status = 'doing' AND worker_id IN (
            SELECT id FROM procrastinate_workers
            WHERE last_heartbeat > now() - make_interval(secs => %(silence)s)
        )
    )
"""
_LEFT_OVER = """
    DELETE FROM procrastinate_jobs WHERE status = 'doing' AND worker_id IS NULL OR status = 'todo' AND id IN (
        SELECT job_id FROM procrastinate_events WHERE at < now() - interval '1 day'
    )
"""


class Turn(NamedTuple):
    account: str
    task: str


class Shift:
    """A worker's time under one id. Once that is given up, its jobs no longer count as being in hand."""

    def __init__(self, jobs: JobManager, id: int, queues: Sequence[str], stir: Callable[[], None]) -> None:
        self.broken = False
        self._jobs, self._id, self._queues, self._stir = jobs, id, queues, stir

    async def take(self, queues: Sequence[str]) -> tuple[int, Turn] | None:
        job = await self._jobs.fetch_job(queues, self._id)
        return (
            (job.id, Turn(*(str(job.task_kwargs[name]) for name in Turn._fields))) if job and job.id else None
        )

    async def finish(self, job: int) -> None:
        with self._or_break():
            await self._jobs.finish_job_by_id_async(job, Status.SUCCEEDED, delete_job=True)

    async def beat(self) -> None:
        with self._or_break():
            while True:
                await asyncio.sleep(_BEAT_SECONDS)
                await self._jobs.update_heartbeat(self._id)

    async def listen(self) -> None:
        async def stir(**_: object) -> None:
            self._stir()

        with self._or_break():
            await self._jobs.listen_for_jobs(on_notification=stir, queues=self._queues)

    @contextmanager
    def _or_break(self) -> Iterator[None]:
        try:
            yield
        except ConnectorException:
            self.broken = True
            self._stir()


class Queue:
    async def __aenter__(self) -> Self:
        async def configure(connection: psycopg.AsyncConnection) -> None:
            # With no transaction left open, a process that is frozen holds up nobody.
            await connection.set_autocommit(True)
            await connection.execute(sql.SQL("SET search_path = {}").format(sql.Identifier(_SCHEMA)))

        address = Address(database_url())
        logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # It remarks on every try to connect again.
        self._pool = AsyncConnectionPool(
            kwargs=address.options,
            min_size=1,
            max_size=2,
            open=False,
            configure=configure,
            check=AsyncConnectionPool.check_connection,
            timeout=_WAIT_SECONDS,
            reconnect_timeout=_WAIT_SECONDS,
        )
        self._connector = PsycopgConnector()
        self._jobs = JobManager(self._connector)
        with _reaching():
            await asyncio.to_thread(_create_tables, address)
            await self._pool.open()
            await self._connector.open_async(self._pool)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.close()

    async def put(self, queue: str, turn: Turn, *, first: bool) -> None:
        """Unless it waits there already."""
        once = ":".join((queue, *turn))
        job = Job(
            queue=queue,
            priority=int(first),
            lock=None,
            queueing_lock=once,
            task_name="turn",
            task_kwargs=turn._asdict(),
        )
        with _reaching(), suppress(AlreadyEnqueued):
            await self._jobs.defer_job_async(job)

    async def tasks_in(self, queues: Sequence[str], account: str) -> set[str]:
        """Those of that account that wait in these queues, or that a worker has which still beats."""
        with _reaching():
            rows = await self._connector.execute_query_all_async(
                _IN_HAND, account=account, queues=list(queues), silence=_SILENCE_SECONDS
            )
        return {row["task"] for row in rows}

    @asynccontextmanager
    async def shift(self, queues: Sequence[str], stir: Callable[[], None]) -> AsyncIterator[Shift]:
        """`stir` is called when a job has come, or the shift has broken off."""
        with _reaching():
            shift = Shift(self._jobs, id := await self._jobs.register_worker(), queues, stir)
            aside = [asyncio.create_task(each) for each in (shift.beat(), shift.listen())]
            try:
                yield shift
            finally:
                for each in aside:
                    each.cancel()
                await asyncio.gather(*aside, return_exceptions=True)
                with suppress(ConnectorException):
                    await self._jobs.unregister_worker(id)

    async def clear_out(self) -> None:
        """What dead workers have left. A task that still needs its job gets another."""
        with _reaching():
            await self._jobs.prune_stalled_workers(60 * _SILENCE_SECONDS)
            await self._connector.execute_query_async(_LEFT_OVER)


def _create_tables(address: Address) -> None:
    """In one message, which the server sees through by itself."""
    schema = sql.Identifier(_SCHEMA)
    script = sql.SQL("CREATE SCHEMA {0}; SET LOCAL search_path = {0}; ").format(schema).as_string() + _TABLES
    with address.connect() as session:
        if not session.execute("SELECT 1 FROM pg_namespace WHERE nspname = $1", (_SCHEMA,)).fetchone():
            with suppress(psycopg.errors.DuplicateSchema, psycopg.errors.UniqueViolation):
                session.execute(script.encode())


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (ConnectorException, psycopg.Error) as error:
        first = error.__cause__ if isinstance(error, ConnectorException) else error
        cause = Address(database_url()).cause(first) if isinstance(first, psycopg.Error) else "no answer"
        raise Unreachable(f"The queue in PostgreSQL could not be used: {cause}.") from None
