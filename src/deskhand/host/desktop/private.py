"""A desktop of the task's own: a display, a bus and the programs, all in one sandbox.

Its sockets lie in the sandbox's own /tmp, where no command sees them and nothing is left behind.
"""

import asyncio
import os
import secrets
import shlex
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from deskhand.core.effects import Reach
from deskhand.core.errors import DeskhandError
from deskhand.host.desktop.programs import program_of
from deskhand.host.permit import Permit
from deskhand.host.shell.confinement import Confinement, MayReach
from deskhand.host.shell.environment import Additions
from deskhand.host.shell.launch import system_program
from deskhand.host.shell.own_address import short_of_the_server
from deskhand.host.shell.process import Process, start
from deskhand.host.shell.sandbox import sandbox_problem
from deskhand.host.site import within_any

if TYPE_CHECKING:
    from deskhand.host.desktop.x11 import Server

_HERE = Path(__file__).resolve().parent
_PACKAGES = {"Xvfb": "xvfb", "dbus-daemon": "dbus", "openbox": "openbox"}
_REGISTRIES = (
    "/usr/libexec",
    "/usr/lib/at-spi2-core",
    "/usr/lib/at-spi2",
    "/usr/libexec/at-spi2",
    "/usr/lib",
)
_SCHEME = b"MIT-MAGIC-COOKIE-1"
_READY = "deskhand:ready"
_START_SECONDS = 60
_VARIABLES = {
    **dict.fromkeys(
        ("ACCESSIBILITY_ENABLED", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "GNOME_ACCESSIBILITY"), "1"
    ),
    "GSETTINGS_BACKEND": "keyfile",
    "GIO_USE_VFS": "local",
    "GSK_RENDERER": "cairo",
    "SAL_USE_VCLPLUGIN": "gtk3",
    "TERM": "xterm",
}


def problem() -> str | None:
    """None where it can run, or else why not and how to mend that."""
    if sys.platform != "linux":
        return "A private desktop needs Linux."
    lacking = [package for program, package in _PACKAGES.items() if not system_program(program)]
    if lacking := lacking + ([] if _registry() else ["at-spi2-core"]):
        return f"A private desktop needs more programs. Install them: `sudo apt install {' '.join(lacking)}`."
    return "A private desktop needs the sandbox." if sandbox_problem() else None


def _registry() -> str | None:
    return next(filter(os.path.exists, (f"{folder}/at-spi2-registryd" for folder in _REGISTRIES)), None)


@dataclass
class _Gate:
    may_reach: MayReach = lambda *_: False


