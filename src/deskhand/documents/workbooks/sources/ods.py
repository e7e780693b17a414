"""An OpenDocument spreadsheet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from datetime import time, timedelta
from xml.etree.ElementTree import Element, iterparse

from deskhand.documents.workbooks.areas import LAST_COLUMN, Area
from deskhand.documents.workbooks.book import (
    Book,
    Cell,
    Error,
    Features,
    Row,
    Sheet,
    Style,
    Value,
    refuse_beyond_limit,
)
from deskhand.documents.workbooks.sources.ods_styles import Styles, attributes
from deskhand.documents.workbooks.sources.parts import Parts, local
from deskhand.documents.workbooks.sources.xlsx_cells import iso_moment

_SPAN = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_FORMULA = re.compile(r'"[^"]*"|\[([^\[\]]*)\]|(;)')
_DOT = re.compile(r"(^|:)\$?('(?:[^']|'')*'|[^.:']*)\.")
_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err:\d+")
_SPACES = {"tab": "\t", "line-break": "\n"}
_MOST_SPACES = 1000


def load(parts: Parts) -> Book:
    book, styles = Book("ods", []), Styles()
    for each in parts.xml("styles.xml").iterfind("{*}styles") if "styles.xml" in parts else ():
        styles.add(each)
    table = _Table(parts, styles)
    with parts.open("content.xml") as content:
        for _, element in iterparse(content):
            match element.tag.rpartition("}")[2]:
                case "table-row":
                    table.add_row(element)
                    element.clear()
                case "table-column":
                    table.add_columns(attributes(element))
                case "automatic-styles":
                    styles.add(element)
                case "table":
                    book.sheets.append(table.sheet(element))
                    table = _Table(parts, styles, table.cells)
                    element.clear()
                case "named-range" | "named-expression" | "database-range" | "data-pilot-table":
                    _add_name(book, local(element), attributes(element))
    if "Basic/script-lc.xml" in parts:
        book.notes.append("It has macros, which were not run.")
    return book


def _add_name(book: Book, kind: str, own: dict[str, str]) -> None:
    area = _reference(own.get("cell-range-address") or own.get("target-range-address", ""))
    if kind == "data-pilot-table":
        book.notes.append(f"It has a pivot table at {area}.")
    elif own.get("display-filter-buttons") == "true":
        book.notes.append(f"Filter on {area}.")
    if kind != "data-pilot-table" and not own.get("name", "").startswith("__"):
        book.names.append((own.get("name", ""), area or _formula(own.get("expression", ""))))


@dataclass
class _Table:
    parts: Parts
    styles: Styles
    cells: int = 0
    """In the whole workbook so far."""
    bottom: int = 0
    rows: list[Row] = field(default_factory=list)
    column_styles: list[str] = field(default_factory=list)
    features: Features = field(default_factory=Features)

    def sheet(self, element: Element) -> Sheet:
        own = attributes(element)
        self._count_objects(element)
        self.features.objects.update(
            "conditional format" for _ in element.iterfind("{*}conditional-formats/*")
        )

        def rows(features: Features) -> Iterator[Row]:
            for each in fields(features):
                setattr(features, each.name, getattr(self.features, each.name))
            return iter(self.rows)

        hidden = self.styles.properties(own.get("style-name", "")).get("display") == "false"
        return Sheet(own.get("name", ""), hidden, rows)

    def add_columns(self, own: dict[str, str]) -> None:
        before = len(self.column_styles)
        times = min(int(own.get("number-columns-repeated", 1)), LAST_COLUMN - before)
        self.column_styles += [own.get("default-cell-style-name", "")] * times
        if own.get("visibility", "visible") != "visible":
            self.features.hidden_columns.update(range(before + 1, before + times + 1))

    def add_row(self, element: Element) -> None:
        own, column = attributes(element), 1
        cells: list[Cell] = []
        for each in element:
            about = attributes(each)
            times = int(about.get("number-columns-repeated", 1))
            self._add_features(each, about, column)
            if len(each) or "value-type" in about or "formula" in about:
                for n in range(column, min(column + times, LAST_COLUMN + 1)):
                    name = about.get("style-name") or own.get("default-cell-style-name")
                    cells.append(
                        _cell(each, about, n, self.styles[name or "".join(self.column_styles[n - 1 : n])])
                    )
            column += times
        times, hidden = int(own.get("number-rows-repeated", 1)), own.get("visibility", "visible") != "visible"
        if cells := [cell for cell in cells if not cell.blank]:
            self.cells += times * len(cells)
            refuse_beyond_limit(self.cells)
            self.rows += (Row(self.bottom + n + 1, cells, hidden) for n in range(times))
        self.bottom += times

    def _add_features(self, cell: Element, about: dict[str, str], column: int) -> None:
        row = self.bottom + 1
        down, across = int(about.get("number-rows-spanned", 1)), int(about.get("number-columns-spanned", 1))
        if down * across > 1:
            self.features.merged.append(Area(row, column, row + down - 1, column + across - 1))
        if len(cell) > 1 or (len(cell) and (len(cell[0]) or not cell[0].tag.endswith("}p"))):
            notes = [f"comment: {_text(each)}" for each in cell.iterfind("{*}annotation")]
            notes += (f"link: {attributes(each).get('href', '')}" for each in cell.iterfind("{*}p//{*}a"))
            self.features.notes += ((row, column, note) for note in notes)
            self._count_objects(cell)

    def _count_objects(self, owner: Element) -> None:
        for frame in owner.iterfind(".//{*}frame"):
            inside = {local(each) for each in frame}
            self.features.objects[
                "chart" if "object" in inside else "picture" if "image" in inside else "shape"
            ] += 1


def _cell(element: Element, about: dict[str, str], column: int, style: Style) -> Cell:
    formula = _formula(about["formula"]) if "formula" in about else None
    kind = about.get("value-type")
    if kind == "percentage" and "%" not in style.code:
        style = style._replace(code="General%")
    elif kind == "currency" and '"' not in style.code and (currency := about.get("currency", "")).isalpha():
        style = style._replace(code=f'General" {currency}"')
    return Cell(column, _value(element, about, style, formula), style, formula)


def _value(element: Element, about: dict[str, str], style: Style, formula: str | None) -> Value:
    match kind := about.get("value-type"):
        case "float" if formula and (shown := _text(element)) in ("TRUE", "FALSE"):
            return shown == "TRUE"
        case "float" | "percentage" | "currency" if "value" in about:
            return int(about["value"]) if about["value"].isdigit() else float(about["value"])
        case "date" if "date-value" in about:
            return iso_moment(about["date-value"])
        case "boolean":
            return about.get("boolean-value") == "true"
        case "time" if match := _SPAN.fullmatch(about.get("time-value", "")):
            days, hours, minutes, seconds = (float(each or 0) for each in match.groups()[1:])
            span = timedelta(days, round(seconds, 3), hours=hours, minutes=minutes) * (-1 if match[1] else 1)
            if span.days or style.code.startswith("[h]"):
                return span
            return time(span.seconds // 3600, *divmod(span.seconds % 3600, 60), span.microseconds)
    text = about.get("string-value") or _text(element)
    if kind == "error" or (formula and _ERROR.fullmatch(text)):
        return Error(text)
    return None if formula and not kind and not len(element) else text


def _text(owner: Element) -> str:
    return "\n".join(_inline(each) for each in owner if each.tag.endswith(("}p", "}h")))


def _inline(element: Element) -> str:
    if not len(element) and element.text:
        return element.text
    if local(element) == "s":
        return " " * min(int(attributes(element).get("c", 1)), _MOST_SPACES)
    inner = "".join(_inline(each) + (each.tail or "") for each in element)
    return _SPACES.get(local(element), (element.text or "") + inner)


def _reference(text: str) -> str:
    def corner(match: re.Match[str]) -> str:
        repeated = match[1] and text.lstrip("$").startswith(f"{match[2]}.")
        return match[1] + (f"{match[2]}!" if match[2] and not repeated else "")

    return _DOT.sub(corner, text)


def _formula(text: str) -> str:
    """In Excel's notation, which is also what LibreOffice shows."""
    text = re.sub(r"^\w+:(?==)", "", text)
    return _FORMULA.sub(
        lambda match: _reference(match[1]) if match[1] else "," if match[2] else match[0], text
    )
