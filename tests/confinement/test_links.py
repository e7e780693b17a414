"""A command swaps a folder for a link while Deskhand works in it. Each moment for that is tried in turn."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.orders import ReadPage, Report
from deskhand.host import browsing, names, reading, receiving
from deskhand.host.checkpoints.scope import Scope
from deskhand.host.checkpoints.workspace import Checkpoints
from deskhand.host.site import Site
from deskhand.host.skills.packs import open_pack
from deskhand.settings.folders import Folders
from deskhand.settings.schema import Settings

CALLS = ("open", "scandir", "stat", "lstat", "mkdir", "rmdir", "unlink", "rename", "chmod", "utime")


def fill(folder, text):
    (folder / "note-box").mkdir(parents=True)
    for name in ("note-1", "note-2", "note-3", "note-4"):
        (folder / name).write_text(f"{text} {name}")


def undo(site, inner):
    store, scope = Checkpoints(site), Scope((site.workspace,))
    store.begin("task-1", scope)
    (inner / "note-1").rename(inner / "note-moved")
    (inner / "note-2").chmod(0o600)
    (inner / "note-3").unlink()
    (inner / "note-box").rmdir()
    (inner / "note-new").write_text("new")
    store.end("task-1", scope, Report(), None)
    return lambda: store.take_back(store.record("task-1").deltas)


def checkpoint(site, inner):
    store = Checkpoints(site)

    def act():
        store.survey(Scope((site.workspace,)))
        return [each.read_bytes() for each in store.root.rglob("*") if each.is_file()]

    return act


def upload(site, inner):
    site = Site("task", str(inner), site.folders, site.settings)
    receiving.gather(site, "parcel", "note-folder/note-file", b"mine")
    return lambda: (receiving.take_in(site, "parcel"), browsing.make_folder(site, "note-made"))


def listings(site, inner):
    return lambda: (
        browsing.list_folders(site, "inner"),
        browsing.offer_files(site, "note"),
        [*names.files_under(site, site.workspace)],
        reading._listing(site, str(inner), ReadPage("inner", None, None, 1000)),
    )


def skill(site, inner):
    def act():
        with open_pack(str(inner), "", site.folders, ()) as pack:
            return [(path, item.read()) for path, item in pack.items.items()]

    return act


def state_of(folder):
    return {x: (x.lstat().st_mode, x.lstat().st_ctime_ns) for x in (folder, *folder.rglob("*"))}


def swapping(patch, inner, outside, moment):
    """After that many calls on the folder or its files."""
    calls = count()

    def then_swap(function):
        def call(*arguments, **options):
            try:
                return function(*arguments, **options)
            finally:
                named = Path(str(arguments[0])).name.startswith(("inner", "note"))
                if named and next(calls) == moment:
                    inner.symlink_to(inner.rename(inner.with_name("away")) and outside)

        return call

    for name in CALLS:
        patch.setattr(os, name, then_swap(getattr(os, name)))


@pytest.mark.parametrize("work", [undo, checkpoint, upload, listings, skill])
def test_nothing_outside_is_read_or_changed(work, outside, monkeypatch):
    fill(outside, "SECRET")
    (outside / "note-SECRET").mkdir()
    for name in ("note-moved", "note-new", "note-SECRET.txt"):
        (outside / name).write_text("SECRET")
    before = state_of(outside)
    monkeypatch.setattr(os, "fsync", lambda _: None)

    for moment in count():
        (folders := Folders.find().of(f"account-{moment}")).create()
        fill(inner := folders.files / "inner", "mine")
        act, seen = work(Site("task", str(folders.files), folders, Settings()), inner), None
        with monkeypatch.context() as patch, suppress(DeskhandError, OSError):
            swapping(patch, inner, outside, moment)
            seen = act()

        assert "SECRET" not in str(seen) and state_of(outside) == before, moment
        if not inner.is_symlink():
            break
    assert moment > 3 and seen, "left alone, it works"
