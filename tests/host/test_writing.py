import json
import os
import subprocess
import sys
import unicodedata

import pytest

from tests.driver import outcomes
from tests.host.checkpoints.trees import job, names, shell, snapshot
from tests.scripted import call, say

CHINESE = "这是第三季度的销售报告，请各部门在星期五之前核对发票和合同。\r\n金额以人民币计算。\r\n"


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (CHINESE.encode("gbk"), "星期五", "星期一", CHINESE.replace("五", "一").encode("gbk")),
        (b"\xef\xbb\xbfa\r\nb\r\n", "b", "c", b"\xef\xbb\xbfa\r\nc\r\n"),
    ],
)
async def test_an_edit_leaves_all_other_bytes(desk, model, workspace, before, old, new, after):
    (workspace / "a.txt").write_bytes(before)
    (workspace / "a.txt").chmod(0o640)

    await job(desk, model, call("edit_file", path="a.txt", old=old, new=new))

    assert (workspace / "a.txt").read_bytes() == after
    assert (workspace / "a.txt").stat().st_mode & 0o777 == 0o640


async def test_text_that_the_files_encoding_cannot_hold_is_refused(desk, model, workspace):
    (workspace / "a.txt").write_bytes(b"Le caf\xe9 est tr\xe8s bon, et la cr\xe8me br\xfbl\xe9e aussi.\n")
    before = snapshot(workspace)

    task = await job(desk, model, call("edit_file", path="a.txt", old="bon", new="😀"))

    assert outcomes(task) == ["failed"]
    assert snapshot(workspace) == before


@pytest.mark.parametrize(
    ("there", "asked", "offered"),
    [
        ("报告2026.txt", "报告 2026.txt", "报告2026.txt"),
        (unicodedata.normalize("NFD", "café.txt"), "café.txt", "cafe\\u0301.txt"),
        ("a\u00a0b.txt", "a b.txt", "a\\u00a0b.txt"),
    ],
)
async def test_a_look_alike_is_offered_and_never_written_to(desk, model, workspace, there, asked, offered):
    (workspace / there).write_text("old")

    task = await job(
        desk,
        model,
        call("read_file", path=asked),
        call("edit_file", path=asked, old="old", new="new"),
        call("write_file", path=asked, content="new"),
    )

    assert outcomes(task) == ["failed", "failed", "done"]
    assert all(f'"{offered}"' in result for result in model.results())
    assert (workspace / there).read_text() == "old"


async def test_a_write_through_a_link_changes_its_target(desk, model, workspace):
    (workspace / "a").write_text("old")
    (workspace / "link").symlink_to("a")

    await job(desk, model, call("write_file", path="link", content="new"))

    assert (workspace / "link").is_symlink()
    assert (workspace / "a").read_text() == "new"


@pytest.mark.parametrize("path", ["folder", "pipe", "file/below"])
async def test_only_a_file_is_written(desk, model, workspace, path):
    (workspace / "folder").mkdir()
    (workspace / "file").touch()
    os.mkfifo(workspace / "pipe")

    assert outcomes(await job(desk, model, call("write_file", path=path, content="new"))) == ["failed"]
    assert names(workspace) == ["file", "folder", "pipe"]


def on_a_small_disk(folder, prepare, then, workspace):
    """Run a task while `folder` is a disk of 256 kB. Returns the task, and what `then` printed."""
    if sys.platform != "linux":
        pytest.skip("mounts a tmpfs")
    folder.mkdir(parents=True, exist_ok=True)
    script = (
        f'mount -t tmpfs -o size=256k none "$1" && cd "$2" && {prepare}'
        f' && "$0" -m deskhand run Save --json && {then} >&2'
    )
    arguments = ["unshare", "-rm", "sh", "-c", script, sys.executable, folder, workspace]
    done = subprocess.run(arguments, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def test_the_old_content_survives_a_save_on_a_full_disk(model, workspace):
    model.script(call("write_file", path="a.txt", content="new " * 20_000), say("It failed."))
    prepare = "echo old > a.txt && head -c 240000 /dev/zero > filler"

    task, seen = on_a_small_disk(workspace, prepare, "{ ls -A; cat a.txt; }", workspace)

    assert outcomes(task) == ["failed"]
    assert model.results() == ["a.txt was not changed: the disk is full."]
    assert seen.endswith("a.txt\nfiller\nold\n")


def test_a_file_of_which_a_full_disk_takes_no_copy_is_not_changed(model, workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path / "home"))
    (workspace / "a.txt").write_text("old\n" * 100_000)
    before = snapshot(workspace)
    model.script(call("write_file", path="a.txt", content="new"), shell("echo > a.txt"), say("It failed."))

    task, _ = on_a_small_disk(tmp_path / "home/checkpoints", "true", "true", workspace)

    assert outcomes(task) == ["failed", "failed"]
    assert "Is the disk full?" in model.results()[0]
    assert snapshot(workspace) == before