class Private:
    def __init__(
        self, process: Process, cookie: bytes, workspace: str, confinement: Confinement, gate: _Gate
    ) -> None:
        self._confinement, self._gate = confinement, gate
        self._hosts: tuple[Reach, ...] = ()
        self._refused: set[str] = set()
        self.process, self.id = process, secrets.token_hex(4)
        self._cookie, self._workspace = cookie, workspace
        [self._first] = psutil.Process(process.pid).children()
        while self._first.name() == "bwrap":  # An account's may lie within a second.
            [self._first] = self._first.children()
        self._own = {self._first, *self._first.children(recursive=True)}
        # Programs could put links in place of these, so each is opened before the first of them runs.
        self.root = f"/proc/{self._first.pid}/root"
        self._bus = os.open(f"{self.root}/tmp/desktop/bus", os.O_PATH)
        self.bus_address = f"unix:path=/proc/self/fd/{self._bus}"
        self._launcher = os.open(f"{self.root}/tmp/desktop/launch", os.O_WRONLY)
        self.frozen = False

    @classmethod
    async def started(cls, workspace: str, home: str, confinement: Confinement) -> "Private":
        if trouble := await asyncio.to_thread(problem):
            raise DeskhandError(trouble)
        if within_any("/tmp", (*confinement.writable, *confinement.readable)):
            raise DeskhandError("A private desktop cannot run in a workspace that takes in all of /tmp.")
        cookie = secrets.token_bytes(16)
        fields = (struct.pack(">H", len(each)) + each for each in (b"", b"0", _SCHEME, cookie))
        authority = "".join(f"\\{byte:03o}" for byte in b"\xff\xff" + b"".join(fields))
        # Not as an argument, which every user of the machine can read.
        added = Additions(variables={**_VARIABLES, "DESKTOP_AUTHORITY": authority})
        command = shlex.join(["exec", "sh", f"{_HERE}/private.sh", str(_registry()), str(_HERE)])
        gate = _Gate()
        confinement = replace(confinement, may_reach=lambda *to: gate.may_reach(*to))
        process = await start(command, cwd=workspace, temp=home, confinement=confinement, additions=added)
        try:
            await _until_ready(process)
            return cls(process, cookie, workspace, confinement, gate)
        except BaseException:
            await process.kill()
            raise

    def connect(self) -> "Server":
        import xcffib

        from deskhand.host.desktop.x11 import Server

        with socket.socket(socket.AF_UNIX) as way:
            way.connect(f"{self.root}/tmp/.X11-unix/X0")
            connection = xcffib.Connection(fd=way.detach(), auth=_SCHEME + b":" + self._cookie)
        server = Server(connection, partial(program_of, proc=f"{self.root}/proc"), self.id)
        server.keep_apart()
        return server

    def keeps_to(self, confinement: Confinement) -> bool:
        """Its mounts were made when it started."""
        now, then = confinement, self._confinement
        kept = {*now.hidden} <= {*then.hidden} and {*now.readable} <= {*then.readable}
        return kept and now.writable == then.writable

    def allow(self, permit: Permit) -> None:
        """The hosts that a step named stay open, under the rules of each later one."""
        named = tuple(effect for effect in permit.order.effects if isinstance(effect, Reach))
        self._hosts = tuple(dict.fromkeys(self._hosts + named))
        order = replace(permit.order, effects=self._hosts)
        self._gate.may_reach = short_of_the_server(
            replace(permit, order=order).may_reach, permit.site.folders
        )

    def newly_refused(self) -> tuple[str, ...]:
        new = tuple(host for host in self.process.refused if host not in self._refused)
        self._refused.update(new)
        return new

    def launch(self, words: list[str]) -> Callable[[], str | None]:
        """Returns what tells its last words, once it has ended."""
        self.process.take_output()
        mark, said = f"deskhand:ended:{secrets.token_hex(4)}", [""]
        line = f"cd {shlex.quote(self._workspace)} && (exec {shlex.join(words)}); echo {mark}"
        # One line, whatever the words hold.
        escaped = "".join(f"\\{byte:03o}" for byte in os.fsencode(line))
        others = set(self.programs())
        os.write(self._launcher, f"eval \"$(printf '{escaped}')\"\n".encode())

        def ended() -> str | None:
            said[0] = (said[0] + self.process.take_output())[-2000:]
            last, over, _ = said[0].partition(mark)
            return " ".join(last.split())[-300:] if over and set(self.programs()) <= others else None

        return ended

    def everything(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return self._first.children(recursive=True)
        return []

    def programs(self) -> list[psutil.Process]:
        return [each for each in self.everything() if each not in self._own and _lives(each)]

    def freeze(self) -> None:
        """Again and again, since one may start another just before it is stopped."""
        self.frozen, stopped = True, set[psutil.Process]()
        while running := set(self.programs()) - stopped:
            for process in running:
                with suppress(psutil.Error):
                    process.suspend()
            stopped |= running

    def thaw(self) -> None:
        self.frozen = False
        for process in self.programs():
            with suppress(psutil.Error):
                process.resume()

    async def end(self) -> None:
        """By force, since a program that is asked to end may save files, in no step."""
        with suppress(psutil.Error):
            self._first.kill()
        await self.process.kill()
        os.close(self._launcher)
        os.close(self._bus)


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    return False


async def _until_ready(process: Process) -> None:
    said = ""
    for _ in range(_START_SECONDS * 50):
        ended = await process.wait(0.02)
        if _READY in (said := said + process.take_output()):
            return
        if ended:
            break
    raise DeskhandError(f"The private desktop did not start. {' '.join(said.split())[-300:]}".strip())
