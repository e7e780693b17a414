"""Reading a file or a folder."""

import asyncio
import os

from deskhand.core import tokens
from deskhand.core.effects import Read
from deskhand.core.orders import ReadPage, Report
from deskhand.core.wording import counted
from deskhand.documents.document import Wanted
from deskhand.documents.jobs import Reading
from deskhand.host.parsing.parent import parse
from deskhand.host.permit import Permit
from deskhand.host.site import Site


async def read_page(permit: Permit, action: ReadPage, halt: asyncio.Event) -> Report:
    site, place = permit.site, await asyncio.to_thread(permit.require, Read, action.path)
    if place.folder:
        return Report(await asyncio.to_thread(_listing, site, place.path, action))
    wanted = Wanted(action.tokens, action.part, action.offset, action.limit)
    job = Reading(action.path, site.settings.encodings, wanted)
    page = await parse(site, place.path, job, halt)
    return Report(page.text, images=page.images)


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
