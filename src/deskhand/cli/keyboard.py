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


def half_typed() -> str:
    """The line that the user is in the middle of. Whole lines go: a stray "y" must approve nothing."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
        return ""
    import termios

    keyboard = sys.stdin.fileno()
    before, instant = termios.tcgetattr(keyboard), termios.tcgetattr(keyboard)
    instant[3] &= ~termios.ICANON
    instant[6][termios.VMIN] = instant[6][termios.VTIME] = 0
    termios.tcsetattr(keyboard, termios.TCSANOW, instant)
    try:
        typed = os.read(keyboard, 1 << 16).decode(errors="ignore")
    finally:
        termios.tcsetattr(keyboard, termios.TCSAFLUSH, before)
    return "".join(filter(str.isprintable, typed.rpartition("\n")[2]))
