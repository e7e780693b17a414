"""Deskhand as users get it: built by its own hook from a git URL, and run from outside the checkout."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.scripted import call, say

CHECKOUT = Path(__file__).resolve().parents[2]


def run(*command, cwd=None, **variables):
    process = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in found}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A repository of what the sdist holds, so that both are tried, with changes that are not committed."""
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "hatchling", "build", "--target", "sdist", "--directory", folder, cwd=CHECKOUT)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if "node_modules" in name or "/static/" in name]
        sdist.extractall(folder / "unpacked", filter="data")
    [source] = (folder / "unpacked").iterdir()
    for command in (
        "init",
        "add --all",
        "-c user.name=Test -c user.email=test@example.invalid commit -m All",
    ):
        run("git", *command.split(), cwd=source, GIT_CONFIG_GLOBAL=os.devnull)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--no-cache-dir"]
    run(
        *(
            sys.executable,
            "-m",
            "pip",
            "install",
            *options,
            "--target",
            folder / "site",
            f"git+{source.as_uri()}",
        ),
        PATH=os.pathsep.join([*os.get_exec_path(), str(CHECKOUT / "web/.tools/node/bin")]),
        npm_config_prefer_offline="true",
    )
    shutil.rmtree(source)
    return folder / "site"


@pytest.mark.timeout(600)
async def test_it_runs_a_task_in_the_app(installed, model, serve, browser, workspace, monkeypatch):
    sources = {path for path in files_in(CHECKOUT / "src/deskhand") if not path.startswith("server/static/")}
    assert sources - files_in(installed / "deskhand") == set()
    (installed / "deskhand/server/static/which.txt").write_text("the installed one")
    monkeypatch.setenv("PYTHONPATH", str(installed))
    model.script(call("run_command", command="python -c 'print(6 * 7)'"), say("It is **forty-two**."))

    page = await browser.open(serve())
    assert await page.evaluate("fetch('/which.txt').then(answer => answer.text())") == "the installed one"
    await page.get_by_label("Message", exact=True).fill("Multiply six by seven")
    await page.keyboard.press("Enter")

    await expect(page.get_by_text("It is forty-two.")).to_be_visible()
    assert "42" in model.results()[0]
