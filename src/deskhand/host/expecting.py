"""Running a stated check on a file."""

import asyncio
import os

from deskhand.core.checks import Exists, FileCheck
from deskhand.core.effects import Read
from deskhand.core.orders import Report
from deskhand.documents.jobs import Testing
from deskhand.host.names import missing
from deskhand.host.parsing.parent import parse
from deskhand.host.permit import Permit


async def expect(permit: Permit, check: FileCheck, halt: asyncio.Event) -> Report:
    site, place = permit.site, await asyncio.to_thread(permit.require, Read, check.path)
    if not await asyncio.to_thread(os.path.exists, place.path):
        raise await asyncio.to_thread(missing, site, place.path)
    if isinstance(check, Exists):
        return Report(f"{check.path} exists.")
    finding = await parse(site, place.path, Testing(check.path, site.settings.encodings, check), halt)
    return Report(finding.note, "done" if finding.ok else "failed")
