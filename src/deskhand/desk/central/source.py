"""policy.toml as it is now. It is only ever read."""

import asyncio
import os
import time
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from deskhand.core.accounts import Account
from deskhand.core.central import Central
from deskhand.core.errors import WrongCall
from deskhand.store.policy_versions import PolicyVersions

if TYPE_CHECKING:
    from deskhand.settings.central import PolicyFile

NONE = Central()

_FOR_GOOD = 36500
# Within one tick of the file system's clock, a second edit of the same length leaves the same stamp.
_SETTLED_SECONDS = 2


class PolicySource:
    def __init__(self, path: Path, versions: PolicyVersions) -> None:
        self.path, self.versions = path, versions
        self.file: PolicyFile | None = None
        self.problem = ""
        self._stamp: object = ()
        self._parts: dict[frozenset[str], Central] = {}
        self._turn = asyncio.Lock()

    @property
    def absent(self) -> bool:
        """At the last look there was none, and there had never been one."""
        return self._stamp is None and not self.problem

    async def look(self, *, in_a_step: bool = False) -> None:
        """A step does not ask the journal again whether another process has seen a file come and go."""
        stamp, settled = self._status()
        if stamp != self._stamp or (stamp is None and not in_a_step):
            async with self._turn:
                stamp, settled = self._status()
                await self._take_up(exists=stamp is not None)
                self._stamp = stamp if settled and not (stamp and self.problem) else ()

    def holding_for(self, who: Collection[str]) -> Central:
        if self.problem:
            why = f"the policy cannot be read, so nothing is allowed: {self.problem.rstrip('.')}"
            return Central(
                barred=why, access="read_only", access_by="a broken policy", retention_days=_FOR_GOOD
            )
        if not self.file:
            return NONE
        if (key := frozenset(who)) not in self._parts:
            self._parts[key] = self.file.holding_for(key)
        return self._parts[key]

    def _status(self) -> tuple[object, bool]:
        try:
            status = os.stat(self.path)
        except FileNotFoundError:
            return None, True
        except OSError:
            return "unknown", False
        stamp = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        return stamp, abs(time.time() - status.st_mtime) > _SETTLED_SECONDS

    async def _take_up(self, *, exists: bool) -> None:
        file, problem = None, ""
        if exists or self.path.is_symlink():
            try:
                file = await asyncio.to_thread(read, self.path, self.path.name)
            except WrongCall as error:
                problem = str(error)
        elif await self.versions.all():
            problem = (
                "policy.toml was in force, and is gone. Put it back. To bound nothing, leave a comment in it."
            )
        if file:
            await self.versions.adopt(file.digest, file.text)
        self.file, self.problem, self._parts = file, problem, {}


def read(path: Path, name: str) -> "PolicyFile":
    from deskhand.settings.central import LARGEST, parse

    if path.exists() and not path.is_file():
        raise WrongCall(f"{name} is not a file.")
    try:
        with path.open("rb") as file:
            return parse(file.read(LARGEST + 1), name)
    except OSError as error:
        raise WrongCall(f"{name} cannot be opened: {error.strerror}.") from None


def names_of(account: Account | None, experts: Collection[str] = ()) -> list[str]:
    """As a section's `for` spells them."""
    names = [f"expert:{name}" for name in experts if name]
    if account is None:
        return ["owner", *names]
    return [f"account:{account.name}", *(f"group:{name}" for name in account.groups), *names]
