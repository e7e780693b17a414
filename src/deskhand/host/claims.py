"""Finding the file that a reply speaks of."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from deskhand.core.errors import DeskhandError
from deskhand.core.files import Deliverable
from deskhand.host.delivering import Examiner
from deskhand.host.opening import files_in
from deskhand.host.originals import Originals
from deskhand.host.site import Site, within, within_any

_MOST_FILES = 20_000


async def find_claimed(
    site: Site, originals: Originals, spellings: tuple[str, ...], written: frozenset[str]
) -> Deliverable | None:
    """By the first spelling that names a file. Only a file that the task wrote is opened."""
    found = await asyncio.to_thread(_find, site, spellings, written)
    # This is no step, so it has no halt. Cancelling the call ends it.
    return (
        await Examiner(site, originals, asyncio.Event()).examine(found) if isinstance(found, str) else found
    )


def _find(site: Site, spellings: tuple[str, ...], written: frozenset[str]) -> Deliverable | str | None:
    by_name = {os.path.basename(path): path for path in sorted(written)}
    for spelling in spellings:
        with suppress(DeskhandError):
            own = spelling if spelling in written else by_name.get(spelling, spelling)
            if finding := _finding(site, own, written) or _finding(site, spelling, written):
                return finding
    elsewhere = (path for path in _files(site) if os.path.basename(path) in spellings)
    return next(filter(None, (_finding(site, path, written) for path in elsewhere)), None)


def _finding(site: Site, name: str, written: frozenset[str]) -> Deliverable | str | None:
    """A path stands for a file that has to be opened."""
    path = site.absolute(name)
    shown = site.shown(path)
    if shown in written:
        return path if os.path.isfile(path) else None
    if within(path, site.scratch):
        return Deliverable(shown, None, True, "a scratch file") if os.path.isfile(path) else None
    # The model hears the finding, and may not learn unasked what exists outside the workspace.
    if within(path, site.workspace) and not within_any(path, site.private) and os.path.isfile(path):
        return Deliverable(shown, os.path.getsize(path), False, "the task did not change it")
    return None


def _files(site: Site) -> Iterator[str]:
    """A reply often gives a name without its folder."""
    for root in (site.scratch, site.workspace):
        yield from islice(files_in(root), _MOST_FILES)
