"""Checking a file that is handed over, against its original where it has one."""

import asyncio
import base64
import os
from contextlib import suppress

from deskhand.core.effects import Read, Write
from deskhand.core.errors import DeskhandError
from deskhand.core.files import Deliverable
from deskhand.core.orders import Report, Verify
from deskhand.core.wording import counted
from deskhand.documents.findings import Inspection, judge
from deskhand.documents.jobs import Calculating, Inspecting
from deskhand.host import writing
from deskhand.host.opening import files_in
from deskhand.host.originals import Originals
from deskhand.host.parsing.parent import parse
from deskhand.host.permit import Permit
from deskhand.host.site import Site


class Examiner:
    def __init__(self, site: Site, originals: Originals, halt: asyncio.Event) -> None:
        self._site, self._originals, self._halt = site, originals, halt

    async def deliver(self, permit: Permit, action: Verify) -> Report:
        places = [await asyncio.to_thread(permit.require, Read, path) for path in action.paths]
        if any(place.zone == "scratch" for place in places):
            raise DeskhandError(
                "The user cannot see $TMPDIR. Save the file in the workspace, and deliver that."
            )
        model = None
        if action.based_on:
            source = await asyncio.to_thread(permit.require, Read, action.based_on)
            model = await self._inspect(source.path, action.based_on)
        deliverables = []
        for place in dict.fromkeys(places):
            problem = await self._store_values(place.path) if place in permit.places(Write) else None
            deliverables.append(problem or await self.examine(place.path, model, excuse=action.excuse))
            if self._halt.is_set():
                raise DeskhandError("The check was stopped by the user, so nothing was delivered.")
        return Report(deliverables=tuple(deliverables))

    async def examine(
        self, path: str, model: Inspection | None = None, *, excuse: bool = False
    ) -> Deliverable:
        """`model` is of the file that this is a changed copy of."""
        shown = self._site.shown(path)
        if os.path.isdir(path):
            return await asyncio.to_thread(_folder, shown, path)
        try:
            found = await self._inspect(path, shown)
        except DeskhandError as error:
            return Deliverable(shown, _size(path), False, str(error))
        copy, original = await self._original(path, found)
        finding = judge(found, original or model, in_place=original is not None, excuse=excuse)
        note = (
            f"{finding.note} The original is at {copy}" if finding.lost and not finding.ok else finding.note
        )
        return Deliverable(shown, _size(path), finding.ok, note, finding.excusable, finding.excused)

    async def _original(self, path: str, found: Inspection) -> tuple[str | None, Inspection | None]:
        if not await asyncio.to_thread(self._originals.changed, path):
            return None, found
        with suppress(DeskhandError, OSError):  # Then it is judged by itself.
            if copy := await asyncio.to_thread(self._originals.copy, path):
                return copy, await self._inspect(copy, self._site.shown(path))
        return None, None

    async def _inspect(self, path: str, name: str) -> Inspection:
        return await parse(self._site, path, Inspecting(name, self._site.settings.encodings), self._halt)

    async def _store_values(self, path: str) -> Deliverable | None:
        shown, stamp = self._site.shown(path), _stamp(path)
        try:
            answer = await parse(self._site, path, Calculating(shown, ()), self._halt)
        except DeskhandError:
            return None  # The inspection says why it does not open, or that values are missing.
        try:
            if answer and _stamp(path) != stamp:
                raise DeskhandError("another program changed it while its formulas were computed")
            if answer:
                await asyncio.to_thread(writing.save, self._site, path, shown, base64.b64decode(answer))
        except DeskhandError as error:
            return Deliverable(shown, _size(path), False, f"the values could not be stored: {error}")
        return None


def _folder(shown: str, path: str) -> Deliverable:
    count = sum(1 for _ in files_in(path))
    return Deliverable(shown, None, count > 0, f"a folder of {counted(count, 'file')}, not opened one by one")


def _size(path: str) -> int | None:
    return os.path.getsize(path) if os.path.isfile(path) else None


def _stamp(path: str) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None
