"""What a text says about itself at its start: its format, and its encoding."""

import codecs
import re
from typing import BinaryIO

from deskhand.documents import formats
from deskhand.documents.encoding import Encoding
from deskhand.documents.formats import Format, by_name, extension

_START = 8192
_XML_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]{0,80}?encoding\s*=\s*["']([\w.:-]{1,40})""")
_HTML_ENCODING = re.compile(rb"""<meta\s[^<>]{0,200}?charset\s*=\s*["']?\s*([\w.:-]{1,40})""", re.IGNORECASE)
# Programs write the wider code page under the narrower one's name, and browsers read it so.
_WIDER = {
    "gb2312": "gbk",
    "iso8859-1": "cp1252",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_ALIASES = {"x-gbk": "gbk", "gb_2312-80": "gbk", "x-sjis": "cp932", "windows-31j": "cp932"}
_ROOT = r"\s*(?:<\?[^>]*>\s*|<!--(?:[^-]|-(?!->))*-->\s*)*+<"
_BY_START = (
    (formats.XML_WORKBOOK, _ROOT + r"(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet"),
    (formats.XML_DOCUMENT, _ROOT + r"(?:w:wordDocument\s|pkg:package\s.*/word/)"),
    (formats.HTML, _ROOT + r"(?:!doctype\s+html|html|head|body|meta|table|style|div|title|h1|p)[\s>]"),
    (formats.MHTML, r"(?:[\w-]+:.*?\n)?Content-Type:\s*multipart/related"),
    (formats.MAIL, r"(?=[\w-]+:)(?=.*^From:)(?=.*^(?:Date|Subject|MIME-Version):)"),
)


def by_text(name: str, file: BinaryIO, encoding: Encoding) -> Format | None:
    """Only where the name leaves room for it: a template or a script may well start with `<html>`."""
    for kind in (formats.HTML, formats.MAIL, formats.MHTML):
        if kind.named_by(name):
            return kind
    if extension(name) == ".xml":
        candidates = _BY_START[:2]
    elif (promised := by_name(name)) and promised.family not in (None, "pictures"):
        candidates = _BY_START[:]
    else:
        return None
    file.seek(0)
    start = encoding.decode(file.read(_START), "replace")
    flags = re.IGNORECASE | re.DOTALL | re.MULTILINE
    return next((kind for kind, pattern in candidates if re.match(pattern, start, flags)), None)


def declared(file: BinaryIO) -> tuple[str, ...]:
    """The codecs for the encoding that an XML or HTML file names."""
    file.seek(0)
    start = file.read(_START)
    if not start.lstrip().startswith(b"<"):
        return ()
    found = _XML_ENCODING.match(start) or _HTML_ENCODING.search(start)
    return codecs_for(found[1].decode()) if found else ()


def codecs_for(label: str) -> tuple[str, ...]:
    """Nothing for a label that is unknown, or says no more than is tried anyway."""
    try:
        name = codecs.lookup(_ALIASES.get(label.lower(), label)).name
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        return ()
    if name == "ascii" or name.startswith("utf"):
        return ()
    name = _WIDER.get(name, name)
    return (name, "gb18030") if name == "gbk" else (name,)
