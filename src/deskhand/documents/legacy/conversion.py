"""A legacy file as its modern twin."""

from typing import NamedTuple

from deskhand.core.errors import DeskhandError
from deskhand.documents.content import identify
from deskhand.documents.document import Document
from deskhand.documents.formats import Family, Format
from deskhand.documents.libreoffice import converted

FAMILIES: dict[str, Family] = {"docx": "word", "pptx": "slides", "xlsx": "workbooks"}


class Twin(NamedTuple):
    document: Document
    family: Family
    was: Format


def modern(document: Document) -> Twin:
    kind = identify(document.name, document.file, document.encodings, parsers=True)
    if not isinstance(kind, Format) or not kind.modern:
        raise DeskhandError(f"{document.name} is in no format that LibreOffice is asked to convert.")
    return Twin(converted(document, kind.modern), FAMILIES[kind.modern], kind)
