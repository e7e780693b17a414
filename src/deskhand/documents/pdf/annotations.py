"""What lies on top of a page: form fields, comments and links."""

import ctypes
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from deskhand.core.wording import listed
from deskhand.documents.pdf.glyphs import Box, Glyph, spelled
from deskhand.documents.pdf.opening import string
from deskhand.documents.wording import quote

_MOST_LINKS = 5
"""A printed web page has more addresses than text."""
_MOST = 2000
_MARKINGS = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlight",
    raw.FPDF_ANNOT_UNDERLINE: "Underline",
    raw.FPDF_ANNOT_SQUIGGLY: "Underline",
    raw.FPDF_ANNOT_STRIKEOUT: "Strike-out",
    raw.FPDF_ANNOT_REDACT: "Mark for redaction",
}
_KINDS = _MARKINGS | {
    raw.FPDF_ANNOT_TEXT: "Comment",
    raw.FPDF_ANNOT_FREETEXT: "Text box",
    raw.FPDF_ANNOT_STAMP: "Stamp",
    raw.FPDF_ANNOT_INK: "Handwriting",
    raw.FPDF_ANNOT_CARET: "Insertion",
    raw.FPDF_ANNOT_FILEATTACHMENT: "Attached file",
}


@dataclass
class Annotations:
    fields: list[tuple[str, Box]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def annotations_of(page: pdfium.PdfPage, glyphs: list[Glyph]) -> Annotations:
    found, total = Annotations(), raw.FPDFPage_GetAnnotCount(page)
    links = []
    for number in range(min(total, _MOST)):
        handle = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(handle)
        if kind == raw.FPDF_ANNOT_WIDGET:
            found.counts["form fields"] += 1
            if not raw.FPDFAnnot_GetFlags(handle) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                found.fields += [(text, _box(handle)) for text in _field(page.pdf.formenv, handle)]
        elif kind == raw.FPDF_ANNOT_LINK:
            links.append(_address(page, handle))
        elif kind != raw.FPDF_ANNOT_POPUP:
            found.counts["annotations"] += 1
            found.lines.append(_comment(handle, kind, glyphs))
        raw.FPDFPage_CloseAnnot(handle)
    printed = "".join(glyph.text for glyph in glyphs) if links else ""
    if unseen := [link for link in dict.fromkeys(links) if link.split(":")[-1].strip("/") not in printed]:
        found.lines.append(f"[Links: {listed(unseen, _MOST_LINKS)}]")
    if total > _MOST:
        found.lines.append(f"[{total - _MOST:,} more fields, comments or links are left out.]")
    return found


def _box(handle: Any) -> Box:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(handle, box)
    (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
    return left, bottom, right, top


def _field(form: Any, handle: Any) -> list[str]:
    # A library that copies pages often leaves their fields behind with no form to belong to.
    kind = raw.FPDFAnnot_GetFormFieldType(form, handle) if form else -1
    if kind < 0:
        name, value = (string(raw.FPDFAnnot_GetStringValue, handle, key) for key in (b"T", b"V"))
        return [f"[field {name}: {value or 'empty'}]"]
    name = string(raw.FPDFAnnot_GetFormFieldName, form, handle)
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        return []
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        value = "signed" if raw.FPDFAnnot_HasKey(handle, b"V") else "for a signature"
    elif kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        value = "ticked" if raw.FPDFAnnot_IsChecked(form, handle) else "not ticked"
        if kind == raw.FPDF_FORMFIELD_RADIOBUTTON:
            name += f"={string(raw.FPDFAnnot_GetFormFieldExportValue, form, handle)}"
    else:
        value = _chosen(form, handle) or string(raw.FPDFAnnot_GetFormFieldValue, form, handle)
    return [f"[field {name}: {value or 'empty'}]"]


def _chosen(form: Any, handle: Any) -> str:
    """A list shows labels, and may store codes."""
    options = range(min(raw.FPDFAnnot_GetOptionCount(form, handle), _MOST))
    picked = (number for number in options if raw.FPDFAnnot_IsOptionSelected(form, handle, number))
    return ", ".join(string(raw.FPDFAnnot_GetOptionLabel, form, handle, number) for number in picked)


def _address(page: pdfium.PdfPage, handle: Any) -> str:
    if not (action := raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(handle))):
        return ""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    address = "".join(buffer.value.decode(errors="replace").split())
    return address if len(address) <= 200 else address[:200] + "…"


def _comment(handle: Any, kind: int, glyphs: list[Glyph]) -> str:
    author, text = (string(raw.FPDFAnnot_GetStringValue, handle, key) for key in (b"T", b"Contents"))
    title = _KINDS.get(kind, "Drawn mark") + (f" by {author}" if author else "")
    if kind in _MARKINGS:
        areas = _marked(handle) or [_box(handle)]
        under = (glyph for area in areas for glyph in glyphs if glyph.is_within(area))
        title += f" on {quote(spelled(under))}"
    return f"[{title}: {text}]" if text else f"[{title}]"


def _marked(handle: Any) -> list[Box]:
    areas, corners = [], raw.FS_QUADPOINTSF()
    for number in range(min(raw.FPDFAnnot_CountAttachmentPoints(handle), 3)):
        raw.FPDFAnnot_GetAttachmentPoints(handle, number, corners)
        across = (corners.x1, corners.x2, corners.x3, corners.x4)
        up = (corners.y1, corners.y2, corners.y3, corners.y4)
        areas.append((min(across), min(up), max(across), max(up)))
    return areas
