"""Outlook's .msg files. The numbers are those of [MS-OXPROPS]."""

import base64
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from urllib.parse import quote

from deskhand.documents.containers import sound
from deskhand.documents.document import Document
from deskhand.documents.mail.letter import Body, Letter
from deskhand.documents.mail.properties import TOP_HEADER, Properties, Storage
from deskhand.documents.markup import declared_in
from deskhand.documents.parts import DEEPEST, Member

_CLASS, _SUBJECT, _SENT, _RECEIVED = 0x001A, 0x0037, 0x0039, 0x0E06
_PLAIN, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
_NAME, _CONTENT, _RECIPIENT_TYPE = 0x3001, 0x3701, 0x0C15
_SENDER_NAMES, _SENDER_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x5D01, 0x0065, 0x0C1F)
_ADDRESSES, _FILE_NAMES = (0x39FE, 0x3003), (0x3707, 0x3704, _NAME)
_RECIPIENTS = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}
_CODE_PAGES = {
    20866: "koi8-r",
    20936: "gbk",
    50220: "iso2022_jp",
    51932: "euc_jp",
    51949: "cp949",
    54936: "gb18030",
    **{28590 + part: f"iso8859-{part}" for part in range(1, 16)},
}
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_LARGEST_RTF = 16 << 20


def letter(document: Document) -> Letter:
    with sound(document.name, "an Outlook message"):
        message = Properties(Storage(document.file), (), TOP_HEADER)
        return _Message(message, Letter(document.encodings), 0).read()


class _Message:
    def __init__(self, properties: Properties, found: Letter, depth: int) -> None:
        self._own, self._letter, self._depth = properties, found, depth
        self._internet = _code_page(properties.number(_INTERNET_CODE_PAGE))
        # The other page is that of the mail as it was sent, and text in ISO 2022 is not stored so.
        sent = None if self._internet == "iso2022_jp" else self._internet
        self._code_page = _code_page(properties.number(_MESSAGE_CODE_PAGE)) or sent

    def read(self) -> Letter:
        found = self._letter
        found.headers = {name: value for name, value in self._headers() if value}
        found.bodies = [self._body()]
        found.attachments = [each for each in map(self._attachment, self._own.children("attach")) if each]
        if not (kind := self._text(self._own, _CLASS) or "IPM.Note").lower().startswith("ipm.note"):
            found.remarks.append(
                f"It is an Outlook item of class {kind[:60]}, whose own fields are not shown."
            )
        elif kind.lower() == "ipm.note.smime":
            found.remarks.append("Its content is encrypted or sealed (S/MIME), and was not read.")
        return found

    def _text(self, holder: Properties, *tags: int) -> str:
        value = next(filter(None, map(holder.text, tags)), "")
        return value if isinstance(value, str) else self._letter.decoded(value, self._code_page)

    def _headers(self) -> Iterator[tuple[str, str]]:
        own = self._own
        yield "From", self._person(own, _SENDER_NAMES, _SENDER_ADDRESSES)
        recipients = own.children("recip")
        for header, (kind, display) in _RECIPIENTS.items():
            people = [each for each in recipients if each.number(_RECIPIENT_TYPE) & 3 == kind]
            named = ", ".join(self._person(each, (_NAME,), _ADDRESSES) for each in people)
            yield header, named or self._text(own, display)
        if ticks := own.number(_SENT) or own.number(_RECEIVED):
            yield "Date", format_datetime(_EPOCH + timedelta(microseconds=ticks // 10))
        yield "Subject", self._text(own, _SUBJECT)

    def _person(self, holder: Properties, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
        name = self._text(holder, *names)
        # Exchange's own addresses, such as /O=ORG/CN=USER, mean nothing to a reader.
        address = next((text for tag in addresses if "@" in (text := self._text(holder, tag))), "")
        return f"{name} <{address}>" if name and address and address not in name else name or address

    def _body(self) -> Body:
        if html := self._own.binary(_HTML):
            return Body(self._letter.decoded(html.rstrip(b"\0"), self._internet or declared_in(html)), True)
        if text := self._text(self._own, _HTML):
            return Body(text, True)
        if (text := self._text(self._own, _PLAIN)).strip() or not (packed := self._own.binary(_RTF)):
            return Body(text)
        if int.from_bytes(packed[4:8], "little") > _LARGEST_RTF:
            self._letter.remarks.append(
                f"Its body is RTF of more than {_LARGEST_RTF >> 20} MiB, and was not read."
            )
            return Body("")
        self._letter.remarks.append("Its body is RTF, shown without pictures or the addresses of links.")
        return Body(_rtf_text(packed))

    def _attachment(self, holder: Properties) -> Member | None:
        name = self._text(holder, *_FILE_NAMES) or "attachment"
        data = holder.binary(_CONTENT)
        if data is None and self._depth < DEEPEST and (inner := holder.message(_CONTENT)):
            data = _as_mime(_Message(inner, Letter(self._letter.encodings), self._depth + 1).read())
            name = f"{name.removesuffix('.msg')}.eml"
        if data is None:
            self._letter.remarks.append(
                f"The attachment {name[:80]!r} is a link, an OLE object or a message nested too deep, "
                "and was not read."
            )
            return None
        return Member(name, len(data), partial(bytes, data))


def _rtf_text(packed: bytes) -> str:
    from compressed_rtf import decompress
    from striprtf.striprtf import rtf_to_text

    # The space means nothing in RTF, but without it the library garbles a line that has two links.
    rtf = decompress(packed).decode("latin-1").replace("\\fldinst{", "\\fldinst {")
    text: str = rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _code_page(number: int) -> str | None:
    return _CODE_PAGES.get(number, f"cp{number}") if number else None


def _as_mime(found: Letter) -> bytes:
    """A message inside a message is no file of its own, so it is made one."""
    headers = [f"{name}: {' '.join(value.split())}" for name, value in found.headers.items()]
    bodies = [*found.bodies, *(Body(f"[{remark}]") for remark in found.remarks)]
    parts = [
        (f"text/{'html' if body.html else 'plain'}; charset=utf-8", body.text.encode()) for body in bodies
    ]
    parts += [
        (f"application/octet-stream; name*=utf-8''{quote(a.name)}", a.load()) for a in found.attachments
    ]
    lines = [*headers, 'Content-Type: multipart/mixed; boundary="=part"', ""]
    for kind, data in parts:
        lines += ["--=part", f"Content-Type: {kind}", "Content-Transfer-Encoding: base64", ""]
        lines.append(base64.encodebytes(data).decode())
    return "\n".join([*lines, "--=part--"]).encode()
