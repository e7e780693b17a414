"""What a step changed in a file, from the versions that its checkpoints hold."""

import asyncio
import io
import os
import re
import shutil
import tempfile

from deskhand.core.differences import Difference, NoDiff, Texts
from deskhand.core.errors import DeskhandError
from deskhand.core.files import FileChange
from deskhand.documents.encoding import detect
from deskhand.documents.jobs import Comparing
from deskhand.host.checkpoints.entries import Entry
from deskhand.host.parsing.parent import parse
from deskhand.host.undoing import History, Pruned

LARGEST = 50_000_000
_LARGEST_TEXT = 200_000


async def compare(history: History, step: int, file: FileChange) -> Difference:
    try:
        before, after = await asyncio.to_thread(history.versions, step, file)
    except Pruned:
        return NoDiff("none", "pruned")
    versions = [each for each in (before, after) if each]
    if not versions or any(each.kind != "file" for each in versions):
        return NoDiff("none", "other")
    if any(each.size > LARGEST for each in versions):
        return NoDiff("none", "large")
    if any(each.uncovered for each in versions):
        return NoDiff("none", "uncaptured")
    if before and after and before.content == after.content:
        return NoDiff("none", "identical")
    if not all(history.checkpoints.keeps(str(each.content)) for each in versions):
        return NoDiff("none", "pruned")
    try:
        return await _parsed(history, file.path, before, after)
    except DeskhandError as error:
        # What follows the first sentence is advice for a model.
        return NoDiff("none", "unreadable", re.split(r"(?<=\.) (?=[A-Z])", str(error))[0])


def texts(history: History, step: int, file: FileChange) -> Texts | None:
    try:
        versions = history.versions(step, file)
        found = {each.content: _text(history, each) for each in versions if each}
    except (DeskhandError, OSError):
        return None
    if not found or None in found.values():
        return None
    return Texts(*(found[each.content] if each else None for each in versions))


def _text(history: History, version: Entry) -> str | None:
    if version.kind != "file" or version.uncovered or version.size > _LARGEST_TEXT:
        return None
    with history.checkpoints.content(str(version.content)) as content:
        data = content.read()
    encoding = detect(io.BytesIO(data), history.site.settings.encodings)
    return encoding.decode(data, "replace") if encoding else None


async def _parsed(history: History, name: str, before: Entry | None, after: Entry | None) -> Difference:
    site = history.site
    with tempfile.TemporaryDirectory(dir=site.results) as folder:
        both = os.path.join(folder, "versions")
        boundary = await asyncio.to_thread(_append, history, before, both)
        await asyncio.to_thread(_append, history, after, both)
        job = Comparing(name, site.settings.encodings, boundary)
        return (await parse(site, both, job, asyncio.Event())).difference


def _append(history: History, version: Entry | None, path: str) -> int:
    with open(path, "ab") as file:
        if version:
            with history.checkpoints.content(str(version.content)) as content:
                shutil.copyfileobj(content, file)
        return file.tell()
