"""Checking a file that is handed over."""

import asyncio
import os

from deskhand.core.effects import Read
from deskhand.core.errors import DeskhandError
from deskhand.core.files import Deliverable
from deskhand.core.orders import Report, Verify
from deskhand.core.wording import counted
from deskhand.documents.findings import judge
from deskhand.documents.jobs import Inspecting
from deskhand.host.parsing.parent import parse
from deskhand.host.permit import Permit
from deskhand.host.site import Site


async def verify(permit: Permit, action: Verify, halt: asyncio.Event) -> Report:
    places = [await asyncio.to_thread(permit.require, Read, path) for path in action.paths]
    if any(place.zone == "scratch" for place in places):
        raise DeskhandError("The user cannot see $TMPDIR. Save the file in the workspace, and deliver that.")
    deliverables = []
    for place in places:
        deliverables.append(await inspect(permit.site, place.path, halt))
        if halt.is_set():
            raise DeskhandError("The check was stopped by the user, so nothing was delivered.")
    return Report(deliverables=tuple(deliverables))


async def inspect(site: Site, path: str, halt: asyncio.Event) -> Deliverable:
    shown = site.shown(path)
    if os.path.isdir(path):
        return await asyncio.to_thread(_folder, shown, path)
    try:
        finding = judge(await parse(site, path, Inspecting(shown, site.settings.encodings), halt))
    except DeskhandError as error:
        return Deliverable(shown, _size(path), False, str(error))
    return Deliverable(shown, _size(path), finding.ok, finding.note)


def _folder(shown: str, path: str) -> Deliverable:
    count = sum(len(names) for _, _, names in os.walk(path))
    return Deliverable(shown, None, count > 0, f"a folder of {counted(count, 'file')}, not opened one by one")


def _size(path: str) -> int | None:
    return os.path.getsize(path) if os.path.isfile(path) else None
