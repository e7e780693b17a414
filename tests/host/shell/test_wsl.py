"""Both halves of the Windows sandbox on Linux, with scripts in the place of wsl.exe and wslpath."""

import os
import sys
from contextlib import ExitStack

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.host.shell import process, wsl
from deskhand.host.shell.confinement import Confinement

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the inner half needs bubblewrap")


@pytest.fixture
def windows(tmp_path, shell, monkeypatch):
    programs = tmp_path / "System32"
    programs.mkdir()
    scripts = {
        "wsl.exe": 'shift 3; exec "$@"',
        "wslpath": f'case $2 in C:*) echo {shell.home}/;; /*) echo "$2";; *) echo /;; esac',
        "python3": f'exec {sys.executable} -S "$@"',
    }
    for name, text in scripts.items():
        (programs / name).write_text(f"#!/bin/sh\n{text}\n")
        (programs / name).chmod(0o755)
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    monkeypatch.setenv("PATH", f"{programs}:{os.defpath}")
    monkeypatch.setattr(process, "system_sandbox", lambda: wsl)


async def test_windows_paths_are_translated_and_confined(shell, windows):
    (shell.home / "my notes").mkdir()

    ran = await shell.run(
        "touch a '../my notes/b'; sleep 300 & exit 3", writable=[r"C:\my notes"], readable=[r"C:\workspace"]
    )

    assert "'a': Read-only file system" in ran.output
    assert (ran.code, ran.left_children) == (3, True)
    assert (shell.home / "my notes" / "b").exists()


async def test_a_stop_crosses_into_the_distribution(shell, windows):
    running = await shell.start(shell.holding_lock("sleep 300 & touch ready; sleep 300"))
    await shell.until((shell.workspace / "ready").exists)

    await running.kill()

    assert shell.lock_is_free()


def test_a_workspace_that_holds_deskhands_data_is_refused(windows):
    data = r"C:\Users\me\AppData\Local\deskhand"
    confinement = Confinement((r"c:\users\ME",), (), (data,), (data,), None)

    with pytest.raises(DeskhandError, match="cannot protect"):
        wsl.prepare("ls", r"C:\Users\me", data, confinement, ExitStack())


def test_a_missing_wsl_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))

    with pytest.raises(DeskhandError, match="wsl --install"):
        wsl.prepare("ls", "C:\\", "C:\\", Confinement((), (), (), (), None), ExitStack())
