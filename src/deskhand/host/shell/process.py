"""A running command."""

import asyncio
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, cast

from deskhand.core import fencing
from deskhand.core.errors import DeskhandError
from deskhand.host.shell.confinement import Confinement, Share
from deskhand.host.shell.environment import NOTHING, Additions, unsandboxed_environment
from deskhand.host.shell.installation import PACKAGE
from deskhand.host.shell.kept import kept, unsandboxed
from deskhand.host.shell.launch import LEFT_CHILDREN, Launch
from deskhand.host.shell.output import Output
from deskhand.host.shell.sandbox import sandbox_problem, system_sandbox

if TYPE_CHECKING:
    from deskhand.host.shell.proxy import Proxy

# Linux allows one argument 128 KiB.
MAX_COMMAND_BYTES = 128_000
_POLITE_SECONDS = 0.5
_FORCE_SECONDS = 10
_DRAIN_SECONDS = 2
_WATCH_SECONDS = 2

Sink = Callable[[bytes], None]


class _Supervisor(asyncio.SubprocessProtocol):
    def __init__(self, sink: Sink | None) -> None:
        self.output, self.report = Output(), Output()
        self.sink = sink or self.output.add
        loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[None] = loop.create_future()
        self.drained: asyncio.Future[None] = loop.create_future()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        (self.sink if fd == 1 else self.report.add)(data)

    def process_exited(self) -> None:
        self.exited.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set_result(None)


class Process:
    def __init__(
        self,
        transport: asyncio.SubprocessTransport,
        supervisor: _Supervisor,
        launch: Launch,
        proxy: "Proxy | None",
        share: Share | None,
        held: ExitStack,
    ) -> None:
        self.exit_code: int | None = None
        self.pid = transport.get_pid()
        """Its supervisor's."""
        self.left_children = False
        """The shell exited while children still ran, and they were ended."""
        self._transport, self._supervisor, self._launch, self._proxy = transport, supervisor, launch, proxy
        self._stop_wanted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._life = asyncio.create_task(self._live(share, held))

    @property
    def refused(self) -> tuple[str, ...]:
        """The hosts that the proxy refused."""
        return tuple(self._proxy.refused) if self._proxy else ()

    async def wait(self, timeout: float | None) -> bool:
        """True once the whole tree has ended and its output is in. False leaves it running."""
        await asyncio.wait([self._life], timeout=timeout)
        if not self._life.done():
            return False
        self._life.result()
        return True

    async def wait_unless(self, halt: asyncio.Event, timeout: float) -> bool:
        """As `wait`, but False as soon as `halt` is set."""
        exited, halted = asyncio.create_task(self.wait(timeout)), asyncio.create_task(halt.wait())
        try:
            await asyncio.wait((exited, halted), return_when=asyncio.FIRST_COMPLETED)
            return exited.done() and exited.result()
        finally:
            exited.cancel()
            halted.cancel()

    async def kill(self) -> None:
        """Ends the whole tree. That goes on even if the caller is cancelled."""
        if not self._stop_wanted.done():
            self._stop_wanted.set_result(None)
        await self.wait(None)

    def take_output(self) -> str:
        """Both streams as they were interleaved, since the last take."""
        return self._supervisor.output.take(final=self._life.done())

    async def _live(self, share: Share | None, held: ExitStack) -> None:
        exited = self._supervisor.exited
        with held:
            try:
                await self._watch(share)
            finally:
                # Also reached when the event loop shuts down with the command still running.
                stopped = not exited.done()
                if stopped:
                    await self._stop()
                await self._collect(stopped)

    async def _watch(self, share: Share | None) -> None:
        """Until it exits or has to be stopped. The system limits only each process, and not their sum."""
        ends, pause = [self._supervisor.exited, self._stop_wanted], _WATCH_SECONDS if share else None
        while not (await asyncio.wait(ends, timeout=pause, return_when=asyncio.FIRST_COMPLETED))[0]:
            from deskhand.host.shell.memory import used_by

            if share and await asyncio.to_thread(used_by, self.pid) > share.memory:
                said = f"[Ended: it used over {share.memory >> 20:,} MiB of memory, this server's limit.]\n"
                self._supervisor.report.add(said.encode())
                return

    async def _stop(self) -> None:
        exited, stop = self._supervisor.exited, self._launch.stop
        if stdin := self._transport.get_pipe_transport(0):
            stdin.close()
        if stop:
            stop(False)
        await asyncio.wait([exited], timeout=_POLITE_SECONDS)
        for _ in range(_FORCE_SECONDS * 10):
            if exited.done():
                return
            if stop:
                stop(True)
            await asyncio.wait([exited], timeout=0.1)
        self._transport.close()
        await asyncio.wait([exited])

    async def _collect(self, stopped: bool) -> None:
        if stdin := self._transport.get_pipe_transport(0):
            stdin.close()
        if not self._supervisor.drained.done():
            # An unsandboxed command can have passed its output on to a service that keeps it open.
            await asyncio.wait([self._supervisor.drained], timeout=_DRAIN_SECONDS)
        self._transport.close()
        if self._proxy:
            await self._proxy.close()
        report = self._supervisor.report.take(final=True)
        self.left_children = not stopped and LEFT_CHILDREN in report
        # A shell remarks on a child that was ended by a signal, which is no news after a stop.
        remarks = (LEFT_CHILDREN, "", *(("Terminated",) if stopped else ()))
        said = "".join(f"{line}\n" for line in report.splitlines() if line not in remarks)
        self._supervisor.sink(said.encode())
        code = self._transport.get_returncode() or 0
        self.exit_code = 128 - code if code < 0 else code


