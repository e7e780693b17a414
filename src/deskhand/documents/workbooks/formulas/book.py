"""An xlsx file's sheets, names, tables and formulas."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from xml.parsers import expat

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document
from deskhand.documents.ooxml.package import Element, Package, link_id
from deskhand.documents.workbooks.areas import (
    Area,
    moved,
    parse_area,
    place,
)
from deskhand.documents.workbooks.formulas.cells import FORMULA, Edit, Value, attributes, cells, edited, plain
from deskhand.documents.workbooks.formulas.references import Spot, in_full, shape, size, spots

_MOST_ARRAY_CELLS = 2_000_000
_ZERO = Value("n", "0")
_HAS_FORMULA = re.compile(r"[<:]f[ >]")


@dataclass(eq=False)
class Sheet:
    name: str
    part: str
    xml: str

    def place(self, where: object) -> str:
        return place(self.name, where)


@dataclass(frozen=True, slots=True)
class Result:
    area: Area
    values: tuple[Value | None, ...]
    """Row by row."""

    def same(self, other: "Result | None") -> bool:
        if other is None or other.area != self.area:
            return False
        return all(a.same(b) if a else b is None for a, b in zip(self.values, other.values, strict=True))

    @property
    def error(self) -> str:
        return next((value.text for value in self.values if value and value.kind == "e"), "")


@dataclass(eq=False, slots=True)
class Formula:
    sheet: Sheet
    spot: Spot
    area: Area
    text: str
    shape: str
    attributes: Mapping[str, str]
    """Empty unless it is an array formula or a data table."""
    dynamic: bool
    stored: Result | None = None
    zeros: Result | None = None
    """In place of `stored`, where every formula has the 0 that some libraries store for want of a value."""


Edits = dict[Sheet, dict[Spot, Edit]]


def is_xlsx(document: Document) -> bool:
    """Or xlsm, or a template of either. The other formats of workbooks have no XML of this kind."""
    if not zipfile.is_zipfile(document.file):
        return False
    package = Package(document)
    return any(
        package.linked(part, "worksheet")
        for part in package.linked("", "officeDocument")
        if part.endswith(".xml")
    )


class Book:
    def __init__(self, document: Document) -> None:
        self.package = Package(document)
        self.part = self.package.main()
        self.root = self.package.xml(self.part)
        links = self.package.links(self.part)
        self.listed = [(each, links.get(link_id(each))) for each in self.root.iterfind("{*}sheets/{*}sheet")]
        self.sheets = [
            Sheet(each.get("name", ""), link.part, self._well_formed(link.part))
            for each, link in self.listed
            if link and link.kind == "worksheet"
        ]
        self.by_name = {sheet.name.lower(): sheet for sheet in self.sheets}

    def _well_formed(self, part: str) -> str:
        data = self.package.read(part)
        try:
            expat.ParserCreate(namespace_separator=" ").Parse(data, True)
            return data.decode()
        except (expat.ExpatError, ValueError) as error:
            raise self.package.damaged(f"its part {part} is not valid XML in UTF-8 ({error})") from error

    def setting(self, element: str, name: str) -> bool:
        return any(each.get(name) in ("1", "true") for each in self.root.iterfind(f"{{*}}{element}"))

    @cached_property
    def strings(self) -> list[str]:
        return [
            "".join(text.text or "" for text in (*each.iterfind("{*}t"), *each.iterfind("{*}r/{*}t")))
            for part in self.package.linked(self.part, "sharedStrings")
            for each in self.package.xml(part).iterfind("{*}si")
        ]

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """What each name stands for, in any sheet's scope."""
        names: dict[str, list[str]] = {}
        for each in self.root.iter("{*}definedName"):
            names.setdefault(each.get("name", "").lower(), []).append(each.text or "")
        return names

    @cached_property
    def tables(self) -> list[tuple[Sheet, Element]]:
        linked = self.package.linked
        return [
            (sheet, self.package.xml(part)) for sheet in self.sheets for part in linked(sheet.part, "table")
        ]

    @cached_property
    def formulas(self) -> list[Formula]:
        formulas = [each for sheet in self.sheets for each in self._formulas(sheet)]
        stored = [each for each in formulas if each.stored]
        zeros = [each for each in stored if each.stored and each.stored.values[0] == _ZERO]
        if self.setting("calcPr", "fullCalcOnLoad") and len(zeros) == len(stored):
            for each in zeros:
                each.stored, each.zeros = None, each.stored
        return formulas

    def _formulas(self, sheet: Sheet) -> Iterator[Formula]:
        shared: dict[str, Formula] = {}
        arrays: list[Formula] = []
        members: dict[Spot, Value | None] = {}
        for cell in cells(sheet.xml) if _HAS_FORMULA.search(sheet.xml) else ():
            if cell.spot in members:
                members[cell.spot] = cell.value(self.strings)
            if "f" not in cell.body or not (found := FORMULA.search(cell.body)):
                continue
            own, text, value = attributes(found[1]), plain(found[2] or ""), cell.value(self.strings)
            if "[[#" in text:
                text = in_full(text, self._table_at(sheet, cell.spot))
            formula = Formula(
                sheet, cell.spot, Area(*cell.spot, *cell.spot), text, "", {}, "cm" in cell.attributes
            )
            if not text and (first := shared.get(own.get("si", ""))):
                formula.text = moved(first.text, cell.spot[0] - first.spot[0], cell.spot[1] - first.spot[1])
                formula.shape = first.shape
            elif "si" in own:
                shared[own["si"]] = formula
            formula.shape = formula.shape or shape(text)
            if own.get("t") in ("array", "dataTable"):
                formula.attributes, formula.area = own, parse_area(own.get("ref", "")) or formula.area
                self._limit(len(members) + size(formula.area))
                members.update(dict.fromkeys(spots(formula.area)) | {cell.spot: value})
                arrays.append(formula)
            elif not formula.text:  # It only marks a cell of an array.
                continue
            formula.stored = Result(formula.area, (value,)) if value else None
            yield formula
        for formula in arrays:
            if formula.stored:
                formula.stored = Result(formula.area, tuple(members[spot] for spot in spots(formula.area)))

    def _table_at(self, sheet: Sheet, spot: Spot) -> str:
        for holder, table in self.tables:
            area = parse_area(table.get("ref", "")) if holder is sheet else None
            if area and area.top <= spot[0] <= area.bottom and area.left <= spot[1] <= area.right:
                return table.get("displayName", "")
        return ""

    def _limit(self, array_cells: int) -> None:
        if array_cells > _MOST_ARRAY_CELLS:
            raise DeskhandError(
                f"The array formulas of a sheet in {self.package.name} cover more than "
                f"{_MOST_ARRAY_CELLS:,} cells, which is too many to check. Give them smaller ranges."
            )

    def saved(self, edits: Edits, level: int | None = None) -> bytes:
        changed = {self.package.member(sheet.part): sheet for sheet in edits}
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for member in self.package.archive.infolist():
                sheet = changed.get(member)
                data = (
                    edited(sheet.xml, edits[sheet]).encode() if sheet else self.package.read(member.filename)
                )
                copy = zipfile.ZipInfo(member.filename, member.date_time)
                archive.writestr(copy, data, zipfile.ZIP_DEFLATED, level)
        return out.getvalue()
