"""Whether a file is as a stated check expects."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from deskhand.core.checks import CellEquals, Contains, Exists, FileCheck, HasRows
from deskhand.core.errors import DeskhandError
from deskhand.documents.content import ParserNeeded, identify, label
from deskhand.documents.document import FORMULA, Document, Passage
from deskhand.documents.encoding import Encoding
from deskhand.documents.findings import Finding
from deskhand.documents.read import passages

_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_SHOWN = 200


def test(document: Document, check: FileCheck, *, parsers: bool) -> Finding:
    """A file that cannot be read fails, with the cause."""
    try:
        match check:
            case Exists():
                return Finding(True, f"{document.name} exists.")
            case Contains(text=text):
                return _contains(document, _plain(text), parsers)
        return _table(document, check, parsers)
    except DeskhandError as error:
        return Finding(False, str(error))


def _table(document: Document, check: HasRows | CellEquals, parsers: bool) -> Finding:
    kind = identify(document.name, document.file, document.encodings, parsers=parsers)
    if isinstance(kind, Encoding):
        from deskhand.documents.tables import expectations as in_text

        return in_text.test(document, kind, check)
    if not parsers:
        raise ParserNeeded
    if kind and kind.modern == "xlsx":
        from deskhand.documents.legacy.conversion import modern

        document = modern(document).document
    elif not kind or kind.family != "workbooks":
        return Finding(False, f"{document.name} is {label(kind)}, and only a workbook or CSV file has cells.")
    from deskhand.documents.workbooks import expectations as in_workbook

    return in_workbook.test(document, check)


def _contains(document: Document, text: str, parsers: bool) -> Finding:
    words = text.casefold().split()
    start, nearest, likeness = "", "", len(words) / 2
    try:
        for place, passage, joined in _running(passages(document, parsers=parsers), len(text)):
            if text in joined:
                return Finding(True, f"{document.name} contains {text!r} ({place}).")
            start = f"{start} {passage}"[:_SHOWN].strip() if len(start) < _SHOWN - 1 else start
            folded = passage.casefold()
            if len(found := [word for word in words if word in folded]) > likeness:
                at = max(folded.find(found[0]) - _SHOWN // 4, 0)
                likeness, nearest = len(found), f"The nearest is {passage[at : at + _SHOWN]!r} ({place})."
    except DeskhandError as error:
        return Finding(False, f"{text!r} was not found in what could be read. {error}")
    instead = nearest or (f"It starts {start!r}." if start else "It has no text.")
    return Finding(False, f"{document.name} does not contain {text!r}. {instead}")


def _running(found: Iterable[Passage], overlap: int) -> Iterator[tuple[str, str, str]]:
    """Each passage also with the end of those before it, as a sentence goes on over the end of a line."""
    before, last = "", ""
    for place, text in found:
        if (text := _plain(text)) and not place.endswith(FORMULA):
            wrapped = (
                _UNSPACED.match(before[-1:])
                and _UNSPACED.match(text)
                and (place == last or place.startswith("line "))
            )
            joined = f"{before}{'' if wrapped else ' '}{text}"
            yield place, text, joined
            before, last = joined[-overlap:], place


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
