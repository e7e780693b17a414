"""Opening a PDF, or saying why it does not open."""

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
from pypdfium2 import raw

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document

_TAIL = 4096


@contextmanager
def opened(document: Document) -> Iterator[pdfium.PdfDocument]:
    document.file.seek(0)
    try:
        pdf = pdfium.PdfDocument(document.file)
    except pdfium.PdfiumError as error:
        raise DeskhandError(f"{document.name} {_cause(document)}") from error
    with closing(pdf):
        # XFA forms need a script engine, which this build of PDFium lacks.
        if pdf.get_formtype() in (raw.FORMTYPE_ACRO_FORM, raw.FORMTYPE_XFA_FOREGROUND):
            pdf.init_forms()
        yield pdf


def is_cut_off(document: Document) -> bool:
    size = document.file.seek(0, os.SEEK_END)
    document.file.seek(max(size - _TAIL, 0))
    return b"%%EOF" not in document.file.read()


def _cause(document: Document) -> str:
    # pypdfium2 refuses a sound file with no pages too, and then gives the code of some earlier error.
    document.file.seek(0)
    data = document.file.read()
    if sound := raw.FPDF_LoadMemDocument64(data, len(data), None):
        raw.FPDF_CloseDocument(sound)
    code = None if sound else raw.FPDF_GetLastError()
    if code == raw.FPDF_ERR_PASSWORD:
        return "needs a password to open. Ask the user for a copy without one."
    if code == raw.FPDF_ERR_SECURITY:
        return "is locked with a certificate or rights management. Ask the user for an unlocked copy."
    if sound and not is_cut_off(document):
        return "is a PDF with no pages. Make it again or get another copy."
    if is_cut_off(document):
        return "is a PDF that is cut off: its end is missing, as after a broken download. Get another copy."
    return "is a damaged PDF: its structure cannot be read. Make it again or get another copy."


def string(get: Callable[..., int], *arguments: object) -> str:
    """PDFium gives a string in two calls: first its length, then UTF-16."""
    buffer = ctypes.create_string_buffer(size := get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode("utf-16-le", "replace").replace("\0", "").split())
