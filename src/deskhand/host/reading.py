"""Reading a file or a folder, and checking a file that is handed over."""

import asyncio
import os

from deskhand.core import tokens
from deskhand.core.effects import Read
from deskhand.core.errors import DeskhandError
from deskhand.core.files import Deliverable
from deskhand.core.orders import ReadPage, Report, Verify
from deskhand.core.wording import counted
from deskhand.documents.jobs import Checking, Reading
from deskhand.host.parsing.parent import parse
from deskhand.host.permit import Permit
from deskhand.host.site import Site


async def read_page(permit: Permit, action: ReadPage, halt: asyncio.Event) -> Report:
    site, place = permit.site, await asyncio.to_thread(permit.require, Read, action.path)
    if place.folder:
        return Report(await asyncio.to_thread(_listing, site, place.path, action))
    job = Reading(action.path, action.offset, action.limit, action.tokens, tuple(site.settings.encodings))
    page = await parse(site, place.path, job, halt)
    return Report(page.text, images=page.images)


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
        finding = await parse(site, path, Checking(shown, tuple(site.settings.encodings)), halt)
    except DeskhandError as error:
        return Deliverable(shown, _size(path), False, str(error))
    return Deliverable(shown, _size(path), finding.ok, finding.note)


def _folder(shown: str, path: str) -> Deliverable:
    count = sum(len(names) for _, _, names in os.walk(path))
    return Deliverable(shown, None, count > 0, f"a folder of {counted(count, 'file')}, not opened one by one")


def _size(path: str) -> int | None:
    return os.path.getsize(path) if os.path.isfile(path) else None


def _listing(site: Site, folder: str, action: ReadPage) -> str:
    items = sorted(
        (item for item in os.scandir(folder) if item.path not in site.private), key=lambda i: i.name
    )
    first = (action.offset or 1) - 1
    lines, room = [], action.tokens - 50
    for item in items[first:][: action.limit]:
        line = _line(item)
        if (room := room - tokens.estimate(line) - 1) < 0:
            break
        lines.append(line)
    last = first + len(lines)
    if not lines:
        return f"[The folder {action.path} has {counted(len(items), 'item')}.]"
    onward = "That is all." if last == len(items) else f"Read on with offset={last + 1}."
    return "\n".join([*lines, f"[Items {first + 1}-{last} of {len(items)} in the folder. {onward}]"])


def _line(item: os.DirEntry[str]) -> str:
    name = item.name.replace("\n", "\\n")
    if item.is_symlink():
        return f"{name} -> {os.readlink(item.path)}"
    return f"{name}/" if item.is_dir() else f"{name}  ({counted(item.stat().st_size, 'byte')})"
