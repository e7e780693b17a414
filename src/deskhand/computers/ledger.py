"""What a lent computer keeps of a task's orders, so that none runs twice and no result is lost.

Orders that may change something come one at a time, with rising numbers, and the hub sends one only when the
result of the last is safely in its journal. So each acknowledges the last, and only one has to be kept.
"""

import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from deskhand.blobs.disk import save
from deskhand.computers import wire
from deskhand.core.errors import Refused
from deskhand.core.orders import Report
from deskhand.settings.folders import Folders

_MARK, _LAST = "lent", "order.json"


@dataclass(frozen=True)
class Entry:
    number: int
    begun: bool
    """False for one that the hub has given up before it arrived."""
    report: Report | None = None


class Ledger:
    def __init__(self, folders: Folders, loan: Path) -> None:
        """`loan` is the folder of this computer's dealings with one hub."""
        self._tasks, self._hub = folders.data / "tasks", loan.name
        loan.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (file := loan / "ledger").exists():
            save(file, secrets.token_hex(8).encode(), durable=True)
        self.id = file.read_text("ascii")

    def claim(self, task: str) -> None:
        """A hub has no say in the tasks of this computer's own Deskhand, or in another hub's."""
        if not re.fullmatch("[0-9a-z]{1,64}", task):
            raise Refused("That is no task's id.")
        if not (folder := self._tasks / task).exists() or not any(folder.iterdir()):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            save(folder / _MARK, self._hub.encode(), durable=True)
        if not (mark := folder / _MARK).exists() or mark.read_text("ascii") != self._hub:
            raise Refused(f"Task {task} on this computer is not that hub's.")

    def last(self, task: str) -> Entry:
        if not (file := self._tasks / task / _LAST).exists():
            return Entry(0, begun=False)
        entry: Entry = wire.unpacked(Entry, file.read_bytes())
        return entry

    def note(self, task: str, entry: Entry) -> None:
        save(self._tasks / task / _LAST, wire.packed(entry), durable=True)
