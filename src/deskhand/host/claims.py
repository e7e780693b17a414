"""Finding the file that a reply speaks of."""

import os

from deskhand.core.errors import DeskhandError
from deskhand.core.files import Deliverable
from deskhand.host.reading import inspect
from deskhand.host.site import Site


def find_claimed(site: Site, spellings: tuple[str, ...], changed: frozenset[str]) -> Deliverable | None:
    """The first spelling that names a file. Only a file that the task changed is opened."""
    by_name = {os.path.basename(path): path for path in sorted(changed)}
    for spelling in spellings:
        for name in (spelling, by_name.get(spelling, spelling)):
            try:
                place = site.place(name, writing=False)
            except DeskhandError:
                continue
            shown = site.shown(place.path)
            if os.path.isfile(place.path) and shown in changed:
                return inspect(site, place.path)
            if os.path.isfile(place.path) and name not in by_name:
                return Deliverable(shown, os.path.getsize(place.path), False, "the task did not change it")
    return None
