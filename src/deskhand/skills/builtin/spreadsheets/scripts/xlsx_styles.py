"""Adding styles to a workbook. Those it has keep their numbers."""

import copy
from typing import Any

from lxml import etree
from openpyxl.styles.numbers import is_date_format

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
Element = Any

_FIRST_OWN_FORMAT = 164
_DATE_FORMATS = (*range(14, 23), *range(27, 37), *range(50, 59))
_FONT_ORDER = ("b", "i", "strike", "condense", "extend", "outline", "shadow", "u", "vertAlign", "sz", "color")


class Styles:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._made: dict[tuple[object, ...], int] = {}

    def shows_date(self, style: int) -> bool:
        number = self._list("cellXfs")[style].get("numFmtId", "0")
        own = {each.get("numFmtId"): each.get("formatCode") for each in self._root.iter(f"{MAIN}numFmt")}
        return is_date_format(own[number]) if number in own else int(number) in _DATE_FORMATS

    def changed(
        self,
        style: int,
        *,
        bold: bool | None = None,
        color: str | None = None,
        fill: str | None = None,
        number_format: str | None = None,
    ) -> int:
        if (key := (style, bold, color, fill, number_format)) not in self._made:
            made = copy.deepcopy(self._list("cellXfs")[style])
            if bold is not None or color:
                made.attrib.update(
                    {"fontId": self._font(made.get("fontId", "0"), bold, color), "applyFont": "1"}
                )
            if fill:
                made.attrib.update({"fillId": self._fill(fill), "applyFill": "1"})
            if number_format:
                made.attrib.update({"numFmtId": self._format(number_format), "applyNumberFormat": "1"})
            self._made[key] = int(self._add("cellXfs", made))
        return self._made[key]

    def _font(self, number: str, bold: bool | None, color: str | None) -> str:
        parts = {
            part.tag.removeprefix(MAIN): copy.deepcopy(part) for part in self._list("fonts")[int(number)]
        }
        if bold is not None:
            parts["b"] = etree.Element(f"{MAIN}b", val=str(int(bold)))
        if color:
            parts["color"] = etree.Element(f"{MAIN}color", rgb=_opaque(color))
        font = etree.Element(f"{MAIN}font")
        font.extend([*(parts.pop(name) for name in _FONT_ORDER if name in parts), *parts.values()])
        return self._add("fonts", font)

    def _fill(self, color: str) -> str:
        fill = etree.Element(f"{MAIN}fill")
        pattern = etree.SubElement(fill, f"{MAIN}patternFill", patternType="solid")
        etree.SubElement(pattern, f"{MAIN}fgColor", rgb=_opaque(color))
        return self._add("fills", fill)

    def _format(self, code: str) -> str:
        if self._list("numFmts") is None:
            self._root.insert(0, etree.Element(f"{MAIN}numFmts"))
        known = {each.get("formatCode"): int(each.get("numFmtId")) for each in self._list("numFmts")}
        if code not in known:
            known[code] = max([_FIRST_OWN_FORMAT - 1, *known.values()]) + 1
            self._add("numFmts", etree.Element(f"{MAIN}numFmt", numFmtId=str(known[code]), formatCode=code))
        return str(known[code])

    def _add(self, name: str, item: Element) -> str:
        items = self._list(name)
        items.append(item)
        items.set("count", str(len(items)))
        return str(len(items) - 1)

    def _list(self, name: str) -> Element:
        return self._root.find(f"{MAIN}{name}")


def _opaque(color: str) -> str:
    digits = color.removeprefix("#").upper()
    if len(digits) not in (6, 8) or digits.strip("0123456789ABCDEF"):
        raise ValueError(f"{color!r} is not a colour such as FFEB9C.")
    return f"FF{digits[-6:]}"
