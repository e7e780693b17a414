import asyncio
import fcntl
import shlex
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from deskhand.host.shell.confinement import Confinement
from deskhand.host.shell.process import Process, start

PATIENCE = 60


@dataclass
class Ran:
    output: str
    code: int | None
    left_children: bool
    refused: tuple[str, ...]


@dataclass
class Shell:
    """Runs commands in a workspace of a made-up home folder."""

    home: Path
    sandboxed: bool = True
    started: list[Process] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.workspace = self.home / "workspace"
        self.data = self.home / ".local" / "share" / "deskhand"
        self.temp = self.data / "temp"
        self.workspace.mkdir(parents=True)
        self.temp.mkdir(parents=True)

    def confinement(self, **changes) -> Confinement:
        usual = Confinement(
            (str(self.workspace), str(self.temp)), (), (str(self.data),), (str(self.data),), None
        )
        lists = {name: tuple(map(str, paths)) for name, paths in changes.items() if name != "may_reach"}
        return replace(usual, **changes | lists)

    async def start(self, command: str, **changes) -> Process:
        confinement = self.confinement(**changes) if self.sandboxed else None
        process = await start(command, cwd=str(self.workspace), temp=str(self.temp), confinement=confinement)
        self.started.append(process)
        return process

    async def run(self, command: str, **changes) -> Ran:
        process = await self.start(command, **changes)
        assert await process.wait(PATIENCE)
        return Ran(process.take_output(), process.exit_code, process.left_children, process.refused)

    async def python(self, code: str, **changes) -> Ran:
        return await self.run(f"python -c {shlex.quote(code)}", **changes)

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(PATIENCE):
            while not condition():  # noqa: ASYNC110 (another process brings it about)
                await asyncio.sleep(0.01)

    def holding_lock(self, command: str) -> str:
        """Makes the processes of `command` visible from outside: they hold a lock while any of them lives."""
        return f"exec 9>lock; flock 9; {command}"

    def lock_is_free(self) -> bool:
        with (self.workspace / "lock").open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True


@pytest.fixture
async def shell(tmp_path: Path) -> AsyncIterator[Shell]:
    shell = Shell(tmp_path.resolve() / "home")
    yield shell
    for process in shell.started:
        await process.kill()


@pytest.fixture(params=["sandboxed", "unsandboxed"])
def any_shell(shell: Shell, request: pytest.FixtureRequest) -> Shell:
    shell.sandboxed = request.param == "sandboxed"
    return shell
