"""The parts of an xlsx or xlsb file, and how they refer to each other."""

import posixpath
from collections.abc import Iterator
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from deskhand.documents.workbooks.book import Features

_DRAWN = {"chart": "chart", "pic": "picture", "sp": "shape"}


class Link(NamedTuple):
    kind: str
    target: str


class Parts:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lstrip("/").lower(): name for name in archive.namelist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def open(self, name: str) -> IO[bytes]:
        if name not in self:
            raise ValueError(f"its part {name} is missing")
        return self._archive.open(self._names[name.lower()])

    def read(self, name: str) -> bytes:
        with self.open(name) as part:
            return part.read()

    def xml(self, name: str) -> Element:
        return fromstring(self.read(name))

    def links(self, name: str) -> dict[str, Link]:
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        links = {}
        for link in self.xml(listing) if listing in self else ():
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip(
                    "/"
                )
                target = target if target in self else unquote(target)
            links[link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], target)
        return links

    def linked(self, name: str, kind: str) -> list[str]:
        return [
            link.target for link in self.links(name).values() if link.kind == kind and link.target in self
        ]

    def count_objects(self, sheet: str, features: Features) -> None:
        features.objects.update("pivot table" for _ in self.linked(sheet, "pivotTable"))
        for drawing in self.linked(sheet, "drawing"):
            features.objects.update(_drawn(self.xml(drawing)))

    def notes(self, workbook: str) -> Iterator[str]:
        kinds = {link.kind for link in self.links(workbook).values()}
        if kinds & {"vbaProject", "xlMacrosheet", "xlIntlMacrosheet"}:
            yield "It has macros, which were not run."
        if "externalLink" in kinds:
            yield "It refers to other workbooks; those values are as last saved."
        if kinds & {"cellImage", "richValueRel"}:
            yield "It has pictures inside cells, which read as #VALUE! or DISPIMG."


def local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def link_id(element: Element) -> str:
    return next((value for name, value in element.items() if name.endswith("}id")), "")


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


def _drawn(drawing: Element) -> Iterator[str]:
    pending = [drawing]
    while pending:
        element = pending.pop()
        if (name := local(element)) in _DRAWN:
            yield _DRAWN[name]
        elif name != "Fallback":
            pending.extend(element)
