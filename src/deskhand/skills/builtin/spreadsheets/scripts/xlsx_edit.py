"""Change cells of an xlsx or xlsm file, and leave every part that is not concerned byte for byte."""

import copy
import datetime as dt
import math
import numbers
import os
import posixpath
import zipfile
from bisect import bisect
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries, rows_from_range
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel
from xlsx_styles import MAIN, Element, Styles

_RELATED = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORKBOOK = "xl/workbook.xml"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"


class Book:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        with zipfile.ZipFile(path) as archive:
            self._bytes = {name: archive.read(name) for name in archive.namelist()}
        self._path, self._trees, self._as_read = path, dict[str, Element](), dict[str, bytes]()
        self._sheets: dict[str, Sheet] = {}
        self._styles: Styles | None = None
        settings = self.tree(_WORKBOOK).find(f"{MAIN}workbookPr")
        is_mac = settings is not None and settings.get("date1904") in ("1", "true")
        self.epoch = MAC_EPOCH if is_mac else WINDOWS_EPOCH

    def __getitem__(self, name: str) -> "Sheet":
        if name not in self._sheets:
            ids = {
                e.get("name"): e.get(f"{{{_RELATED}}}id") for e in self.tree(_WORKBOOK).iter(f"{MAIN}sheet")
            }
            if name not in ids:
                raise KeyError(f"There is no sheet {name!r}. The sheets are {list(ids)}.")
            self._sheets[name] = Sheet(self, self.related(_WORKBOOK, "worksheet")[ids[name]])
        return self._sheets[name]

    def add_sheet(self, name: str) -> "Sheet":
        sheets, links = self.tree(_WORKBOOK).find(f"{MAIN}sheets"), self.tree(_links_of(_WORKBOOK))
        taken = {sheet.get("name").lower() for sheet in sheets}
        if not 0 < len(name) <= 31 or set(name) & set("[]:*?/\\") or name.lower() in taken:
            raise ValueError(f"{name!r} is taken, too long, or has one of []:*?/\\ in it.")
        number = max(int(sheet.get("sheetId")) for sheet in sheets) + 1
        part, link = f"xl/worksheets/added{number}.xml", f"added{number}"
        self._bytes[part] = f'<worksheet xmlns="{MAIN[1:-1]}"><sheetData/></worksheet>'.encode()
        etree.SubElement(
            sheets, f"{MAIN}sheet", {"name": name, "sheetId": str(number), f"{{{_RELATED}}}id": link}
        )
        etree.SubElement(links, links[0].tag, Id=link, Type=f"{_RELATED}/worksheet", Target=f"/{part}")
        types = self.tree("[Content_Types].xml")
        etree.SubElement(
            types, types.tag.replace("}Types", "}Override"), PartName=f"/{part}", ContentType=_SHEET_TYPE
        )
        return self[name]

    def save(self, path: str | os.PathLike[str] | None = None) -> None:
        self._drop_calculation_chain()
        for name, tree in self._trees.items():
            if (data := _written(tree)) != self._as_read[name]:
                self._bytes[name] = self._as_read[name] = data
        with zipfile.ZipFile(path or self._path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self._bytes.items():
                archive.writestr(name, data)

    @property
    def styles(self) -> Styles:
        self._styles = self._styles or Styles(self.tree(*self.related(_WORKBOOK, "styles").values()))
        return self._styles

    def tree(self, part: str) -> Element:
        if part not in self._trees:
            self._trees[part] = _parsed(self._bytes[part])
            self._as_read[part] = _written(self._trees[part])
        return self._trees[part]

    def related(self, part: str, kind: str) -> dict[str, str]:
        name = _links_of(part)
        links = self._trees[name] if name in self._trees else _parsed(self._bytes.get(name, b"<none/>"))
        targets = {e.get("Id"): e.get("Target") for e in links if e.get("Type").endswith(f"/{kind}")}
        folder = f"/{posixpath.dirname(part)}"
        return {key: posixpath.normpath(posixpath.join(folder, to))[1:] for key, to in targets.items()}

    def _drop_calculation_chain(self) -> None:
        """Excel calls a chain damaged that names a cell with no formula, and rebuilds a missing one."""
        for key, part in self.related(_WORKBOOK, "calcChain").items():
            self._bytes.pop(part, None)
            for tree in (self.tree(_links_of(_WORKBOOK)), self.tree("[Content_Types].xml")):
                tree[:] = [e for e in tree if e.get("Id") != key and e.get("PartName") != f"/{part}"]


class Sheet:
    def __init__(self, book: Book, part: str) -> None:
        self._book, self._part, self._root = book, part, book.tree(part)
        self._data = self._root.find(f"{MAIN}sheetData")
        self._rows: dict[int, Element] = {}
        number = 0
        for row in self._data:
            self._rows[number := int(row.get("r", number + 1))] = row
            row.set("r", str(number))
        self._numbers = sorted(self._rows)
        self._last = max((n for n, row in self._rows.items() if any(map(len, row))), default=0)

    def __setitem__(self, address: str, value: object) -> None:
        """A string that starts with `=` is a formula. `text` writes any string as it is."""
        self._write(address, value, formula=isinstance(value, str) and value.startswith("="))

    def text(self, address: str, value: str) -> None:
        self._write(address, value, formula=False)

    def append(self, values: Iterable[object], column: str = "A") -> int:
        """Below the last filled row and in its style. A table or filter that ended there grows."""
        above, first = self._last, coordinate_to_tuple(f"{column}1")[1]
        for index, value in enumerate(values, first):
            address = f"{get_column_letter(index)}{above + 1}"
            if above > 1 and (style := self._cell(f"{get_column_letter(index)}{above}").get("s")):
                self._cell(address).set("s", style)
            self[address] = value
        tables = [self._book.tree(part) for part in self._book.related(self._part, "table").values()]
        tables = [table for table in tables if table.get("totalsRowCount", "0") == "0"]
        filters = [each for tree in (self._root, *tables) for each in tree.findall(f"{MAIN}autoFilter")]
        for area in (*tables, *filters):
            start, _, end = area.get("ref").partition(":")
            if end and coordinate_to_tuple(end)[0] == above:
                area.set("ref", f"{start}:{end.rstrip('0123456789')}{above + 1}")
        self._last = above + 1
        return self._last

    def format(self, cells: str, like: str | None = None, **changes: Any) -> None:
        """`like` is a cell to take the style from. Changes: bold, color, fill, number_format."""
        for address in (address for row in rows_from_range(cells) for address in row):
            style = int(self._cell(like or address).get("s", 0))
            self._cell(address).set("s", str(self._book.styles.changed(style, **changes)))

    def width(self, column: str, characters: float) -> None:
        index = coordinate_to_tuple(f"{column}1")[1]
        if (columns := self._root.find(f"{MAIN}cols")) is None:
            self._data.addprevious(columns := etree.Element(f"{MAIN}cols"))
        own = next((e for e in columns if int(e.get("min")) <= index <= int(e.get("max"))), None)
        if own is None:
            own = etree.SubElement(columns, f"{MAIN}col", min=str(index), max=str(index))
        for low, high in ((int(own.get("min")), index - 1), (index + 1, int(own.get("max")))):
            if low <= high:
                columns.append(rest := copy.copy(own))
                rest.attrib.update({"min": str(low), "max": str(high)})
        own.attrib.update(
            {"min": str(index), "max": str(index), "width": str(characters), "customWidth": "1"}
        )
        columns[:] = sorted(columns, key=lambda e: int(e.get("min")))

    def _write(self, address: str, value: Any, *, formula: bool) -> None:
        cell = self._cell(address)
        self._release(cell)
        cell[:] = []
        for name in ("t", "cm", "vm"):
            cell.attrib.pop(name, None)
        value = value.item() if hasattr(value, "item") else value
        if value is None or value != value:
            return
        self._last = max(self._last, coordinate_to_tuple(address)[0])
        if formula:
            etree.SubElement(cell, f"{MAIN}f").text = value[1:]
        elif isinstance(value, str):
            cell.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t")
            text.text = value
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        else:
            etree.SubElement(cell, f"{MAIN}v").text = self._number(cell, value)

    def _number(self, cell: Element, value: Any) -> str:
        if isinstance(value, bool):
            cell.set("t", "b")
            return str(int(value))
        if isinstance(value, dt.date):
            if not self._book.styles.shows_date(int(cell.get("s", 0))):
                timed = isinstance(value, dt.datetime) and value.time() != dt.time()
                self.format(cell.get("r"), number_format="yyyy-mm-dd hh:mm" if timed else "yyyy-mm-dd")
            return str(to_excel(value, self._book.epoch))  # type: ignore[no-untyped-call]
        if not isinstance(value, numbers.Real | Decimal) or math.isinf(value):
            raise TypeError(f"{cell.get('r')} cannot hold {value!r}.")
        return str(value)

    def _release(self, cell: Element) -> None:
        """Other cells may borrow this one's formula, and then need their own."""
        master = cell.find(f"{MAIN}f")
        if master is None or master.get("t") != "shared" or not master.text:
            return
        translator, shared = Translator(f"={master.text}", cell.get("r")), master.get("si")
        for formula in self._data.iter(f"{MAIN}f"):
            if formula.get("t") == "shared" and formula.get("si") == shared:
                formula.attrib.clear()
                formula.text = translator.translate_formula(formula.getparent().get("r"))[1:]

    def _cell(self, address: str) -> Element:
        number, column = coordinate_to_tuple(address)
        row, at, index = self._row(number), 0, 0
        for cell in row:
            index = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else index + 1
            cell.set("r", f"{get_column_letter(index)}{number}")
            if index == column:
                return cell
            at += index < column
        row.insert(at, made := etree.Element(f"{MAIN}c", r=f"{get_column_letter(column)}{number}"))
        row.attrib.pop("spans", None)
        if (used := self._root.find(f"{MAIN}dimension")) is not None:
            _, _, right, bottom = range_boundaries(used.get("ref"))
            used.set("ref", f"A1:{get_column_letter(max(right or 1, column))}{max(bottom or 1, number)}")
        return made

    def _row(self, number: int) -> Element:
        if number not in self._rows:
            at = bisect(self._numbers, number)
            self._rows[number] = etree.Element(f"{MAIN}row", r=str(number))
            if at:
                self._rows[self._numbers[at - 1]].addnext(self._rows[number])
            else:
                self._data.insert(0, self._rows[number])
            self._numbers.insert(at, number)
        return self._rows[number]


def _parsed(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True))


def _written(tree: Element) -> bytes:
    return etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)


def _links_of(part: str) -> str:
    return posixpath.join(posixpath.dirname(part), "_rels", f"{posixpath.basename(part)}.rels")
