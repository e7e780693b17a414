"""Adding packages to a workspace's own environment."""

import asyncio
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from deskhand.blobs.disk import sync_paths
from deskhand.core.effects import Install
from deskhand.core.errors import DeskhandError
from deskhand.core.orders import AddPackages, Report
from deskhand.core.wording import listed
from deskhand.host.environments import conda, npm, pip
from deskhand.host.environments.activation import additions
from deskhand.host.environments.generations import Environment, Generation, Package
from deskhand.host.environments.reaching import Reaching
from deskhand.host.environments.recipe import Places, Recipe
from deskhand.host.permit import Permit
from deskhand.host.shell.confinement import Confinement
from deskhand.host.shell.environment import Additions
from deskhand.host.shell.process import start
from deskhand.host.shell.sandbox import sandbox_problem
from deskhand.host.site import within

SECONDS = 1800.0

_NAME = re.compile(r"(@?[\w./-]+)(\[.*\])?")
_INSTALLED = re.compile(r"^installed (\S+) ([\w.+!-]{1,64})$", re.MULTILINE | re.ASCII)
_CONFLICT = re.compile(r"^.* requires .*, but you have .*$", re.MULTILINE)
_PINNED = {"pip": pip.pinned, "npm": npm.pinned, "conda": conda.pinned}
_LAST_WORDS = 2500
_NOT_FOUND = 127


async def install(permit: Permit, action: AddPackages, halt: asyncio.Event) -> Report:
    if any(Install(action.source, name) not in permit.order.effects for name in action.names):
        raise DeskhandError("These are not the packages that were checked, so nothing was installed.")
    problem = await asyncio.to_thread(sandbox_problem)
    if problem or sys.platform == "win32":
        raise DeskhandError(
            "Installers run only in a sandbox that has a network, and this computer has none. With an "
            "`unsandboxed` command, make a .venv or node_modules in the workspace and install there."
        )
    environment = Environment.of(permit.site.folders, permit.site.workspace)
    while not halt.is_set():
        with environment.try_lock() as locked:
            if locked:
                return await _install_alone(permit, action, environment, halt)
        await asyncio.sleep(0.1)
    raise DeskhandError("It was stopped while it waited for another install, and nothing was installed.")


async def _install_alone(
    permit: Permit, action: AddPackages, environment: Environment, halt: asyncio.Event
) -> Report:
    current = environment.current()
    downloads = environment.root / "downloads" / action.source
    downloads.mkdir(parents=True, exist_ok=True)
    target, temp = (
        tempfile.mkdtemp(prefix=f"{kind}-", dir=environment.root) for kind in (action.source, "tmp")
    )
    try:
        build = _Build(permit, action, current, Places(target, temp, str(downloads)), halt)
        generation, report = await build.run()
        await asyncio.to_thread(_make_durable, target)
        environment.switch(generation)
        return report
    except DeskhandError as error:
        raise DeskhandError(
            f"{error}\n[Nothing was installed, and earlier packages are as they were.]"
        ) from None
    finally:
        await asyncio.to_thread(environment.sweep)


@dataclass(frozen=True)
class _Build:
    permit: Permit
    action: AddPackages
    current: Sequence[Generation]
    places: Places
    halt: asyncio.Event

    async def run(self) -> tuple[Generation, Report]:
        source = self.action.source
        asked = [_package(name) for name in self.action.names]
        replaced = {self._key(package.name) for package in asked}
        earlier = (package for each in self.current if each.source == source for package in each.packages)
        kept = [package for package in earlier if self._key(package.name) not in replaced]
        wanted = [*map(_PINNED[source], kept), *self.action.names]
        plan = await self._recipe(wanted, [package.name for package in (*kept, *asked)])
        said = await self._run(plan.install, plan)
        versions = {
            self._key(name): version for name, version in _INSTALLED.findall(await self._run(plan.probe))
        }
        if absent := [each.name for each in (*kept, *asked) if self._key(each.name) not in versions]:
            raise DeskhandError(f"{source} reported success, but {listed(absent)} is not there.")
        added = [Package(each.name, versions[self._key(each.name)], each.extras) for each in asked]
        names = ", ".join(f"{each.name} {each.version}" for each in added)
        lines = (
            f"Installed {names}, for every command in this workspace.",
            plan.note,
            *_CONFLICT.findall(said),
        )
        report = Report("\n".join(filter(None, lines)), verified=f"{names}: found in the new environment")
        return Generation(source, self.places.target, (*kept, *added)), report

    def _key(self, name: str) -> str:
        return re.sub(r"[-_.]+", "-", name.lower()) if self.action.source == "pip" else name.lower()

    async def _recipe(self, wanted: list[str], names: list[str]) -> Recipe:
        match self.action.source:
            case "pip":
                return await asyncio.to_thread(pip.recipe, wanted, names, self.places)
            case "npm":
                return npm.recipe(wanted, names, self.places, await self._run(npm.SETTINGS))
            case "conda":
                return await asyncio.to_thread(conda.recipe, wanted, self.places, self.permit.site)

    async def _run(self, command: str, plan: Recipe | None = None) -> str:
        """Only with a `plan` has it the network and the user's settings."""
        # An npm or a compiler may have come from conda.
        runtimes = [g for g in self.current if g.source == "conda" != self.action.source and g.usable]
        added = additions(runtimes)
        with tempfile.TemporaryDirectory(dir=Path(self.places.temp).parent, prefix="tmp-") as fresh:
            temp = self.places.temp if plan else fresh
            process = await start(
                command,
                cwd=temp,
                temp=temp,
                confinement=self._confinement(temp, [each.folder for each in runtimes], plan),
                additions=Additions(added.programs, {**added.variables, **(plan.variables if plan else {})}),
            )
            try:
                exited = await process.wait_unless(self.halt, SECONDS)
            finally:
                await process.kill()
        said = plan.without_secrets(process.take_output()) if plan else process.take_output()
        if not exited:
            late = f"The install took more than {SECONDS:g} s, which is the limit."
            raise DeskhandError("The install was stopped by the user." if self.halt.is_set() else late)
        if process.exit_code == _NOT_FOUND and command == npm.SETTINGS:
            raise DeskhandError('The sandbox has no npm. First install nodejs with source="conda".')
        if process.exit_code:
            closed = process.refused and f"It may not reach {listed(process.refused)}: denied, or not public."
            lines = (said[-_LAST_WORDS:].strip(), closed, plan and plan.secrets and plan.note)
            raise DeskhandError("\n".join(line for line in lines if isinstance(line, str) and line))
        return said

    def _confinement(self, temp: str, runtimes: list[str], plan: Recipe | None) -> Confinement:
        site, home = self.permit.site, os.path.realpath(os.path.expanduser("~"))
        lent = [
            path
            for path in (plan.readable if plan else ())
            if os.path.exists(path) and not within(home, path) and not within(path, site.workspace)
        ]
        return Confinement(
            writable=(self.places.target, temp, *([self.places.downloads] if plan else [])),
            readable=(*runtimes, *lent),
            hidden=(*site.private, site.workspace),
            fixed=site.private,
            may_reach=Reaching(self.permit.order.policy, plan.indexes) if plan else None,
        )


def _package(wanted: str) -> Package:
    if not (found := _NAME.match(wanted)):
        raise DeskhandError(f"{wanted} is not a package's name.")
    return Package(found[1], "", found[2] or "")


def _make_durable(folder: str) -> None:
    """The record must not outlast, in a power cut, the files that it names."""
    files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    plain = (path for path in files if not os.path.islink(path) and os.path.isfile(path))
    sync_paths([folder, *(path for path in plain if os.access(path, os.R_OK))])
