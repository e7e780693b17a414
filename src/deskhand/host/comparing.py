"""What a step changed in a file, from the versions that its checkpoints hold."""

import asyncio
import os
import re
import shutil
import tempfile

from deskhand.core.differences import Difference, NoDiff
from deskhand.core.errors import DeskhandError
from deskhand.core.files import FileChange
from deskhand.documents.jobs import Comparing
from deskhand.host.checkpoints.entries import Entry
from deskhand.host.parsing.parent import parse
from deskhand.host.undoing import History, Pruned

LARGEST = 50_000_000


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
