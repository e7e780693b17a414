"""A real PostgreSQL server of the tests' own, on a socket in a folder of its own."""

import glob
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from tests.driver import eventually

PASSWORD = "pg-secret-word"
_PLACES = (
    "/usr/lib/postgresql/*/bin",
    "/usr/libexec/postgresql*",
    "/usr/lib/postgresql*/bin",
    "/usr/pgsql-*/bin",
    "/*/*/opt/postgresql*/bin",  # Homebrew
)
_SETTINGS = """
listen_addresses = ''
fsync = off
autovacuum = off
full_page_writes = off
shared_buffers = 32MB
dynamic_shared_memory_type = mmap
"""


def _programs():
    folders = [folder for place in _PLACES for folder in sorted(glob.glob(place), reverse=True)]
    found = shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *folders]))
    assert found, "PostgreSQL is not installed. scripts/test installs it."
    return Path(found).resolve().parent


class Postgres:
    """`url` names a database that belongs to an ordinary user, who has a password."""

    def __init__(self):
        # A socket's path has to be short.
        self.folder = Path(tempfile.mkdtemp(prefix="pg", dir="/tmp"))
        self._data, self._numbers, self._process, self._as = self.folder / "data", itertools.count(), None, {}
        if os.getuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._as = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        making = self._start("initdb", "--no-sync", "--username=admin", "--encoding=UTF8", "--locale=C")
        assert making.wait() == 0, self.log
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(f"{_SETTINGS}unix_socket_directories = '{self.folder}'\n")
        (self._data / "pg_hba.conf").write_text("local all admin trust\nlocal all all scram-sha-256\n")
        self.start()
        self.administer(f"CREATE ROLE deskhand LOGIN PASSWORD '{PASSWORD}'")

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def url_of(self, database, user="deskhand", password=PASSWORD):
        return f"postgresql://{user}:{password}@{quote(str(self.folder), safe='')}:5432/{database}"

    def create(self, options="OWNER deskhand"):
        """A new database's name."""
        self.administer(f"CREATE DATABASE {(name := f'test{next(self._numbers)}')} {options}")
        return name

    def begin(self):
        self.database = self.create()
        self.url = self.url_of(self.database)

    def end(self):
        import psycopg

        self.start()
        with suppress(psycopg.errors.ObjectInUse):  # It gives its sessions only five seconds to end.
            self.administer(f"DROP DATABASE {self.database} WITH (FORCE)")

    def administer(self, statement, database="postgres"):
        import psycopg

        with psycopg.connect(self.url_of(database, "admin"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        if not self._process:
            self._process = self._start("postgres", "-p", "5432")
            eventually(self._answers)

    def stop(self, *, crash=False):
        if self._process:
            self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._process.wait(60)
            self._process = None

    def restart(self, *, crash=False):
        self.stop(crash=crash)
        self.start()

    def close(self):
        self.stop(crash=True)
        shutil.rmtree(self.folder)

    def _start(self, program, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [_programs() / program, "-D", self._data, *arguments]
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen(command, cwd=self.folder, env={"LC_ALL": "C"}, **streams, **self._as)

    def _answers(self):
        import psycopg

        assert self._process.poll() is None, self.log
        try:
            return self.administer("SELECT 1")
        except psycopg.OperationalError:
            return False
