"""Measure an append, a step and a search on each store, and what many open desks cost on PostgreSQL.

    .venv/bin/python benchmarks/stores.py

PostgreSQL is the tests' own server, on a socket on this machine, with `fsync` turned back on.
"""

import asyncio
import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

import trial
from agents import AGENTS, Launch, Scene

from deskhand.core.events import SYSTEM, UserTold
from deskhand.settings.folders import Folders
from deskhand.store import passages
from deskhand.store.database import Connection, transaction
from deskhand.store.journal import DESK, Journal

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.postgres import Postgres

DESKS, PASSAGES = 500, 20_000


async def median_ms(act: Callable[[], Awaitable[object]], times: int) -> float:
    took = []
    for _ in range(times):
        began = time.perf_counter()
        await act()
        took.append(time.perf_counter() - began)
    return round(statistics.median(took) * 1000, 2)


def fill(connection: Connection) -> None:
    luck = random.Random(1)
    with transaction(connection):
        for n in range(PASSAGES):
            text = " ".join(f"w{int(luck.paretovariate(0.5))}x" for _ in range(50))
            connection.index.insert(n, passages.Passage(n, f"t{n // 20}", n, "user", text), archived=False)


async def calls(folder: Path, url: str, settle: Callable[[], object]) -> dict[str, float]:
    journal, told = Journal(Folders(folder, folder), url), [UserTold("x" * 500)]

    def search(words: str) -> Awaitable[object]:
        return journal.database.run(lambda connection: passages.find(connection, passages.Sought(words), 20))

    figures = {
        "append_ms": await median_ms(lambda: journal.append(DESK, told, SYSTEM, durable=False), 500),
        "synced_append_ms": await median_ms(lambda: journal.append(DESK, told, SYSTEM), 500),
    }
    await journal.database.run(fill)
    settle()
    figures["common_word_ms"] = await median_ms(lambda: search("w1x"), 20)
    figures["rare_word_ms"] = await median_ms(lambda: search("w5000x"), 20)
    await journal.database.close()
    return figures


def steps(folder: Path, url: str) -> dict[str, float]:
    def launch(programs: Path, scene: Scene) -> Launch:
        usual = AGENTS["deskhand"].launch(programs, scene)
        return Launch(usual.command, usual.variables | {"DESKHAND_DATABASE_URL": url})

    figures = trial.run(replace(AGENTS["deskhand"], launch=launch), folder)
    return {name: round(value, 1) for name, value in figures.items() if name.endswith("_ms")}


async def many_desks(folder: Path, server: Postgres) -> dict[str, float]:
    url, desks = (
        server.url_of(name := server.create()),
        map(Folders(folder, folder).of, map(str, range(DESKS))),
    )
    journals = [desk.create() or Journal(desk, url) for desk in desks]
    figures = {}
    for what in ("making_each_ms", "append_to_each_ms"):
        began = time.perf_counter()
        await asyncio.gather(*(each.append(DESK, [UserTold("x")], SYSTEM) for each in journals))
        figures[what] = round((time.perf_counter() - began) * 1000 / DESKS, 1)
    [(figures["connections"], size)] = server.administer(
        f"SELECT numbackends, pg_database_size(datid) FROM pg_stat_database WHERE datname = '{name}'"
    )
    figures |= {"threads": threading.active_count(), "each_kb": size // DESKS // 1000}
    for each in journals:
        await each.database.close()
    return figures


def measure(scratch: str, server: Postgres) -> dict[str, dict[str, float]]:
    def folder() -> Path:
        return Path(tempfile.mkdtemp(dir=scratch))

    name = server.create()
    return {
        "sqlite": asyncio.run(calls(folder(), "", lambda: None)) | steps(folder(), ""),
        "postgres": asyncio.run(
            calls(folder(), server.url_of(name), lambda: server.administer("VACUUM ANALYZE", name))
        )
        | steps(folder(), server.url_of(server.create())),
        f"{DESKS} desks": asyncio.run(many_desks(folder(), server)),
    }


if __name__ == "__main__":
    postgres = Postgres()
    try:
        postgres.administer("ALTER SYSTEM SET fsync = on")
        postgres.restart()
        with tempfile.TemporaryDirectory(prefix="deskhand-benchmark-") as temporary:
            print(json.dumps(measure(temporary, postgres), indent=2))
    finally:
        postgres.close()
