"""Whether a zip archive is fit to hand over."""

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted, listed
from deskhand.documents.archives.entries import Archive, Entry
from deskhand.documents.containers import sound
from deskhand.documents.document import Document
from deskhand.documents.findings import Flaw, Inspection

CHECKED_BYTES = 1 << 30


def inspect(document: Document) -> Inspection:
    archive = Archive(document)
    files = [entry for entry in archive.entries if not entry.folder]
    size = sum(entry.info.file_size for entry in files)
    summary = f"zip archive, {counted(len(files), 'file')}, {counted(size, 'byte')} unpacked"
    if not files:
        return Inspection(summary, flaws=(Flaw("", "The archive is empty: it holds no file."),))
    notes = []
    if unopened := [f"{entry.name} {entry.obstacle}" for entry in files if entry.obstacle]:
        notes.append(f"Not checked: {listed(unopened, 3)}.")
    if archive.encoding.guessed:
        notes.append(f"Its names are in {archive.encoding}, which systems in other languages will garble.")
    if size > CHECKED_BYTES:
        notes.append(f"It holds more than {CHECKED_BYTES >> 30} GiB, so its checksums were not checked.")
    opened = [entry for entry in files if not entry.obstacle and size <= CHECKED_BYTES]
    flaws = [Flaw(entry.name, "It is damaged.") for entry in opened if not _unpacks(archive, entry)]
    checked = "each file's checksum, but not its content" if opened else "its list of files"
    return Inspection(summary, (checked,), tuple(flaws), tuple(notes))


def _unpacks(archive: Archive, entry: Entry) -> bool:
    try:
        with sound(entry.name, "a packed file"), archive.zip.open(entry.info) as packed:
            while packed.read(1 << 20):
                pass
    except DeskhandError:
        return False
    return True
