"""The first question of every reader: is this text, a known format, or neither?"""

from collections.abc import Sequence
from typing import BinaryIO

from deskhand.documents.encoding import Encoding, detect
from deskhand.documents.formats import Format, by_content


class ParserNeeded(Exception):
    """The file takes a real parser, which the caller did not allow in this process."""


def identify(name: str, file: BinaryIO, encodings: Sequence[str]) -> Format | Encoding | None:
    # The signature comes first, as a PDF can be valid ASCII.
    return by_content(name, file) or detect(file, encodings)


def label(kind: Format | None) -> str:
    return kind.label if kind else "binary data"
