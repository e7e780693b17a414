import json
import os
import shutil

import pytest

from deskhand.host import permit
from deskhand.host.shell.installation import PACKAGE
from tests.driver import configure, outcomes
from tests.host.checkpoints.trees import fill, job, kept, names, shell, snapshot
from tests.scripted import call


def rule(decision, path, only=None):
    configure(f'[[rules]]\ndecision = "{decision}"\npath = "{path}"\n' + (f'only = "{only}"' if only else ""))


@pytest.fixture
def big(workspace):
    configure('[undo]\nlargest_file = "1 kB"')
    (workspace / "media").mkdir()
    (workspace / "media/big").write_text("x" * 2000)
    return snapshot(workspace)


async def test_own_data_is_out_of_reach_even_inside_the_workspace(desk, model, workspace, monkeypatch):
    (workspace / "apps/data").mkdir(parents=True)
    monkeypatch.setenv("DESKHAND_HOME", str(workspace / "apps/data"))
    configure("# private words")

    task = await job(
        desk,
        model,
        call("read_file", path="apps/data/settings.toml"),
        call("write_file", path="apps/data/settings.toml", content=""),
        shell("true", writes=["apps/data"]),
        "cat apps/data/settings.toml",
        "echo > apps/data/settings.toml",
        "mv apps moved",
        call("search_files", pattern="private"),
        access="full",
    )

    assert outcomes(task) == ["denied"] * 3 + ["failed"] * 3 + ["done"]
    assert "private words" not in model.heard()
    assert (workspace / "apps/data/settings.toml").read_text() == "# private words"
    assert not any(step["files"] for step in task.steps)


async def test_the_installation_is_read_only_even_inside_the_workspace(desk, model, workspace, cli):
    installed = workspace / "deskhand"
    shutil.copytree(PACKAGE, installed)
    before = (installed / "__init__.py").read_bytes()
    model.script(
        call("write_file", path="deskhand/__init__.py", content=""),
        shell("echo > deskhand/__init__.py"),
        shell("mv deskhand other"),
        {"content": "Done."},
    )

    # `python -m` takes the copy in its working folder.
    process = cli.start("run", "Change yourself", "--access", "full", "--json", program=("-m", "deskhand"))
    task = json.loads(process.communicate()[0])

    assert outcomes(task) == ["denied", "failed", "failed"]
    assert (installed / "__init__.py").read_bytes() == before


@pytest.mark.parametrize("swapped", ["d", "d/file0.txt"])
@pytest.mark.parametrize(
    "step", [call("read_file", path="d/file0.txt"), call("write_file", path="d/file0.txt", content="new")]
)
async def test_a_link_put_there_after_the_last_check_is_not_followed(
    desk, model, workspace, outside, monkeypatch, swapped, step
):
    fill(workspace / "d", 1)
    (outside / "d").mkdir()
    (outside / "d/file0.txt").write_text("private words")
    require = permit.Permit.require

    def swapping(*arguments):
        place = require(*arguments)
        (workspace / swapped).rename(workspace / "aside")
        (workspace / swapped).symlink_to(outside / swapped)
        return place

    monkeypatch.setattr(permit.Permit, "require", swapping)

    assert outcomes(await job(desk, model, step)) == ["failed"]
    assert (outside / "d/file0.txt").read_text() == "private words"
    assert "private words" not in model.heard()


async def test_a_file_with_a_hard_link_outside_counts_as_outside(desk, model, workspace, outside):
    (outside / "a").write_text("theirs")
    (workspace / "a").hardlink_to(outside / "a")

    task = await job(desk, model, "echo new > a", call("write_file", path="a", content="new"))

    assert outcomes(task) == ["failed", None]
    assert "outside the workspace" in task.waiting["reason"]
    assert (outside / "a").read_text() == "theirs"


@pytest.mark.parametrize("command", ["echo > media/big", "rm -r media", "mv media/big media/other"])
async def test_an_uncovered_file_is_read_only_to_commands(desk, model, workspace, big, command):
    assert outcomes(await job(desk, model, command)) == ["failed"]

    assert snapshot(workspace) == big
    assert "undo could not bring them back: media/big" in model.results()[0]


