"""HTML parsed, within limits. The parser knows no custom entities and fetches nothing."""

import os
import re

from lxml import etree

from deskhand.core.errors import DeskhandError
from deskhand.documents.content import text_encoding
from deskhand.documents.document import Document
from deskhand.documents.encoding import UTF8, Encoding

Element = etree._Element

LARGEST = 64 << 20

# A browser goes on after these, and the parser would drop the rest.
_ENDS = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


def source(document: Document) -> tuple[str, Encoding]:
    if document.file.seek(0, os.SEEK_END) > LARGEST:
        raise DeskhandError(
            f"{document.name} is larger than {LARGEST >> 20} MiB, too large to lay out. "
            'Read its source with part="source".'
        )
    encoding = text_encoding(document.file, document.encodings) or UTF8
    document.file.seek(0)
    return encoding.decode(document.file.read(), "replace"), encoding


def parsed(name: str, html: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_ENDS.sub("", html).encode(errors="replace") or b" ", parser)
    for error in parser.error_log.filter_from_fatals():
        if error.type_name == "ERR_NO_MEMORY":
            raise MemoryError
        cause = "its elements are nested more than 2,048 deep" if "depth" in error.message else error.message
        raise DeskhandError(f'{name} cannot be laid out: {cause}. Read its source with part="source".')
    return etree.Element("html") if root is None else root
