"""Reading a file or a folder, and checking a file that is handed over."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from deskhand.core import tokens
from deskhand.core.effects import Read
from deskhand.core.errors import DeskhandError
from deskhand.core.files import Deliverable
from deskhand.core.orders import ReadPage, Report, Verify
from deskhand.core.wording import counted
from deskhand.documents.check import check
from deskhand.documents.read import read
from deskhand.host.names import missing
from deskhand.host.opening import cause, opened
from deskhand.host.permit import Permit
from deskhand.host.site import Site


@contextmanager
def existing(site: Site, path: str) -> Iterator[BinaryIO]:
    try:
        with opened(path) as file:
            yield file
    except FileNotFoundError:
        raise missing(site, path) from None
    except OSError as error:
        raise DeskhandError(f"{site.shown(path)} could not be read: {cause(error)}.") from None


def read_page(permit: Permit, action: ReadPage) -> Report:
    site, place = permit.site, permit.require(Read, action.path)
    if place.folder:
        return Report(_listing(site, place.path, action))
    with existing(site, place.path) as file:
        offset, limit, encodings = action.offset, action.limit, site.settings.encodings
        page = read(action.path, file, offset=offset, limit=limit, tokens=action.tokens, encodings=encodings)
    return Report(page.text, images=page.images)


def verify(permit: Permit, action: Verify) -> Report:
    places = [permit.require(Read, path) for path in action.paths]
    if any(place.zone == "scratch" for place in places):
        raise DeskhandError("The user cannot see $TMPDIR. Save the file in the workspace, and deliver that.")
    return Report(deliverables=tuple(inspect(permit.site, place.path) for place in places))


def inspect(site: Site, path: str) -> Deliverable:
    shown, size = site.shown(path), None
    if os.path.isdir(path):
        count = sum(len(names) for _, _, names in os.walk(path))
        return Deliverable(
            shown, None, count > 0, f"a folder of {counted(count, 'file')}, not opened one by one"
        )
    try:
        with existing(site, path) as file:
            size = os.fstat(file.fileno()).st_size
            finding = check(shown, file, site.settings.encodings)
    except DeskhandError as error:
        return Deliverable(shown, size, False, str(error))
    return Deliverable(shown, size, finding.ok, finding.note)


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
