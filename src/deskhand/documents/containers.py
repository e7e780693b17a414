"""What a zip or OLE container holds. Formats share these two, so only a look inside tells them apart."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from deskhand.core.errors import DeskhandError
from deskhand.documents.formats import OLE, ZIP, Format, by_name, extension

MOST_PARTS = 100_000
MOST_UNPACKED = 2 << 30
_HONEST_RATIO = 5
"""A file may pass `MOST_UNPACKED` by being large itself, as an archive of photos does."""

_OTHER_OLE = Format("an OLE container that holds no Office document", "", OLE.signature)
_MAIN_PARTS = {
    r"xl/workbook\d*\.bin": ".xlsb",
    r"xl/workbook\d*\.xml": ".xlsx",
    r"word/document\d*\.xml": ".docx",
    r"ppt/presentation\d*\.xml": ".pptx",
}
_MEDIA_TYPES = {
    b"opendocument.spreadsheet": ".ods",
    b"opendocument.text": ".odt",
    b"opendocument.presentation": ".odp",
    b"epub+zip": ".epub",
}
_MAIN_STREAMS = {
    "__properties_version1.0": ".msg",
    "WordDocument": ".doc",
    "PowerPoint Document": ".ppt",
    "Workbook": ".xls",
    "Book": ".xls",
}


def inside(name: str, file: BinaryIO, outside: Format) -> Format:
    """Refuses a container that is locked, damaged or too large."""
    with sound(name, outside.label if outside != OLE else "an Office file"):
        if outside.signature == ZIP.signature:
            return by_name(f"a{_in_zip(name, file)}") or ZIP
        return by_name(f"a{_in_ole(name, file)}") or _OTHER_OLE


@contextmanager
def sound(name: str, label: str) -> Iterator[None]:
    try:
        yield
    except (DeskhandError, MemoryError):
        raise
    except Exception as error:  # Each library and compression method has error types of its own.
        raise DeskhandError(
            f"{name} starts as {label}, but is damaged or cut off ({error}). Get another copy."
        ) from error


def _in_zip(name: str, file: BinaryIO) -> str:
    size = file.seek(0, os.SEEK_END)
    _limit_parts(name, _stated_parts(file, size))
    with open_zip(file) as archive:
        parts = archive.infolist()
        _limit_parts(name, len(parts))
        if (unpacked := sum(part.file_size for part in parts)) > max(MOST_UNPACKED, size * _HONEST_RATIO):
            raise DeskhandError(
                f"{name} would unpack from {size / 1e6:,.1f} MB to {unpacked / 1e6:,.0f} MB, past the "
                f"limit of {MOST_UNPACKED >> 30} GiB, so it was not opened. It may be a zip bomb: ask "
                "the user where it came from."
            )
        found = _by_parts(name, archive)
    if not found and (promised := by_name(name)) and promised.family != "archives" and not parts:
        raise DeskhandError(f"{name} is an empty zip container and not {promised.label}. Get another copy.")
    return found


def open_zip(file: BinaryIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except zipfile.BadZipFile as error:
        if "not a zip file" in str(error):
            raise zipfile.BadZipFile("the list of parts at its end is missing") from error
        raise


def _stated_parts(file: BinaryIO, size: int) -> int:
    """From the Zip64 end record, as listing millions of parts only to count them takes minutes."""
    file.seek(max(size - 98, 0))
    end = file.read()
    return int.from_bytes(end[32:40], "little") if end.startswith(b"PK\x06\x06") else 0


def _limit_parts(name: str, count: int) -> None:
    if count > MOST_PARTS:
        raise DeskhandError(
            f"{name} has {count:,} parts, past the limit of {MOST_PARTS:,}, so it was not opened. "
            "If it is trusted, take what is needed from it with run_command."
        )


def _by_parts(name: str, archive: zipfile.ZipFile) -> str:
    parts = {part.filename.replace("\\", "/").lower().lstrip("/"): part for part in archive.infolist()}

    def start(path: str) -> bytes:
        if path not in parts or parts[path].flag_bits & 1:
            return b""
        with archive.open(parts[path]) as part:
            return part.read(1 << 16)

    for pattern, found in _MAIN_PARTS.items():
        if main := next(filter(re.compile(pattern).fullmatch, parts), None):
            if parts[main].flag_bits & 1:
                raise _locked(name)
            return found
    media_type = start("mimetype")
    found = next((found for mark, found in _MEDIA_TYPES.items() if mark in media_type), "")
    if found.startswith(".od") and b"encryption-data" in start("meta-inf/manifest.xml"):
        raise _locked(name)
    return found


def _in_ole(name: str, file: BinaryIO) -> str:
    import olefile

    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    storage = olefile.OleFileIO(file)
    sectors = storage.fat  # type: ignore[attr-defined]
    # The library drops the entries for sectors past the end, which leaves chains that lead there.
    if any(len(sectors) <= following <= olefile.MAXREGSECT for following in sectors):
        raise OSError(f"its contents go on past its {size:,} bytes")
    if storage.exists("\x06DataSpaces/DataSpaceInfo/DRMEncryptedDataSpace") or storage.exists("\tDRMContent"):
        raise DeskhandError(
            f"{name} is encrypted by rights management (a sensitivity label). "
            "Ask the user for a copy without it."
        )
    if storage.exists("EncryptedPackage") or storage.exists("EncryptedSummary"):
        raise _locked(name)
    found = next((found for stream, found in _MAIN_STREAMS.items() if storage.exists(stream)), "")
    if found == ".doc" and storage.openstream("WordDocument").read(12)[11] & 1:  # fEncrypted in [MS-DOC].
        raise _locked(name)
    return found or (extension(name) if extension(name) in (".wps", ".et", ".dps") else "")


def _locked(name: str) -> DeskhandError:
    return DeskhandError(
        f"{name} is password-protected, so it cannot be opened. Ask the user for a copy without the password."
    )
