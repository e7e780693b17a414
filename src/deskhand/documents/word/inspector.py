"""Whether a Word document is fit to hand over."""

import re
from collections.abc import Iterator
from itertools import islice

from deskhand.core.wording import counted, listed
from deskhand.documents.document import Document
from deskhand.documents.findings import Flaw, Inspection
from deskhand.documents.ooxml import proofing, repair
from deskhand.documents.ooxml.parts import inventory
from deskhand.documents.ooxml.tree import switched_on
from deskhand.documents.word import structure
from deskhand.documents.word.content import Content
from deskhand.documents.word.overflow import overflows
from deskhand.documents.word.runs import CHANGES
from deskhand.documents.wording import quote

_CHECKED = ("structure", "not empty", *proofing.CHECKED, "fields", "pictures and tables within the page")
_FIELD_ERROR = re.compile(
    r"Error[!:] (?:Reference source not found|Bookmark not defined|No text of specified style"
    r"|Hyperlink reference not valid|Not a valid (?:link|bookmark|filename)|No sequence specified"
    r"|Unknown (?:switch argument|document property name)|No table of (?:contents|figures) entries found)"
    r"|No table of (?:contents|figures) entries found"
    r"|错误[!！] ?(?:未找到引用源|未定义书签|未找到目录项|文档中没有指定样式的文字|超链接引用无效|链接无效)"
    r"|錯誤[!！] ?(?:找不到參照來源|尚未定義書籤)"
)
_REFERENCE = re.compile(r'(?i)(?:REF|PAGEREF|NOTEREF)\s+"?([^\s"\\]+)')
_SHOWN = ("drawing", "pict", "object", "altChunk")


def inspect(document: Document) -> Inspection:
    content = Content(document)
    flaws = [
        *repair.faults(content.package),
        *structure.faults(content),
        *_emptiness(content),
        *proofing.flaws(content.texts),
        *_unfilled(content),
        *_fields(content),
        *overflows(content),
    ]
    notes = (*_notes(content), *proofing.font_notes(content.texts))
    return Inspection(content.summary(), _CHECKED, tuple(flaws), notes, inventory(document))


def _emptiness(content: Content) -> Iterator[Flaw]:
    if not any(text.seen for text in content.body_texts) and next(content.body.iter(*_SHOWN), None) is None:
        # A letterhead is a whole document, and so is a form of blank cells.
        meant = bool(content.lines)
        yield Flaw("", "The document is empty: its body shows no text or picture.", meant, inheritable=meant)


def _unfilled(content: Content) -> Iterator[Flaw]:
    for tree, mark in content.every("showingPlcHdr"):
        for control in islice(mark.iterancestors("sdt"), 1):
            if prompt := "".join(each.text or "" for each in control.iter("t")).strip():
                what = (
                    f"has an unfilled content control, {quote(prompt)}. Fill it and drop its showingPlcHdr."
                )
                yield Flaw(content.place(tree, control), what, excusable=True)


def _fields(content: Content) -> Iterator[Flaw]:
    for text in content.texts:
        if text.seen and (error := _FIELD_ERROR.search(text.text)):
            what = f"shows the field error {quote(error[0])}. Restore what it refers to, or remove the field."
            yield Flaw(text.place, what, excusable=True)
    bookmarks = {each.get("name", "").lower() for _, each in content.every("bookmarkStart")}
    refreshed = switched_on(content.setting("updateFields"))
    for field in content.fields:
        if not field.ended:
            yield Flaw(field.place, f"has a field that never ends, {quote(field.code)}. Add its end fldChar.")
        elif (target := _REFERENCE.match(field.code)) and target[1].lower() not in bookmarks:
            what = f"refers to the missing bookmark {quote(target[1])}, an error once Word updates fields."
            yield Flaw(field.place, what, excusable=True)
        elif field.code.upper().startswith("TOC") and not (field.has_result or field.stale or refreshed):
            what = "has an empty table of contents. Write its entries, or set updateFields in the settings."
            yield Flaw(field.place, what, excusable=True)


def _notes(content: Content) -> Iterator[str]:
    if changes := [each for _, each in content.every(*CHANGES)]:
        authors = listed(sorted({each.get("author") or "someone" for each in changes}), 3)
        yield f"It has {counted(len(changes), 'tracked change')}, by {authors}."
    places = dict.fromkeys(text.place for text in content.texts)
    if hidden := [place.removesuffix(", hidden") for place in places if place.endswith(", hidden")]:
        yield f"It has hidden text, which a recipient can show: {listed(hidden, 3)}."
    if content.body.find(".//altChunk") is not None:
        yield "Embedded content that Word merges in when it opens the file (altChunk) was not checked."
