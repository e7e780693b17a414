"""Mistakes of hand-made XML for which Word calls a document unreadable."""

from collections.abc import Iterator

from deskhand.documents.findings import Flaw
from deskhand.documents.ooxml.package import Element
from deskhand.documents.word.content import Content

_NEVER_WITHIN = {
    "p": ("p", "r", "hyperlink", "tbl", "tr"),
    "tbl": ("p", "r", "tbl", "tr"),
    "tr": ("body", "p", "tr", "tc"),
    "tc": ("body", "p", "tbl", "tc"),
    "r": ("body", "tc", "tr", "tbl", "hdr", "ftr"),
    "t": ("body", "tc", "p", "hyperlink"),
}
_NOTES = ("footnoteReference", "endnoteReference", "commentReference")
_BLOCKS = ("p", "tbl", "sdt", "customXml", "altChunk", "AlternateContent")


def faults(content: Content) -> Iterator[Flaw]:
    for tree, element in content.every(*_NEVER_WITHIN, "delText", *_NOTES):
        if fault := _fault(element, content):
            yield Flaw(content.place(tree, element), f"has {fault}, so Word may refuse the file.")


def _fault(element: Element, content: Content) -> str:
    tag, parent = str(element.tag), element.getparent()
    kind = tag.removesuffix("Reference")
    if parent is not None and parent.tag in _NEVER_WITHIN.get(tag, ()):
        return f"a <w:{tag}> directly inside a <w:{parent.tag}>"
    match tag:
        case "tc" if next((each.tag for each in reversed(element) if each.tag in _BLOCKS), "tbl") == "tbl":
            return "a cell that does not end with a paragraph"
        case "tr" if next(element.iter("tc"), None) is None:
            return "a row with no cells"
        case "t" if parent is not None and _deleted(parent):
            return "deleted text in <w:t> instead of <w:delText>"
        case "delText" if next(element.iterancestors("del", "moveFrom"), None) is None:
            return "a <w:delText> outside <w:del>"
        case _ if tag in _NOTES and (kind, element.get("id")) not in content.notes:
            return f"a reference to a {kind} that does not exist"
    return ""


def _deleted(run: Element) -> bool:
    """A deleted run of an equation keeps its <m:t>."""
    holder = run.getparent()
    return holder is not None and holder.tag == "del" and next(run.iterancestors("oMath"), None) is None