@pytest.mark.parametrize("command", ["mv media/big moved", "chmod 600 media/big"])
async def test_an_uncovered_file_changes_after_a_confirmation_and_goes_back(
    desk, model, workspace, big, command
):
    task = await job(desk, model, shell(command, writes=["media"]), access="full")
    assert task.waiting["high_risk"] and snapshot(workspace) == big

    task = await desk.approve(task)
    assert outcomes(task) == ["done"] and snapshot(workspace) != big

    assert not (await desk.undo(task)).kept
    assert snapshot(workspace) == big


async def test_an_uncovered_file_goes_back_with_its_renamed_folder(desk, model, workspace, big):
    task = await job(desk, model, "mv media films")
    assert names(workspace) == ["films", "films/big"]

    await desk.undo(task)

    assert snapshot(workspace) == big


async def test_undo_names_what_it_has_no_copy_of_and_destroys_none_of_it(desk, model, workspace, big):
    task = await desk.approve(await job(desk, model, shell("rm media/big; seq 999 > new", writes=["media"])))

    report = await desk.undo(task)

    assert report.files == ()
    assert kept(report) == dict.fromkeys(("media/big", "new"), "undo has no copy of it")
    assert names(workspace) == ["media", "new"]


async def test_an_uncovered_file_outside_has_to_be_named_by_itself(desk, model, outside, big):
    (outside / "big").write_text("x" * 2000)
    command = f"echo new > {outside}/big"
    steps = [shell(command, writes=[str(path)]) for path in (outside, outside / "big")]

    task = await job(desk, model, *steps, access="full")
    assert outcomes(task) == ["failed", None] and task.waiting["high_risk"]

    await desk.approve(task)
    assert (outside / "big").read_text() == "new\n"


async def test_hundreds_of_uncovered_files_are_all_protected(desk, model, workspace):
    configure("[undo]\nlargest_file = 1")
    fill(workspace / "media", 300)
    before = snapshot(workspace)

    await job(desk, model, "rm -r media; touch a")

    assert {name: file for name, file in snapshot(workspace).items() if name != "a"} == before
    assert (workspace / "a").exists()


async def test_a_background_command_writes_only_where_undo_does_not_look(desk, model, workspace):
    (workspace / "node_modules").mkdir()

    await job(
        desk,
        model,
        shell("touch a node_modules/b", background=True),
        "while ! test -e node_modules/b; do sleep 0.01; done",
    )

    assert names(workspace) == ["node_modules", "node_modules/b"]


@pytest.mark.parametrize("pattern", ["{workspace}/hr/pay", "*.key"])
async def test_a_rule_against_reading_holds_inside_commands(desk, model, workspace, pattern):
    (workspace / "hr/pay").mkdir(parents=True)
    (workspace / "hr/pay/a.key").write_text("private words")
    rule("deny", pattern.format(workspace=workspace), "read")
    before = snapshot(workspace)

    task = await job(
        desk, model, "cat hr/pay/a.key", "ln hr/pay/a.key b", "mv hr x; cat x/pay/a.key", "grep -r private ."
    )

    assert outcomes(task)[:3] == ["failed", "failed", "denied"]
    assert "private words" not in model.heard()
    assert snapshot(workspace) == before


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("echo > d/a.docx", "failed"),
        ("rm -r d", "failed"),
        ("mv d e; echo > e/a.docx", "denied"),
        ("echo > d/b.docx", "denied"),
        ("cat d/a.docx", "done"),
    ],
)
async def test_a_rule_against_writing_holds_inside_commands(desk, model, workspace, command, outcome):
    fill(workspace / "d", 1, "a.docx")
    rule("deny", "*.docx", "write")
    before = snapshot(workspace)

    assert outcomes(await job(desk, model, command)) == [outcome]
    assert snapshot(workspace) == before


async def test_what_a_command_changes_under_an_ask_rule_is_held(desk, model, workspace):
    rule("ask", "*.docx", "write")

    task = await job(desk, model, "touch a.docx b.txt")
    assert os.listdir(workspace) == ["b.txt"]

    await desk.approve(task)
    assert names(workspace) == ["a.docx", "b.txt"]


async def test_a_forbidden_change_that_could_not_be_put_back_is_named(desk, model, workspace):
    rule("deny", "node_modules", "write")

    assert outcomes(await job(desk, model, "mkdir node_modules")) == ["denied"]
    assert names(workspace) == ["node_modules"]
    assert "(not put back: node_modules)" in model.results()[0]
