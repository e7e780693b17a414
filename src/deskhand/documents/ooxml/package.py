"""The parts of an Office file, and how they refer to each other."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document

Element = etree._Element

_UNPACKED_BYTES = 1 << 30
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)


class Link(NamedTuple):
    kind: str
    """The last word of the relationship's type, which strict and ordinary files share."""
    part: str


def local(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def link_id(element: Element) -> str:
    return next((str(value) for name, value in element.items() if str(name).endswith("}id")), "")


class Package:
    def __init__(self, document: Document) -> None:
        self.name = document.name
        try:
            self.archive = zipfile.ZipFile(document.file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise self.damaged(f"its zip container cannot be read ({error})") from error
        members = self.archive.infolist()
        if sum(member.file_size for member in members) > _UNPACKED_BYTES:
            raise DeskhandError(f"{self.name} unpacks to more than 1 GiB, which is too large. Split it.")
        self._members = {_key(member.filename): member for member in members}

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._members

    def damaged(self, cause: str) -> DeskhandError:
        return DeskhandError(f"{self.name} is damaged: {cause}. Save it again.")

    def member(self, part: str) -> zipfile.ZipInfo:
        if part not in self:
            raise self.damaged(f"its part {part} is missing")
        return self._members[_key(part)]

    def read(self, part: str) -> bytes:
        member = self.member(part)
        try:
            return self.archive.read(member)
        except MemoryError:
            raise
        except Exception as error:  # Each compression method has error types of its own.
            raise self.damaged(f"its part {part} cannot be unpacked ({error})") from error

    def xml(self, part: str, data: bytes | None = None) -> Element:
        """`data` stands in for the part's content."""
        try:
            return etree.fromstring(self.read(part) if data is None else data, _PARSER)
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
                raise MemoryError from error
            raise self.damaged(f"its part {part} is not valid XML ({error.msg})") from error

    def links(self, part: str = "") -> dict[str, Link]:
        """To other parts, by id. With no part, those of the package itself."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            each.get("Id", ""): Link(
                each.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, each.get("Target", ""))).lstrip("/"),
            )
            for each in (self.xml(listing) if listing in self else ())
            if each.get("TargetMode") != "External"
        }

    def linked(self, part: str, kind: str) -> list[str]:
        return [link.part for link in self.links(part).values() if link.kind == kind and link.part in self]

    def main(self) -> str:
        if not (found := self.linked("", "officeDocument")):
            raise self.damaged("it has no main part")
        return found[0]

    def reachable(self) -> Iterator[Link]:
        """Each part that is in use, once. Programs ignore the others, and drop them when they save."""
        seen, waiting = set(), [""]
        while waiting:
            for link in self.links(waiting.pop()).values():
                if link.part in self and _key(link.part) not in seen:
                    seen.add(_key(link.part))
                    waiting.append(link.part)
                    yield link


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()
