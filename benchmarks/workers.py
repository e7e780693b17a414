"""Run ten-step tasks on three workers that are killed and frozen while PostgreSQL restarts. Linux only.

    .venv/bin/python benchmarks/workers.py [--tasks 200] [--waiting 10000] [--accounts 300]

Each step is a sandboxed command that adds its number to a file, so effects are counted outside the journal.
Then the workers idle, first with no task and then with many that wait. It exits 1 if a target is missed.
"""

import argparse
import asyncio
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from deskhand.core import events as e
from deskhand.core.accounts import Account
from deskhand.desk.desk import Desk
from deskhand.host.processes import Processes
from deskhand.store import audit
from deskhand.store.database import Connection, transaction
from deskhand.store.journal import DESK
from tests.postgres import Postgres
from tests.scripted import ScriptedModel, call, say

STEPS, WORKERS, THINKING_SECONDS = 10, 3, 0.3
TARGET_SECONDS, FROZEN_SECONDS, IDLE_SECONDS = 30, 25, 30
TROUBLES = {0.05: "kill", 0.15: "freeze", 0.45: "restart", 0.6: "kill", 0.7: "freeze"}
"""By the share of all steps that has been asked for."""
all_begun = threading.Event()
"""The model waits for it, so that the workers are full and the queue is long."""


def answer(request: dict[str, Any]) -> object:
    """After a step of unknown outcome it goes on to the next, so any repeat is the harness's."""
    time.sleep(THINKING_SECONDS)
    if request["messages"][1]["content"].startswith("Wait"):
        return call("run_command", command="true", unsandboxed=True)
    all_begun.wait()
    done = sum(message["role"] == "tool" for message in request["messages"])
    return call("run_command", command=f"echo {done + 1} >> effects") if done < STEPS else say("Done.")


class Installation:
    def __init__(self, desk: Desk, postgres: Postgres, folder: Path) -> None:
        self.desk, self.postgres, self.folder = desk, postgres, folder
        self.started: list[subprocess.Popen[str]] = []
        self.server, url = self.start("serve", "--no-worker", "--port", "0")
        self.workers = [self.start("worker")[0] for _ in range(WORKERS)]
        headers = {"authorization": f"Bearer {os.environ['DESKHAND_TOKEN']}"}
        self.api = httpx2.AsyncClient(base_url=f"{url}/api", headers=headers, trust_env=False, timeout=120)
        self.cuts: list[tuple[str, float, list[str]]] = []
        """What befell a worker, when, and the tasks that it had."""

    def start(self, *arguments: str) -> tuple["subprocess.Popen[str]", str]:
        named = {"DESKHAND_DATABASE_URL": f"{self.postgres.url}?application_name={arguments[0]}"}
        command = [sys.executable, "-m", "deskhand", *arguments]
        self.started.append(
            process := subprocess.Popen(command, env=os.environ | named, stdout=-1, text=True)
        )
        assert process.stdout
        return process, process.stdout.readline().split()[1]

    def close(self) -> None:
        for process in self.started:
            process.kill()
            process.communicate()

    async def begin(self, prompt: str, name: str) -> str:
        (workspace := self.folder / "work" / name).mkdir(parents=True)
        made = await self.api.post("/tasks", json={"prompt": prompt, "workspace": str(workspace)})
        return str(made.raise_for_status().json()["id"])

    async def cause(self, trouble: str, tasks: list[str]) -> None:
        if trouble == "restart":
            return await asyncio.to_thread(self.postgres.restart, crash=True)
        processes = Processes(self.desk.folders)
        victim = self.workers.pop(0)
        held = [task for task in tasks if (holder := processes.holder(task)) and holder.pid == victim.pid]
        victim.send_signal(signal.SIGKILL if trouble == "kill" else signal.SIGSTOP)
        self.cuts.append((trouble, time.time(), held))
        if trouble == "kill":
            victim = (await asyncio.to_thread(self.start, "worker"))[0]
        else:
            await asyncio.sleep(FROZEN_SECONDS)
            victim.send_signal(signal.SIGCONT)
        return self.workers.append(victim)


async def under_fire(at: Installation, model: ScriptedModel, count: int) -> bool:
    async def cause_troubles() -> None:
        for share, trouble in TROUBLES.items():
            await until(partial(lambda least: len(model.requests) >= least, share * count * (STEPS + 1)))
            await at.cause(trouble, tasks)

    tasks = [await at.begin("Count to ten", str(n)) for n in range(count)]
    all_begun.set()
    began, troubles, resumed = time.monotonic(), asyncio.create_task(cause_troubles()), 0
    while any(
        each.state in ("pending", "running") or each.waiting for each in await at.desk.catalog.tasks(count)
    ):
        for cut in await at.desk.catalog.tasks(count, "waiting"):
            (await at.api.post(f"/tasks/{cut.id}/resume", json={})).raise_for_status()
            resumed += 1
        await asyncio.sleep(2)
    seconds = time.monotonic() - began
    await troubles
    await asyncio.sleep(3)  # For whatever the last to wake may still do.

    completed = sum(each.state == "completed" for each in await at.desk.catalog.tasks(count))
    effects = [[*map(int, file.read_text().split())] for file in at.folder.glob("work/*/effects")]
    repeated = sum(len(each) - len(set(each)) for each in effects)
    late, made = sum(each != sorted(each) for each in effects), sum(map(len, effects))
    faults = (await audit.verify_store(at.desk.journal, at.desk.journal.signer.public_key)).faults
    print(f"{completed} of {count} completed in {seconds:.0f} s, {made / seconds:.1f} steps a second")
    print(f"{resumed} steps were cut and resumed; {count * STEPS - made} of them had not taken effect")
    print(f"{made} effects, {repeated} repeated, {late} out of order; {len(faults)} faults in the chains")
    slowest, felt = 0.0, 0
    for trouble, moment, held in at.cuts:
        if waits := [wait for task in held if (wait := takeover(await at.desk.journal.read(task), moment))]:
            median, most = statistics.median(waits), max(waits)
            print(f"{trouble}: {len(waits)} tasks taken over, median {median:.1f} s, at most {most:.1f} s")
            slowest, felt = max(slowest, most), felt + 1
    lost, in_time = count * STEPS - made > resumed, felt == len(at.cuts) and slowest < TARGET_SECONDS
    return completed == count and not (repeated or late or lost or faults) and in_time


