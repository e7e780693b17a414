"""A message that came from a mail server: read and unpacked in the parsing child, and not kept."""

import asyncio
import os
import tempfile
from base64 import b64decode
from pathlib import Path

from deskhand.core.errors import DeskhandError
from deskhand.core.orders import ReadMail, Report, SaveAttached
from deskhand.core.wording import counted
from deskhand.documents.document import Wanted
from deskhand.documents.jobs import Detaching, Job, Reading
from deskhand.host import writing
from deskhand.host.parsing.parent import Answer, parse
from deskhand.host.site import Site

_NAME = "message.eml"


async def read(site: Site, action: ReadMail, halt: asyncio.Event) -> Report:
    job = Reading(_NAME, site.settings.encodings, Wanted(action.tokens, action.part, action.offset))
    page = await _parse(site, action.message, job, halt)
    return Report(page.text, images=page.images)


async def detach(site: Site, action: SaveAttached, halt: asyncio.Event) -> bytes:
    job = Detaching(_NAME, site.settings.encodings, action.name)
    return b64decode(await _parse(site, action.message, job, halt))


def save(site: Site, path: str, name: str, data: bytes) -> Report:
    if os.path.lexists(path):
        raise DeskhandError(f"{name} exists already, and was left as it is. Give the path of a new file.")
    writing.save(site, path, name, data)
    return Report(f"Created {name} ({counted(len(data), 'byte')}).", verified="read back")


async def _parse(site: Site, message: str, job: Job[Answer], halt: asyncio.Event) -> Answer:
    with tempfile.TemporaryDirectory(dir=site.results) as folder:
        await asyncio.to_thread(lambda: Path(folder, _NAME).write_bytes(b64decode(message)))
        return await parse(site, os.path.join(folder, _NAME), job, halt)