async def start(
    command: str, *, cwd: str, temp: str, confinement: Confinement | None, additions: Additions = NOTHING
) -> Process:
    """Starts a command, unsandboxed when there is no confinement."""
    _check(command, cwd)
    return await _launch(lambda held: _prepare(command, cwd, temp, confinement, held, additions), confinement)


async def start_program(
    argv: list[str], confinement: Confinement | None, sink: Sink | None = None
) -> Process:
    """Starts a program of Deskhand's own, which needs no workspace. A `sink` gets its output as it comes."""
    if not confinement:
        return await _launch(lambda _: kept(argv, PACKAGE, unsandboxed_environment()), None, sink)
    _check(command := shlex.join(argv), PACKAGE)
    return await _launch(
        lambda held: _prepare(command, PACKAGE, PACKAGE, confinement, held), confinement, sink
    )


async def _launch(
    prepare: Callable[[ExitStack], Launch], confinement: Confinement | None, sink: Sink | None = None
) -> Process:
    with ExitStack() as held:
        try:
            launch = prepare(held)
            transport, supervisor = await _spawn(launch, sink)
        except OSError as error:
            raise DeskhandError(f"The command could not be started: {error}") from error
        share = confinement.share if confinement else None
        return Process(transport, supervisor, launch, _proxy(launch, confinement), share, held.pop_all())


def _check(command: str, cwd: str) -> None:
    try:
        size = len(command.encode())
    except UnicodeEncodeError:
        raise DeskhandError(
            "The command holds half of a surrogate pair. Write the character whole."
        ) from None
    if size > MAX_COMMAND_BYTES:
        raise DeskhandError(
            f"The command has {size:,} bytes and the limit is {MAX_COMMAND_BYTES:,}. "
            "Write it to a file and run that."
        )
    if "\0" in command:
        raise DeskhandError(r"A command cannot hold a NUL character. Use an escape, as in printf '\0'.")
    if not os.path.isdir(cwd):
        raise DeskhandError(f"The folder {cwd} does not exist, so no command can run in it.")


def _prepare(
    command: str,
    cwd: str,
    temp: str,
    confinement: Confinement | None,
    held: ExitStack,
    additions: Additions = NOTHING,
) -> Launch:
    problem = sandbox_problem()
    if confinement is None:
        # Where there is no sandbox, this is the only way to the Python that has the office libraries.
        return unsandboxed(command, cwd, own_python=problem is not None, additions=additions)
    if problem:
        raise DeskhandError(problem)
    return system_sandbox().prepare(command, cwd, temp, confinement, held, additions)


async def _spawn(launch: Launch, sink: Sink | None) -> tuple[asyncio.SubprocessTransport, _Supervisor]:
    fencing.check()
    no_console = 0
    if sys.platform == "win32":
        no_console = subprocess.CREATE_NO_WINDOW
    transport, supervisor = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Supervisor(sink),
        *launch.argv,
        env=launch.env,
        stdin=launch.stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        pass_fds=launch.pass_fds,
        start_new_session=True,
        creationflags=no_console,
    )
    if stdin := transport.get_pipe_transport(0):
        cast(asyncio.WriteTransport, stdin).write(launch.request)
    return transport, supervisor


def _proxy(launch: Launch, confinement: Confinement | None) -> "Proxy | None":
    if not (launch.proxy_socket and confinement and confinement.may_reach):
        return None
    from deskhand.host.shell.proxy import Proxy

    return Proxy(launch.proxy_socket, confinement.may_reach, signings=confinement.signings)
