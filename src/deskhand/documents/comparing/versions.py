"""The comparison that suits two versions' format."""

from typing import Literal

from deskhand.core.differences import Difference, NoDiff, PictureDiff, PictureVersion
from deskhand.documents.comparing.prose import UNITS, compare_documents, compare_texts
from deskhand.documents.content import ParserNeeded, identify, text_encoding
from deskhand.documents.document import Document
from deskhand.documents.formats import Family, Format

Kind = Family | Literal["text", "other"]
_COMPARED: tuple[Family, ...] = (*UNITS, "workbooks", "pictures", "legacy")


def compare(before: Document | None, after: Document | None, *, parsers: bool) -> Difference:
    """None stands for no file, or an empty one."""
    (old_kind, before), (new_kind, after) = _modern(before, parsers), _modern(after, parsers)
    match list({old_kind, new_kind} - {None}):
        case ["text"]:
            return compare_texts(before, after)
        case ["workbooks"]:
            from deskhand.documents.comparing.workbooks import compare_workbooks

            return compare_workbooks(before, after)
        case ["pictures"]:
            return PictureDiff("picture", _picture(before), _picture(after))
        case ["word" | "slides" | "pdf" as family]:
            return compare_documents(family, before, after)
    return NoDiff("none", "other")


def _modern(document: Document | None, parsers: bool) -> tuple[Kind | None, Document | None]:
    if not document:
        return None, None
    kind = identify(document.name, document.file, document.encodings, parsers=parsers)
    if not isinstance(kind, Format) or kind.family not in _COMPARED:
        if isinstance(kind, Format) and not kind.text and not parsers:
            raise ParserNeeded  # What its name calls an archive may be a document.
        return "text" if text_encoding(document.file, document.encodings) else "other", document
    if not parsers:
        raise ParserNeeded
    if kind.family != "legacy":
        return kind.family, document
    from deskhand.documents.legacy.conversion import modern

    twin = modern(document)
    return twin.family, twin.document


def _picture(document: Document | None) -> PictureVersion | None:
    from deskhand.documents.images import frame

    if not document:
        return None
    picture = frame(document.name, document.file)
    return PictureVersion(picture.shown()[1], *picture.pixels.size)
