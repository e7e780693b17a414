"""Opens a workbook by what it is, and names the cause where that fails."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document
from deskhand.documents.workbooks.book import Book
from deskhand.documents.workbooks.sources.parts import Parts

_MOST_UNPACKED = 1 << 30
_OLE = b"\xd0\xcf\x11\xe0"
_NO_MEMORY = expat.errors.codes[expat.errors.XML_ERROR_NO_MEMORY]
_BAD_DATA = (
    *(BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ParseError, struct.error),
    *(ValueError, LookupError, ArithmeticError, AssertionError, RecursionError),
)


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    """Sheets are read as they are needed, so damage can show at any time."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ParseError) and error.code == _NO_MEMORY:
            raise MemoryError from error
        if not isinstance(error, _BAD_DATA) and not type(error).__module__.startswith(("xlrd", "olefile")):
            raise
        raise DeskhandError(
            f"{name} is damaged or incomplete, and cannot be read as a workbook ({str(error)[:200]}). "
            "Ask for another copy, or have it repaired in Excel."
        ) from error


def open_book(document: Document, *, calculated: bool = False) -> Book:
    document.file.seek(0)
    if document.file.read(len(_OLE)) == _OLE:
        return _compound(document)
    archive = ZipFile(document.file)
    if any(each.flag_bits & 1 for each in archive.infolist()):
        raise _locked(document)
    size = sum(
        each.file_size for each in archive.infolist() if each.filename.endswith((".xml", ".bin", ".rels"))
    )
    if size > _MOST_UNPACKED:
        raise DeskhandError(
            f"{document.name} unpacks to {size >> 20:,} MiB, and at most "
            f"{_MOST_UNPACKED >> 20:,} MiB is read. Read it with a script through run_command."
        )
    return _zipped(document, Parts(archive), calculated)


def _zipped(document: Document, parts: Parts, calculated: bool) -> Book:
    if "META-INF/manifest.xml" in parts and b"encryption-data" in parts.read("META-INF/manifest.xml"):
        raise _locked(document)
    if "content.xml" in parts:
        from deskhand.documents.workbooks.sources import ods

        book = ods.load(parts)
    elif (main := next(iter(parts.linked("", "officeDocument")), "xl/workbook.xml")).endswith(".bin"):
        from deskhand.documents.workbooks.sources import xlsb

        book = xlsb.load(parts, main)
    else:
        from deskhand.documents.workbooks.sources import xlsx

        book = xlsx.load(parts, main, calculated=calculated)
    if not book.sheets:
        raise ValueError("it lists no sheets")
    return book


def _compound(document: Document) -> Book:
    import olefile
    import xlrd

    from deskhand.documents.workbooks.sources import xls

    document.file.seek(0)
    data = document.file.read()
    streams = olefile.OleFileIO(document.file)
    if streams.exists("EncryptedPackage"):
        raise _locked(document)
    try:
        return xls.load(data, macros=streams.exists("_VBA_PROJECT_CUR"))
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise _locked(document) from error
        raise


def _locked(document: Document) -> DeskhandError:
    return DeskhandError(
        f"{document.name} is password-protected, so it cannot be opened. "
        "Ask the user for a copy without the password."
    )
