"""When each account's desk next has something to do, so that it can stay closed until then."""

import time
from contextlib import suppress

from deskhand.blobs.disk import save
from deskhand.settings.folders import Folders

_AGAIN_SECONDS = 10
"""A desk stays open far longer than this after a change, so not each has to be noted."""


class Agenda:
    """Only a guide: a desk of which it knows nothing is opened."""

    def __init__(self, folders: Folders) -> None:
        self._folder = folders.root.data / "run" / "agenda"
        self._noted: dict[str, float] = {}

    def stir(self, account: str) -> bool:
        """Something is about to change there. False if this process has only just said so."""
        if time.time() < self._noted.get(account, 0) + _AGAIN_SECONDS:
            return False
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / account).touch()
        self._noted[account] = time.time()
        return True

    def stirred(self, account: str) -> float:
        with suppress(FileNotFoundError):
            return (self._folder / account).stat().st_mtime
        return 0

    def alarm(self, account: str) -> tuple[float, float]:
        """When to open it, and the last change that this was worked out after."""
        with suppress(FileNotFoundError, ValueError):
            moment, stirred = map(float, (self._folder / f"{account}.alarm").read_bytes().split())
            return moment, stirred
        return 0, 0

    def set_alarm(self, account: str, moment: float, stirred: float) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        save(self._folder / f"{account}.alarm", f"{moment} {stirred}".encode(), durable=False)
