"""Stored data that is old, new, foreign or damaged."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.events import SYSTEM, Revoked
from deskhand.store import migrations
from deskhand.store.journal import DESK
from tests.driver import home
from tests.watching import count, rows

pytestmark = pytest.mark.sqlite_only

FORMAT = len(migrations.MIGRATIONS)


def foreign(path, version):
    path.unlink()
    rows("CREATE TABLE recipes (name)")
    rows(f"PRAGMA user_version = {version}")


SPOILED = {
    "noise": (lambda path: path.write_bytes(b"not a database" * 500), "is damaged"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
    "empty": (lambda path: path.write_bytes(b""), "is damaged (it is empty)"),
    "foreign": (lambda path: foreign(path, 0), "another program"),
    "foreign, with our format's number": (lambda path: foreign(path, 1), "another program"),
    "newer": (lambda path: rows("PRAGMA user_version = 999"), "Update Deskhand"),
}


@pytest.mark.parametrize("how", SPOILED)
async def test_a_database_that_cannot_be_used_is_reported_and_left_as_it_is(task, cli, how):
    spoil, said = SPOILED[how]
    spoil(path := home() / "journal.db")
    before = path.read_bytes()

    complaint = cli("run", "Go", status=1).stderr

    assert said in complaint and str(path) in complaint
    assert path.read_bytes() == before


async def test_a_migration_backs_up_first(task, desk, monkeypatch):
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, "CREATE TABLE later (x)"])

    assert (await desk.show(task)).reply == "Done."

    assert (rows("PRAGMA user_version"), rows("SELECT * FROM later")) == ([(FORMAT + 1,)], [])
    with closing(sqlite3.connect(home() / f"journal.format-{FORMAT}.backup")) as backup:
        assert backup.execute("PRAGMA user_version").fetchall() == [(FORMAT,)]
        assert backup.execute("SELECT * FROM events").fetchall() == rows("SELECT * FROM events")


async def test_a_migration_that_fails_half_way_changes_nothing(task, desk, monkeypatch):
    with monkeypatch.context() as update:
        update.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, "DELETE FROM events", "nonsense"])
        with pytest.raises(DeskhandError, match="could not be read or written"):
            await desk.show(task)

    assert rows("PRAGMA user_version") == [(FORMAT,)]
    assert (await desk.show(task)).reply == "Done."


async def test_a_database_moved_away_without_its_log_gives_a_clean_start(task, journal, cli, tmp_path):
    await journal.append(DESK, [Revoked("x")], SYSTEM)
    shutil.copy(home() / "journal.db-wal", tmp_path / "log")
    for path in home().glob("journal.db*"):
        path.unlink()
    shutil.copy(tmp_path / "log", home() / "journal.db-wal")

    assert cli.json("audit", "verify")["events"] == count("Revoked") == 0

    [left] = home().glob("*.left")
    assert left.read_bytes() == (tmp_path / "log").read_bytes()
