"""Binary formats. A file's first bytes decide; its name only tells apart formats that share them."""

import os
import re
from dataclasses import dataclass
from typing import BinaryIO, Literal

Family = Literal["image", "zip", "other"]

TABLES = (".csv", ".tsv")


@dataclass(frozen=True)
class Format:
    label: str
    extensions: str
    signature: bytes
    """A pattern for the start of the file."""
    family: Family = "other"

    def named_by(self, name: str) -> bool:
        return extension(name) in self.extensions.split()


_ZIP = rb"PK(?:\x03\x04|\x05\x06)"
_OLE = rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# Of those with one signature, the first stands for a file whose name fits none.
_FORMATS = (
    Format("a PNG image", ".png", rb"\x89PNG\r\n", "image"),
    Format("a JPEG image", ".jpg .jpeg", rb"\xff\xd8\xff", "image"),
    Format("a GIF image", ".gif", rb"GIF8[79]a.{0,8}[\x00-\x08\x80-\xff]", "image"),
    Format("a WebP image", ".webp", rb"RIFF....WEBP", "image"),
    Format("a BMP image", ".bmp", rb"BM.{12}[\x0c-\x7c]\0\0\0", "image"),
    Format("a TIFF image", ".tif .tiff", rb"II[*+]\0|MM\0[*+]", "image"),
    Format("a zip archive", ".zip .jar .whl", _ZIP, "zip"),
    Format("an Excel workbook", ".xlsx .xlsm .xlsb .xltx", _ZIP, "zip"),
    Format("a Word document", ".docx .docm .dotx", _ZIP, "zip"),
    Format("a PowerPoint presentation", ".pptx .pptm .potx", _ZIP, "zip"),
    Format("an OpenDocument file", ".ods .odt .odp", _ZIP, "zip"),
    Format("an EPUB book", ".epub", _ZIP, "zip"),
    Format("an old-format or password-protected Office file", "", _OLE),
    Format("an Excel 97-2003 workbook", ".xls", _OLE),
    Format("a Word 97-2003 document", ".doc", _OLE),
    Format("a PowerPoint 97-2003 presentation", ".ppt", _OLE),
    Format("a WPS Office file", ".wps .et .dps", _OLE),
    Format("an Outlook message", ".msg", _OLE),
    Format("a PDF document", ".pdf", rb"\s*%PDF-\d"),
    Format("a gzip archive", ".gz .tgz", rb"\x1f\x8b"),
    Format("a 7-Zip archive", ".7z", rb"7z\xbc\xaf"),
    Format("a RAR archive", ".rar", rb"Rar!\x1a\x07"),
    Format("an SQLite database", ".sqlite .sqlite3", rb"SQLite format 3\0"),
    Format("a Parquet table", ".parquet", rb"PAR1\x15"),
    Format("a HEIF image", ".heic .heif .avif", rb"\0...ftyp(?:hei[cx]|mif1|avif)"),
)
_SIGNED = re.compile(b"|".join(dict.fromkeys(each.signature for each in _FORMATS)), re.DOTALL)


def extension(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def by_name(name: str) -> Format | None:
    """The binary format that this name promises."""
    return next((each for each in _FORMATS if each.named_by(name)), None)


def by_content(name: str, file: BinaryIO) -> Format | None:
    """The binary format that this file has."""
    file.seek(0)
    start = file.read(32)
    if not _SIGNED.match(start):
        return None
    fitting = [each for each in _FORMATS if re.match(each.signature, start, re.DOTALL)]
    return next((each for each in fitting if each.named_by(name)), fitting[0])