def takeover(records: list[e.Record], since: float) -> float | None:
    """Until another worker has recorded something, and not only until the loss was noticed."""
    lost = [each.seq for each in records if each.at > since and isinstance(each.event, e.RunnerLost)]
    return records[lost[0]].at - since if lost else None


async def idle(at: Installation, what: str) -> float:
    """Returns the share of a core that a worker takes."""

    def spent() -> list[float]:
        log = at.postgres.log
        seconds = [
            sum(sum(psutil.Process(x.pid).cpu_times()[:2]) for x in kind)
            for kind in (at.workers, [at.server])
        ]
        return [*seconds, log.count("\nworker LOG:"), log.count("\nserve LOG:")]

    before = spent()
    await asyncio.sleep(IDLE_SECONDS)
    workers, server, asked, served = (
        (now - then) * 60 / IDLE_SECONDS for now, then in zip(spent(), before, strict=True)
    )
    print(
        f"{what}, in a minute: a worker {workers / WORKERS:.2f} s of CPU "
        f"and {asked / WORKERS:.0f} statements, "
        f"the server {server:.2f} s and {served:.0f}"
    )
    return workers / WORKERS / 60


async def at_rest(at: Installation, waiting: int, accounts: int) -> bool:
    """The waiting tasks are copies of one that a worker has brought to an approval."""
    journal = at.desk.journal
    for statement in ("ALTER SYSTEM SET log_statement = 'all'", "ALTER SYSTEM SET log_line_prefix = '%a '"):
        at.postgres.administer(statement)
    log = await at.desk.open(await at.begin("Wait", "waiting"))
    async with log.following(lambda _: None):
        await log.until(lambda task: task.waiting)
    await asyncio.sleep(3)
    at.postgres.administer("SELECT pg_reload_conf()")
    with_one = await idle(at, "1 waiting task")

    def copy(ids: list[str], connection: Connection) -> None:
        with transaction(connection):
            journal.write(connection, DESK, [*map(e.TaskListed, ids)], e.SYSTEM)
            for each in ids:
                journal.write(connection, each, [record.event for record in log.records], e.SYSTEM)
            connection.execute("UPDATE heads SET noticed = seq WHERE noticed < seq")

    at.postgres.administer("ALTER SYSTEM SET log_statement = 'none'")
    at.postgres.administer("SELECT pg_reload_conf()")
    at.server.send_signal(signal.SIGSTOP)  # Or it would index each copy a second time.
    for each in at.workers:
        each.send_signal(signal.SIGSTOP)
    for first in range(1, waiting, 200):
        await journal.database.run(
            partial(copy, [f"{n:012x}" for n in range(first, min(first + 200, waiting))])
        )
    assert (await at.desk.catalog.page(1, "waiting")).total == waiting
    for n in range(accounts):
        await at.desk.directory.add(Account(f"{n:012x}", f"member{n}"), at.desk.user)
    for each in (at.server, *at.workers):
        each.send_signal(signal.SIGCONT)
    await until(lambda: all(at.desk.agenda.alarm(f"{n:012x}")[0] for n in range(accounts)))
    await asyncio.sleep(5)
    at.postgres.administer("ALTER SYSTEM SET log_statement = 'all'")
    at.postgres.administer("SELECT pg_reload_conf()")
    return await idle(at, f"{waiting} waiting tasks and {accounts} idle accounts") < with_one + 0.005


async def until(reached: Callable[[], bool]) -> None:
    while True:
        if reached():
            return
        await asyncio.sleep(0.1)


async def measure(
    options: argparse.Namespace, postgres: Postgres, model: ScriptedModel, folder: Path
) -> bool:
    async with Desk("benchmark") as desk:
        with closing(at := Installation(desk, postgres, folder)):
            whole = not options.tasks or await under_fire(at, model, options.tasks)
            return (not options.waiting or await at_rest(at, options.waiting, options.accounts)) and whole


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("tasks", 200), ("waiting", 10_000), ("accounts", 300)):
        parser.add_argument(f"--{name}", type=int, default=usual)
    options = parser.parse_args()
    with (
        closing(Postgres()) as postgres,
        closing(ScriptedModel()) as model,
        tempfile.TemporaryDirectory() as folder,
    ):
        postgres.begin()
        model.otherwise = answer
        for name in [name for name in os.environ if name.startswith("DESKHAND_")]:
            del os.environ[name]
        os.environ |= {
            "DESKHAND_HOME": f"{folder}/home",
            "DESKHAND_DATABASE_URL": postgres.url,
            "DESKHAND_TOKEN": os.urandom(16).hex(),
            "DESKHAND_MODEL": "openai-compatible:scripted",
            "DESKHAND_BASE_URL": model.url,
            "DESKHAND_API_KEY": "scripted-key",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        }
        return not asyncio.run(measure(options, postgres, model, Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
