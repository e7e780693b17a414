"""What a file was before the task changed it, by the records of the task's steps."""

import os
import shutil
import threading

from deskhand.host.checkpoints.entries import Entry
from deskhand.host.checkpoints.records import StepRecord
from deskhand.host.checkpoints.workspace import Checkpoints
from deskhand.host.site import Site


class Originals:
    def __init__(self, site: Site, checkpoints: Checkpoints) -> None:
        self._site, self._checkpoints = site, checkpoints
        self._lock = threading.Lock()
        self._counted: set[str] = set()
        self._first: dict[str, str | None] = {}
        """The digest of the last version that was not the task's work. None where the task made the file."""
        self._last: dict[str, str | None] = {}

    def changed(self, path: str) -> bool:
        """A file that was only moved, or was put back, is not the task's work."""
        self._catch_up()
        return self._last.get(path) not in (None, self._first.get(path))

    def copy(self, path: str) -> str | None:
        """Where the model can read the original too. None if there was none, or it is no longer kept."""
        if not self.changed(path) or not (digest := self._first[path]):
            return None
        copy = os.path.join(self._site.results, "originals", digest[:8], os.path.basename(path))
        if not self._checkpoints.keeps(digest):
            return None
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        with self._checkpoints.content(digest) as content, open(copy, "wb") as file:
            shutil.copyfileobj(content, file)
        return copy

    def _catch_up(self) -> None:
        with self._lock:
            new = self._checkpoints.step_ids(self._site.task) - self._counted
            found = (record for step_id in new for record in self._checkpoints.unfolded(step_id) if record)
            for record in sorted(found, key=lambda r: r.at):
                self._count(record)
            self._counted |= new

    def _count(self, record: StepRecord) -> None:
        for path, before, after in record.deltas:
            if path not in self._last or _digest(before) != self._last[path]:
                self._first[path] = _digest(before)
            self._last[path] = _digest(after)
        for file in record.report.files:
            if file.moved_from and not self._first.get(target := self._absolute(file.path)):
                self._first[target] = self._first.get(self._absolute(file.moved_from))

    def _absolute(self, shown: str) -> str:
        return os.path.normpath(os.path.join(self._site.workspace, shown))


def _digest(entry: Entry | None) -> str | None:
    return entry.content if entry and entry.kind == "file" else None
