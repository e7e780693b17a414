"""A zip archive as the model sees it: a listing, from which a member is chosen with `part`."""

from collections.abc import Iterator
from functools import partial

from deskhand.core.wording import counted
from deskhand.documents.archives.entries import Archive, Entry
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.pages import paged
from deskhand.documents.parts import Member, no_such_part


def read(document: Document, wanted: Wanted) -> Page:
    archive = Archive(document)
    entries = archive.entries
    if wanted.part:
        folder = wanted.part.rstrip("/") + "/"
        if not (entries := [entry for entry in entries if entry.name.startswith(folder)]):
            raise no_such_part(document.name, wanted.part, [entry.name for entry in archive.entries])
    files = [entry for entry in entries if not entry.folder]
    size = counted(sum(entry.info.file_size for entry in files), "byte")
    heading = (
        f"[Zip archive: {counted(len(files), 'file')}{' in this folder' if wanted.part else ''}, {size}.]"
    )
    if not entries:
        return Page(f"[{document.name} is an empty zip archive.]")
    return paged(document, map(_line, entries), wanted, heading=heading, remarks=list(_remarks(archive)))


def passages(document: Document) -> Iterator[Passage]:
    for number, entry in enumerate(Archive(document).entries, 1):
        yield Passage(f"line {number}", entry.name)


def members(document: Document) -> list[Member]:
    archive = Archive(document)
    return [
        Member(entry.name, entry.info.file_size, partial(archive.unpacked, entry))
        for entry in archive.entries
        if not entry.folder
    ]


def _line(entry: Entry) -> str:
    if entry.folder:
        return entry.name
    changed = "{}-{:02}-{:02} {:02}:{:02}".format(*entry.info.date_time)
    obstacle = f"; it {entry.obstacle}" if entry.obstacle else ""
    return f"{entry.name}  ({counted(entry.info.file_size, 'byte')}, {changed}{obstacle})"


def _remarks(archive: Archive) -> Iterator[str]:
    yield "To read a file or list a folder, give its name as `part`."
    if archive.encoding.guessed:
        yield (
            f"The names are in {archive.encoding}, a guess; if they look wrong, the user can set "
            f"`encodings`. A script needs ZipFile(metadata_encoding='{archive.encoding}')."
        )
    if archive.finder_entries:
        yield "The folder __MACOSX, which holds only Finder's metadata, is left out."
