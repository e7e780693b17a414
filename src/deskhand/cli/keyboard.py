"""What the user types while a task runs."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_line(heard: Callable[[str], None]) -> Iterator[None]:
    """Windows has no way to wait on its console here, so there one interjects from another window."""
    if sys.platform == "win32":
        yield
        return
    loop, keyboard = asyncio.get_running_loop(), sys.stdin.fileno()

    def read() -> None:
        if not (data := os.read(keyboard, 1 << 16)):
            loop.remove_reader(keyboard)
        elif line := data.decode(errors="replace").strip():
            heard(line)

    loop.add_reader(keyboard, read)
    try:
        yield
    finally:
        loop.remove_reader(keyboard)


@contextmanager
def on_ctrl_c(pressed: Callable[[], None]) -> Iterator[None]:
    """A second press is Python's own, and leaves at once."""
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        signal.signal(signal.SIGINT, before)
        loop.call_soon_threadsafe(pressed)

    before = signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def discard_typed_ahead() -> None:
    """A stray "y" must not approve a request that has not been shown yet."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
