"""An XML part of a document or presentation, without namespaces, so that strict files read like others."""

import posixpath
from collections.abc import Iterable
from functools import cached_property

from deskhand.core.errors import DeskhandError
from deskhand.documents.ooxml.package import Element, Link, Package

_BYTES = 64 << 20
_DEPTH = 120


class Tree:
    """An attribute that refers to another part keeps an `r` before its name: `rid`, `rembed`."""

    def __init__(self, package: Package, part: str) -> None:
        self.package, self.part = package, part
        if package.member(part).file_size > _BYTES:
            raise DeskhandError(f"{package.name} has a part of over 64 MiB of XML ({part}). Split the file.")
        self.root = package.xml(part)
        if self.root.xpath("/*" * (_DEPTH + 1)):
            raise DeskhandError(
                f"{package.name} nests its XML more than {_DEPTH} deep ({part}). "
                "Flatten its tables or groups."
            )
        _strip(self.root)
        for choice in list(self.root.iter("AlternateContent")):
            _choose(choice)

    @cached_property
    def links(self) -> dict[str, Link]:
        return self.package.links(self.part)

    @cached_property
    def addresses(self) -> dict[str, str]:
        """Of what is outside the file, by id."""
        folder, name = posixpath.split(self.part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            each.get("Id", ""): each.get("Target", "")
            for each in (self.package.xml(listing) if listing in self.package else ())
            if each.get("TargetMode") == "External"
        }

    def follow(self, link_id: str | None) -> "Tree | None":
        link = self.links.get(link_id or "")
        return Tree(self.package, link.part) if link and link.part in self.package else None

    def name_of(self, kind: str) -> str | None:
        found = (link.part for link in self.links.values() if link.kind == kind)
        return next((part for part in found if part in self.package), None)

    def related(self, kind: str) -> "Tree | None":
        return Tree(self.package, part) if (part := self.name_of(kind)) else None


def value(element: Element | None, path: str = ".", name: str = "val") -> str:
    found = None if element is None else element.find(path)
    return "" if found is None else found.get(name, "")


def whole(text: str | None, default: int = 0) -> int:
    try:
        return int(float(text or ""))
    except (ValueError, OverflowError):
        return default


def first(sources: Iterable[Element | None], path: str) -> Element | None:
    """From the nearest of the elements that inherit from each other."""
    found = (source.find(path) for source in sources if source is not None)
    return next((each for each in found if each is not None), None)


def switched_on(element: Element | None) -> bool:
    return element is not None and element.get("val") not in ("0", "false", "off", "none")


def _strip(root: Element) -> None:
    names: dict[object, str] = {}
    for element in root.iter("*"):
        tag = element.tag
        element.tag = names.get(tag) or names.setdefault(tag, str(tag).rpartition("}")[2])
        if (attributes := element.items()) and any(name[0] == "{" for name, _ in attributes):
            element.attrib.clear()
            for name, text in attributes:
                element.set(names.get(name) or names.setdefault(name, _attribute(name)), text)


def _attribute(name: str) -> str:
    space, _, word = name.rpartition("}")
    return f"r{word}" if space.endswith("/relationships") else word


def _choose(content: Element) -> None:
    """Keeps one form of what is stored in several. An emoji is a character only in its fallback."""
    forms = list(content)
    for form in forms[:-1] if content.find("Choice/symEx") is not None else forms[1:]:
        form.clear()
