"""Checking a legacy file through its modern twin."""

import importlib
from dataclasses import replace

from deskhand.documents import libreoffice
from deskhand.documents.content import identify, label
from deskhand.documents.document import Document
from deskhand.documents.findings import Inspection
from deskhand.documents.formats import Format
from deskhand.documents.legacy.conversion import modern


def inspect(document: Document) -> Inspection:
    if not libreoffice.program():
        kind = identify(document.name, document.file, document.encodings, parsers=True)
        note = f"Its content was not checked: that needs {libreoffice.absence()}"
        return Inspection(label(kind if isinstance(kind, Format) else None), notes=(note,))
    twin = modern(document)
    found: Inspection = importlib.import_module(f"deskhand.documents.{twin.family}.inspector").inspect(
        twin.document
    )
    return replace(found, summary=f"{twin.was.label}, which LibreOffice opens as {found.summary}")
