"""Measure the scheduler with 10,000 jobs. Linux only, and it takes up to four minutes.

    .venv/bin/python benchmarks/schedules.py

A real server idles for a minute. Then 100 of its jobs are due in the same second, and a minute later all the
others. A run counts as queued when another process can read it in the journal.
"""

import asyncio
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from select import select

from deskhand.core.events import JobSaved
from deskhand.core.jobs import Job
from deskhand.core.timing.timetable import Timetable
from deskhand.desk.desk import Desk
from deskhand.store.journal import DESK

JOBS, FEW = 10_000, 100
TARGET_SECONDS = 1
ZONES = ("UTC", "Asia/Shanghai", "America/New_York", "Europe/Berlin", "Australia/Sydney")


async def fill(folder: Path, first: int) -> Path:
    def job(n: int) -> Job:
        minute = (first // 60 + (n >= FEW)) % 60
        timetable = Timetable("cron", f"{minute} * * * *", ZONES[n % len(ZONES)])
        return Job(f"{n:08x}", f"Job {n}", "Write a brief.", timetable, str(folder / "work"), time.time())

    (folder / "work").mkdir()
    async with Desk("benchmark", folder / "home") as desk:
        await desk.journal.append(DESK, [JobSaved(job(n)) for n in range(JOBS)], desk.user)
        return desk.journal.database.path


def serve(folder: Path, model: socket.socket) -> subprocess.Popen[bytes]:
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "DESKHAND_HOME": str(folder / "home"),
        "DESKHAND_MODEL": "openai-compatible:silent",
        "DESKHAND_BASE_URL": f"http://127.0.0.1:{model.getsockname()[1]}/v1",
        "DESKHAND_API_KEY": "none",
        "DESKHAND_CONTEXT_WINDOW": "128000",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus",
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/no-bus",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }
    command = [str(Path(sys.executable).with_name("deskhand")), "serve", "--port", "0"]
    return subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL)


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def until(moment: float) -> None:
    time.sleep(max(moment - time.time(), 0))


def queued(journal: Path, due: int, count: int) -> float:
    until(due)
    with closing(sqlite3.connect(journal)) as connection:
        while (
            connection.execute("SELECT count(*) FROM runs").fetchone()[0] < count and time.time() < due + 50
        ):
            time.sleep(0.01)
    return time.time() - due


def main() -> int:
    first = (int(time.time()) + 85) // 60 * 60 + 60
    with tempfile.TemporaryDirectory() as made, socket.create_server(("127.0.0.1", 0)) as model:
        journal = asyncio.run(fill(Path(made), first))
        server = serve(Path(made), model)
        try:
            until(first - 61)
            before = cpu_seconds(server.pid)
            until(first - 1)
            idle, called = cpu_seconds(server.pid) - before, bool(select([model], [], [], 0)[0])
            few = queued(journal, first, FEW)
            until(first + 59)
            before = cpu_seconds(server.pid)
            all_ = queued(journal, first + 60, JOBS)
            spent = cpu_seconds(server.pid) - before
        finally:
            server.kill()
            server.wait()
    print(f"An idle minute: {'a' if called else 'no'} model call, {idle:.2f} s of CPU")
    print(f"{FEW} due at once: queued after {few:.2f} s")
    print(f"{JOBS - FEW:,} due at once: queued after {all_:.2f} s, with {spent:.2f} s of CPU")
    print(f"The target is {TARGET_SECONDS} s.")
    return int(called or max(few, all_) > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
