"""Recordings on disk, a folder each. Any process may write to one, and each write is synced."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from filelock import FileLock

from deskhand.blobs import disk
from deskhand.core.codec import canonical, decode
from deskhand.core.errors import DeskhandError, NotFound, WrongCall
from deskhand.core.recordings import ENDS, End, Recording
from deskhand.core.speech import BYTES_A_SECOND, Segment

RESERVE = 200 * 10**6
"""Left free on the disk, so that the transcript and the journal can still be written."""


class Over(DeskhandError):
    """No more sound is taken from this feed."""


class Recordings:
    def __init__(self, root: Path, longest_hours: float) -> None:
        self.root = root
        self.largest = int(longest_hours * 3600 * BYTES_A_SECOND) & ~1

    def create(self, recording: Recording) -> None:
        self.root.mkdir(mode=0o700, exist_ok=True)
        if self._is_full():
            raise DeskhandError(
                f"The disk has less than {RESERVE // 10**6} MB free, so nothing is recorded. Make room first."
            )
        self._folder(recording.id).mkdir(exist_ok=True)
        self.sound(recording.id).write_bytes(b"")
        self._save(recording)

    def get(self, id: str) -> Recording:
        try:
            found = decode(Recording, (self._folder(id) / "facts.json").read_bytes())
            if found.end:
                return found
            sound = self.sound(id).stat()
        except FileNotFoundError:
            raise _missing(id) from None
        except ValueError:
            raise DeskhandError(f"The recording {id} is damaged. Delete it.") from None
        return replace(found, size=sound.st_size & ~1, fed=sound.st_mtime)

    def all(self) -> list[Recording]:
        """The latest first."""
        return self._those(each.parent.name for each in self.root.glob("*/facts.json"))

    def unsettled(self) -> list[Recording]:
        """Those that are on or being transcribed, found without reading the others."""
        marked = self._those(each.stem for each in self.root.glob("*.open"))
        return [each for each in marked if not each.settled]

    def sound(self, id: str) -> Path:
        return self._folder(id) / "sound.pcm"

    def take(self, id: str) -> Recording:
        """Become the one who supplies its sound, from its `size` on."""
        with self._changing(id) as found:
            _require_on(found)
            return self._save(replace(found, feed=found.feed + 1))

    def add(self, id: str, feed: int, offset: int, data: bytes, *, late: bool = False) -> None:
        """What it has of this piece already is left out, so a piece can be sent again.

        A `late` piece is from a microphone that is off by now. Even a recording that was lost takes that.
        """
        with self._changing(id) as found:
            if not (late and found.end == "lost"):
                _require_on(found)
            if feed != found.feed:
                raise Over("Another page has taken over this recording.")
            if offset > found.size or offset % 2 or len(data) % 2:
                raise WrongCall(f"A piece is whole samples, and begins at byte {found.size} or before.")
            if self._is_full():
                _require_on(self._end(found, "disk"))
            with self.sound(id).open("r+b") as file:
                file.seek(found.size)
                file.write(data[found.size - offset :][: max(self.largest - found.size, 0)])
                file.flush()
                os.fsync(file.fileno())
                found = replace(found, size=file.tell())
            if found.end:
                (self._folder(id) / "summary.txt").unlink(missing_ok=True)
                self._save(found)
            if found.size >= self.largest:
                _require_on(self._end(found, "longest"))

    def end(self, id: str, why: End) -> Recording:
        with self._changing(id) as found:
            return found if found.end else self._end(found, why)

    def end_if_lost(self, id: str, minutes: float) -> None:
        with self._changing(id) as found:
            if not found.end and time.time() > found.fed + minutes * 60:
                self._end(found, "lost")

    def transcribing(self, id: str) -> AbstractContextManager[object]:
        """Raises `filelock.Timeout` while another process, or another task of this one, is at it."""
        return FileLock(self._folder(id) / "transcribing.lock", timeout=0, thread_local=False)

    def extend(self, id: str, lines: Sequence[Segment], heard: int) -> Recording:
        with self._changing(id) as found, (self._folder(id) / "transcript.jsonl").open("ab") as file:
            file.truncate(found.written)
            written = found.written + file.write(b"".join(canonical(each) + b"\n" for each in lines))
            file.flush()
            os.fsync(file.fileno())
            count = found.lines + len(lines)
            return self._save(replace(found, heard=heard, lines=count, written=written, failure=""))

    def fail(self, id: str, failure: str) -> Recording:
        """With no `failure`, it is to be tried again."""
        with self._changing(id) as found:
            return self._save(replace(found, failure=failure))

    def lines(self, recording: Recording, start: int = 0) -> Iterator[Segment]:
        with (
            suppress(FileNotFoundError),
            (self._folder(recording.id) / "transcript.jsonl").open("rb") as file,
        ):
            yield from (decode(Segment, each) for each in islice(file, start, max(recording.lines, start)))

    def summary(self, id: str) -> str:
        with suppress(FileNotFoundError):
            return (self._folder(id) / "summary.txt").read_text("utf-8")
        return ""

    def keep_summary(self, id: str, text: str) -> None:
        with self._changing(id):
            disk.save(self._folder(id) / "summary.txt", text.encode(errors="replace"), durable=True)

    def drop_sound(self, before: float) -> None:
        """Of those that ended earlier. Sound that has no transcript yet is all there is, and stays."""
        for each in self.all():
            if each.state == "done" and each.ended and each.ended < before:
                self.sound(each.id).unlink(missing_ok=True)

    def remove(self, id: str) -> None:
        if not self._folder(id).exists():
            raise _missing(id)
        with self._lock():
            disk.remove(self._folder(id))
            self._mark(id).unlink(missing_ok=True)

    @contextmanager
    def _changing(self, id: str) -> Iterator[Recording]:
        self.get(id)
        with self._lock():
            yield self.get(id)

    def _lock(self) -> FileLock:
        return FileLock(self.root / "lock")

    def _end(self, found: Recording, why: End) -> Recording:
        return self._save(replace(found, end=why, ended=time.time(), failure=""))

    def _save(self, recording: Recording) -> Recording:
        if not recording.settled:
            self._mark(recording.id).touch()
            disk.sync_paths([str(self.root)] if os.name == "posix" else [])
        disk.save(self._folder(recording.id) / "facts.json", canonical(recording), durable=True)
        if recording.settled:
            self._mark(recording.id).unlink(missing_ok=True)
        return recording

    def _those(self, ids: Iterator[str]) -> list[Recording]:
        found = []
        for id in ids:
            with suppress(DeskhandError):  # It has just been deleted, or opening it says what is wrong.
                found.append(self.get(id))
        return sorted(found, key=lambda each: -each.started)

    def _is_full(self) -> bool:
        return shutil.disk_usage(self.root).free < RESERVE

    def _mark(self, id: str) -> Path:
        return self._folder(id).with_suffix(".open")

    def _folder(self, id: str) -> Path:
        if not re.fullmatch("[0-9a-f]{10}", id):
            raise _missing(id)
        return self.root / id


def _require_on(recording: Recording) -> None:
    if recording.end:
        raise Over(f"The recording has ended. {ENDS[recording.end]}".strip())


def _missing(id: str) -> NotFound:
    return NotFound(f"There is no recording {id[:40]}.")
