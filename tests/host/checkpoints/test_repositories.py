import subprocess

import pytest

from tests.driver import outcomes
from tests.scripted import call, say

GIT = "git -c user.name=A -c user.email=a@example.com -c gc.autoDetach=false"


@pytest.fixture
def git(workspace):
    def run(command):
        done = subprocess.run(f"{GIT} {command}", shell=True, cwd=workspace, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def repository(git, workspace):
    for n in range(30):
        (workspace / f"{n}.txt").write_text(f"{n}\n")
    git("init -q")
    git("add .")
    git("commit -qm first")


async def did(desk, model, command):
    model.script(call("run_command", command=command.replace("git ", f"{GIT} ")), say("Done."))
    return await desk.run()


async def test_undo_takes_back_a_commit(desk, model, git, repository):
    task = await did(desk, model, "echo b >> 0.txt; git commit -qam agent")
    assert model.results()[0].endswith("[Files: modified 0.txt, modified .git/.]")

    report = await desk.undo(task)

    assert (git("log --format=%s"), git("status --porcelain"), report.kept) == ("first\n", "", ())


@pytest.mark.parametrize("agents", ["git commit -qam agent", "git add 0.txt"])
@pytest.mark.parametrize("users", ["commit -q --allow-empty -m user", "tag kept", "stash -q"])
async def test_undo_never_breaks_a_repository_that_was_used_since(
    desk, model, git, workspace, repository, agents, users
):
    task = await did(desk, model, f"echo b >> 0.txt; {agents}")
    git(users)

    await desk.undo(task)

    git("fsck --full")
    assert (workspace / "0.txt").read_text() == "0\n"


@pytest.mark.parametrize("used", [False, True])
async def test_a_repository_that_the_task_made_goes_whole_or_stays_whole(desk, model, git, workspace, used):
    task = await did(
        desk, model, "mkdir app; cd app; echo a > a; git init -q; git add a; git commit -qm agent"
    )
    if used:
        git("-C app tag kept")

    report = await desk.undo(task)

    if used:
        assert git("-C app show kept:a") == "a\n"
        assert [file.path for file in report.kept] == ["app", "app/.git"]
    else:
        assert not list(workspace.iterdir())


async def test_packing_a_repository_asks_nothing_but_gutting_it_does(desk, model, git, repository):
    model.script(call("run_command", command="rm -r .git/objects/??"), say("No."))
    await desk.deny(await desk.run())

    assert outcomes(await did(desk, model, "git gc -q")) == ["done"]
    git("fsck --full")
