"""A mail message as the model sees it."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted, listed
from deskhand.documents.document import Document, Page, Passage, Wanted
from deskhand.documents.endings import flatten
from deskhand.documents.formats import OLE, by_content
from deskhand.documents.lines import extracted_passages
from deskhand.documents.mail.letter import Body, Letter
from deskhand.documents.pages import paged
from deskhand.documents.parts import SOURCE, Member, chosen, distinct, no_such_part, one_line

LARGEST = 128 << 20
_MOST_REMARKS = 5


def read(document: Document, wanted: Wanted) -> Page:
    letter = _letter(document)
    if wanted.part:
        names = [each.name for each in letter.attachments]
        raise no_such_part(document.name, wanted.part, names if _is_outlook(document) else [*names, SOURCE])
    lines = list(_lines(document.name, letter))
    remarks = list(dict.fromkeys(letter.remarks))
    if len(remarks) > _MOST_REMARKS:
        remarks[_MOST_REMARKS:] = [f"And {len(remarks) - _MOST_REMARKS:,} more such."]
    if any("\ufffd" in line for line in lines):
        remarks.append("\ufffd may stand for bytes that are not valid in the message's encoding.")
    if letter.attachments:
        remarks.append("To read an attachment, give its name as `part`.")
    return paged(document, lines, wanted, remarks=remarks)


def passages(document: Document) -> Iterator[Passage]:
    return extracted_passages(_lines(document.name, _letter(document)))


def members(document: Document) -> list[Member]:
    return _letter(document).attachments


def attachment(document: Document, name: str) -> bytes:
    attached = members(document)
    if not (found := chosen(attached, name)) or found[1]:
        there = listed([repr(each.name) for each in attached], 30) or "none"
        raise DeskhandError(f"The message has no attachment {name[:200]!r}. It has: {there}.")
    return found[0].load()


def _is_outlook(document: Document) -> bool:
    return by_content("", document.file) == OLE


def _letter(document: Document) -> Letter:
    if document.file.seek(0, os.SEEK_END) > LARGEST:
        raise DeskhandError(
            f"{document.name} is a message of more than {LARGEST >> 20} MiB. "
            "Open it with a script through run_command."
        )
    if _is_outlook(document):
        from deskhand.documents.mail.outlook import letter
    else:
        from deskhand.documents.mail.mime import letter

    found = letter(document)
    # A slash would start a part of the attachment.
    names = distinct(re.sub(r"[/\\]", "_", one_line(each.name)) for each in found.attachments)
    found.attachments = [
        replace(each, name=name) for each, name in zip(found.attachments, names, strict=True)
    ]
    return found


def _lines(name: str, letter: Letter) -> Iterator[str]:
    """Attachments come before the body, which may go on for pages."""
    yield from (f"{header}: {one_line(value)}" for header, value in letter.headers.items())
    yield from (f"Attachment: {each.name}  ({counted(each.size, 'byte')})" for each in letter.attachments)
    for body in letter.bodies:
        if text := _readable(name, body, letter):
            yield ""
            yield text


def _readable(name: str, body: Body, letter: Letter) -> str:
    if not body.html:
        return flatten(body.text).strip("\n").rstrip()
    from deskhand.documents.web.layout import laid_out
    from deskhand.documents.web.tree import parsed

    layout = laid_out(name, parsed(name, body.text))
    letter.remarks += layout.remarks
    return "\n".join(layout.lines)
