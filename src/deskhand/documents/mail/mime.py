"""Internet mail, as in .eml and .mht files."""

import base64
import email
import mimetypes
import re
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from functools import partial

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document
from deskhand.documents.mail.letter import HEADERS, Body, Letter
from deskhand.documents.markup import declared_in
from deskhand.documents.parts import Member

DEEPEST = 50

_ENCODED_WORDS = re.compile(r"(?:=\?[\w*.:-]{1,40}\?[BbQq]\?[^?]{0,2000}\?=(?:\s+(?==\?))?){1,200}")
_FOLD = re.compile(r"\r?\n(?=[ \t])")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


class _Untouched(Compat32):
    """The newer policies lose GBK that is labelled GB2312, and headers in a bare code page."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return _FOLD.sub("", value)


_POLICY = _Untouched(max_line_length=None)


def letter(document: Document) -> Letter:
    document.file.seek(0)
    data = document.file.read().removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        return _Unfolding(email.message_from_bytes(data, policy=_POLICY), Letter(document.encodings)).letter
    except RecursionError:
        raise DeskhandError(
            f'{document.name} has parts nested more than {DEEPEST} deep. Read its source with part="source".'
        ) from None


class _Unfolding:
    def __init__(self, message: Message, found: Letter) -> None:
        self.letter = found
        self._charset = next(filter(None, message.get_charsets()), None)
        for name in HEADERS:
            if values := message.get_all(name):
                found.headers[name] = ", ".join(map(self._header, values))
        self._add(message, 0)

    def _add(self, part: Message, depth: int) -> None:
        if depth > DEEPEST:
            raise RecursionError
        kind = part.get_content_type()
        if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects):
            self.letter.remarks.append("The message is cut off, so its last part may be incomplete.")
        if kind in _ENCRYPTED:
            self.letter.remarks.append(
                "Its content is encrypted or sealed (S/MIME or PGP), and was not read."
            )
        if kind.startswith("multipart/") and part.is_multipart():
            for child in _shown(part):
                self._add(child, depth + 1)
        elif kind.startswith("multipart/") or self._is_body(part):
            data = _content(part)
            text = self.letter.decoded(data, part.get_content_charset() or declared_in(data))
            self.letter.bodies.append(Body(text, kind == "text/html"))
        else:
            data = _content(part)
            self.letter.attachments.append(Member(self._name(part), len(data), partial(bytes, data)))

    def _is_body(self, part: Message) -> bool:
        text = part.get_content_type() in ("text/plain", "text/html", "message/delivery-status")
        return text and part.get_content_disposition() != "attachment" and not self._given_name(part)

    def _name(self, part: Message) -> str:
        if name := self._given_name(part):
            return name if "." in name or not part.is_multipart() else f"{name}.eml"
        if name := self._header(part.get("Content-Location", "")).rpartition("/")[2]:
            return name
        kind = part.get_content_type()
        suffix = ".eml" if kind == "message/rfc822" else mimetypes.guess_extension(kind) or ""
        return f"{part.get_content_maintype()}{suffix}"

    def _given_name(self, part: Message) -> str:
        name = part.get_param("filename", header="Content-Disposition") or part.get_param("name") or ""
        if isinstance(name, tuple):
            return self.letter.decoded(name[2].encode("latin-1", "surrogateescape"), name[0])
        return self._header(name)

    def _header(self, value: str) -> str:
        if not value.isascii():
            value = self.letter.decoded(value.encode("ascii", "surrogateescape"), self._charset)
        return _ENCODED_WORDS.sub(self._words, value).strip()

    def _words(self, run: re.Match[str]) -> str:
        """Decoded as a run, since mailers break a word in the middle of a character."""
        try:
            pieces = decode_header(run[0])
        except HeaderParseError:
            return run[0]
        return "".join(
            data if isinstance(data, str) else self.letter.decoded(data, (label or "").partition("*")[0])
            for data, label in pieces
        )


def _children(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, Message)]


def _shown(part: Message) -> list[Message]:
    """Of alternatives, the last that has text, as mail programs choose; and extras like an invitation."""
    children = _children(part)
    if part.get_content_subtype() != "alternative":
        return children
    texts = [c for c in children if c.is_multipart() or c.get_content_type() in ("text/plain", "text/html")]
    filled = [child for child in texts if child.is_multipart() or _content(child).strip()]
    return [*filled[-1:], *(child for child in children if child not in texts)]


def _content(part: Message) -> bytes:
    if not part.is_multipart():
        data = part.get_payload(decode=True)
        return data if isinstance(data, bytes) else b""
    data = b"".join(child.as_bytes() for child in _children(part))
    # The standard forbids it for an attached message, and some mailers do it all the same.
    if part.get("Content-Transfer-Encoding", "").strip().lower() == "base64":
        return base64.b64decode(data + b"==")
    return data
