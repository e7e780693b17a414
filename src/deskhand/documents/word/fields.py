"""Fields: text that Word computes, such as a cross-reference or a table of contents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import switched_on, value, whole

_SILENT = re.compile(r"(?i)\s*(?:XE|TC|TA|RD|SET|ADVANCE|PRIVATE|ADDIN|FORM\w+)\b|\s*$")


@dataclass
class Field:
    place: str
    pieces: list[str] = field(default_factory=list)
    stale: bool = False
    """Marked for Word to compute when it opens the file."""
    separated: bool = False
    has_result: bool = False
    ended: bool = False
    link: str = ""

    @property
    def code(self) -> str:
        return "".join(self.pieces).strip()


class Fields:
    """Those of one story. They nest, and run across paragraphs."""

    def __init__(self, found: list[Field]) -> None:
        self.place = ""
        self._found = found
        self._open: list[Field] = []

    @property
    def link(self) -> str:
        return self._open[-1].link if self._open else ""

    def begin(self, start: Element) -> None:
        stale = start.get("dirty") in ("1", "true", "on")
        self._open.append(Field(self.place, [start.get("instr", "")], stale, link=self.link))
        self._found.append(self._open[-1])

    def instruct(self, text: str) -> None:
        if self._open:
            self._open[-1].pieces.append(text)

    def separate(self) -> None:
        if self._open and not (current := self._open[-1]).separated:
            current.separated = True
            if link := re.match(r'HYPERLINK\s+"([^"]+)"', current.code):
                current.link = link[1]

    def write(self) -> None:
        if self._open:
            self._open[-1].has_result = True

    def end(self) -> Iterator[str]:
        """What stands for a field that has no result."""
        if not self._open:
            return
        ended = self._open.pop()
        ended.ended = True
        if self._open and not self._open[-1].separated:
            return
        if ended.has_result:
            self.write()
        elif not _SILENT.match(ended.code):
            yield f"[field {ended.code}]"


def form_value(start: Element) -> str:
    """A check box or a list keeps its state at the field's start, and has no result."""
    if (box := start.find("ffData/checkBox")) is not None:
        state = box.find("checked")
        return "☒" if switched_on(box.find("default") if state is None else state) else "☐"
    entries = start.findall("ffData/ddList/listEntry")
    chosen = whole(value(start, "ffData/ddList/result"), whole(value(start, "ffData/ddList/default")))
    return value(entries[chosen]) if 0 <= chosen < len(entries) else ""
