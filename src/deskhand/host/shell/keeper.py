"""A program that supervises a command where no process namespace does it.

It reads one line of JSON, runs what that names, and ends the whole tree when the shell exits or its own
standard input closes. That also happens when Deskhand is killed.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

MARK = "COMMAND_TREE"
_PR_SET_CHILD_SUBREAPER = 36
_LINGER_SECONDS = 0.1
_POLITE_SECONDS = 0.5
_FORCE_SECONDS = 5


def main() -> int:
    request = json.loads(sys.stdin.buffer.readline())
    mark = os.urandom(8).hex()
    _adopt_orphans()
    shell = _spawn(request, mark)
    over = threading.Event()
    for wait in (shell.wait, _wait_for_stop):
        threading.Thread(target=_then_set, args=(wait, over), daemon=True).start()
    over.wait()
    left_children = shell.returncode is not None and not _ends_within(_LINGER_SECONDS, shell.pid, mark)
    _end_tree(shell.pid, mark)
    if left_children:
        print(request["left_children"], file=sys.stderr)
    code = shell.wait()
    return 128 - code if code < 0 else code


def is_stray(process: psutil.Process, session: int, mark: str) -> bool:
    """Whether a process came from the command although its line of parents is broken."""
    with suppress(psutil.Error, OSError):
        if sys.platform != "win32" and os.getsid(process.pid) == session:
            return True
        return process.environ().get(MARK) == mark
    return False


def _adopt_orphans() -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _spawn(request: dict[str, Any], mark: str) -> subprocess.Popen[bytes]:
    shell = subprocess.Popen(
        request["argv"],
        cwd=request["cwd"],
        env=request["env"] | {MARK: mark},
        stdin=subprocess.PIPE if request["input"] else subprocess.DEVNULL,
        stdout=sys.stdout,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    if shell.stdin:
        with suppress(OSError), shell.stdin:
            shell.stdin.write(request["input"].encode())
    return shell


def _wait_for_stop() -> None:
    # A daemon thread that held the lock of sys.stdin would abort Python at its exit.
    os.read(0, 1)


def _then_set(wait: Callable[[], object], over: threading.Event) -> None:
    wait()
    over.set()


def _end_tree(session: int, mark: str) -> None:
    tree = _tree(session, mark)
    for process in tree:
        with suppress(psutil.Error):
            process.terminate()
    if not tree or _ends_within(_POLITE_SECONDS, session, mark):
        return
    deadline = time.monotonic() + _FORCE_SECONDS
    while (tree := _tree(session, mark)) and time.monotonic() < deadline:
        for process in tree:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.005)
    if tree:
        print(f"These processes could not be ended: {[process.pid for process in tree]}", file=sys.stderr)


def _ends_within(seconds: float, session: int, mark: str) -> bool:
    deadline = time.monotonic() + seconds
    while _tree(session, mark):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _tree(session: int, mark: str) -> list[psutil.Process]:
    tree = set(psutil.Process().children(recursive=True))
    if sys.platform != "linux":
        tree |= {process for process in psutil.process_iter() if is_stray(process, session, mark)}
    return [process for process in tree if _runs(process)]


def _runs(process: psutil.Process) -> bool:
    try:
        # Windows gives this program a console host as a child, which is not the command's.
        return process.status() != psutil.STATUS_ZOMBIE and process.name() != "conhost.exe"
    except psutil.Error:
        return False


if __name__ == "__main__":
    sys.exit(main())
