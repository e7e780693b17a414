"""Starting a program, and finding the window that it shows."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from deskhand.core.errors import DeskhandError
from deskhand.host.desktop.controls import Window
from deskhand.host.desktop.seat import Seat
from deskhand.host.shell.environment import looks_secret

_PATIENCE_SECONDS = 60


async def open_program(seat: Seat, words: list[str], folder: str, halt: asyncio.Event) -> Window:
    before, began = {each.key: each.title for each in await seat.windows()}, time.time()
    ended = await asyncio.to_thread(seat.private.launch, words) if seat.private else _launch(words, folder)
    name = os.path.basename(words[0]).lower()

    async def shown() -> list[Window]:
        """A program that runs already is handed the file, and may show it in a window that it has."""
        changed = (each for each in await seat.windows() if before.get(each.key) != each.title)
        return [
            each
            for each in changed
            if not each.notification
            and (name in each.program or (each.key not in before and (seat.private or _younger(each, began))))
        ]

    while not halt.is_set() and time.time() < began + _PATIENCE_SECONDS:
        last_words, windows = ended(), await shown()
        if not windows and last_words is None:
            await asyncio.sleep(0.1)
            continue
        await seat.settle(windows[-1].pid if windows else None, halt)
        if windows := await shown():  # The first may have been only a greeting.
            return windows[-1]
        if last_words is not None:
            raise DeskhandError(f"{words[0]} ended and showed no window. {last_words}".strip())
    raise DeskhandError(f"{words[0]} has shown no window yet. Call desktop_open again to give it more time.")


def _launch(words: list[str], folder: str) -> Callable[[], str | None]:
    """On the user's desktop, where it is theirs and outlives the task."""
    if sys.platform == "darwin":
        words = ["/usr/bin/open", "-a", *words]
    elif not shutil.which(words[0]) and not os.path.isfile(os.path.join(folder, words[0])):
        raise DeskhandError(f"There is no program {words[0]} here.")
    env = {name: value for name, value in os.environ.items() if not looks_secret(name, value)}
    nowhere = subprocess.DEVNULL
    started = subprocess.Popen(
        words, cwd=folder, env=env, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
    )
    # Many hand over to another process, and end at once.
    return lambda: f"Its exit code is {code}." if (code := started.poll()) else None


def _younger(window: Window, moment: float) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(window.pid).create_time() > moment - 2
    return False
