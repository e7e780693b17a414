"""An Excel 97-2003 workbook, through xlrd. What that passes over comes from the records, after [MS-XLS]."""

import io
from collections.abc import Iterator
from functools import partial
from struct import unpack_from

import xlrd

from deskhand.documents.workbooks.areas import Area
from deskhand.documents.workbooks.book import (
    UNREAD_FORMULA,
    Book,
    Cell,
    Error,
    Features,
    Row,
    Sheet,
    Style,
    Value,
)
from deskhand.documents.workbooks.number_formats import BUILT_IN, typed
from deskhand.documents.workbooks.sources.marks import marks
from deskhand.documents.workbooks.sources.xlsb import ERRORS

_BEGIN, _END, _FORMULA, _OBJECT, _PIVOT, _FILTER, _SHEET, _CONDITIONS = (
    0x809,
    0x0A,
    0x06,
    0x5D,
    0xB0,
    0x9D,
    0x85,
    0x1B0,
)
_OBJECTS = {2: "shape", 5: "chart", 6: "shape", 8: "picture"}
_CHART_SHEET, _MODULE = 2, 6
_EMPTY_RESULT = b"\x03\0\0\0\0\0\xff\xff"
_FIRST_OWN_FORMAT = 164


def load(data: bytes, *, macros: bool) -> Book:
    source = xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    )
    styles = [_style(source, each) for each in source.xf_list]
    book = Book("xls", [], notes=["It has macros, which were not run."] if macros else [])
    names = iter(enumerate(source.sheet_names()))
    for kind, record in _records(source, source.base):
        if kind != _SHEET or record[5] == _MODULE:
            continue
        if record[5] == 0:
            index, name = next(names)
            start = source.base + unpack_from("<I", record)[0]
            book.sheets.append(Sheet(name, bool(record[4]), partial(_rows, source, index, start, styles)))
        else:
            name = (
                xlrd.biffh.unpack_unicode(record, 6, 1)
                if source.biff_version >= 80
                else record[7:].decode(source.encoding)
            )
            book.sheets.append(Sheet(name, bool(record[4]), partial(_no_rows, record[5])))
    if not book.sheets:
        raise ValueError("it lists no sheets")
    book.names = [
        (each.name, _meaning(each)) for each in source.name_obj_list if not (each.builtin or each.hidden)
    ]
    return book


def _meaning(name: xlrd.book.Name) -> str:
    return str(name.result.text or "") if name.result else ""


def _style(source: xlrd.Book, style: xlrd.formatting.XF) -> Style:
    own = source.format_map.get(style.format_key)
    code = (own and own.format_str) or BUILT_IN.get(style.format_key, "General")
    # For money in the reader's own currency, xlrd puts dollars.
    if (
        code == xlrd.formatting.std_format_strings.get(style.format_key)
        and style.format_key < _FIRST_OWN_FORMAT
    ):
        code = BUILT_IN.get(style.format_key, code)
    font, fill = source.font_list[style.font_index], style.background
    shade = source.colour_map.get(fill.pattern_colour_index) if fill.fill_pattern == 1 else None
    return Style(code, marks(shade, source.colour_map.get(font.colour_index), struck=bool(font.struck_out)))


def _records(source: xlrd.Book, at: int) -> Iterator[tuple[int, bytes]]:
    """Of the stream that begins here, with those of the charts inside it."""
    depth = 0
    while True:
        kind, size = unpack_from("<2H", source.mem, at)
        yield kind, source.mem[at + 4 : (at := at + 4 + size)]
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return


def _no_rows(kind: int, features: Features) -> Iterator[Row]:
    features.objects["chart" if kind == _CHART_SHEET else "macro"] += 1
    return iter(())


def _rows(
    source: xlrd.Book, index: int, start: int, styles: list[Style], features: Features
) -> Iterator[Row]:
    sheet = source.sheet_by_index(index)
    formulas = _scan(source, start, features)
    _gather(sheet, features)
    for row in range(sheet.nrows):
        cells = []
        for column, (kind, stored) in enumerate(
            zip(sheet.row_types(row), sheet.row_values(row), strict=True)
        ):
            if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                style, calculated = styles[sheet.cell_xf_index(row, column)], formulas.get((row, column))
                value = None if calculated is False else _value(kind, stored, style, bool(source.datemode))
                cells.append(Cell(column + 1, value, style, None if calculated is None else UNREAD_FORMULA))
        if cells := [cell for cell in cells if not cell.blank]:
            yield Row(row + 1, cells, row in sheet.rowinfo_map and bool(sheet.rowinfo_map[row].hidden))
    source.unload_sheet(index)


def _value(kind: int, stored: str | float, style: Style, from_1904: bool) -> Value:
    if isinstance(stored, str):
        return stored
    if kind == xlrd.XL_CELL_ERROR:
        return Error(ERRORS.get(int(stored), "#ERROR!"))
    return bool(stored) if kind == xlrd.XL_CELL_BOOLEAN else typed(stored, style.code, from_1904)


def _scan(source: xlrd.Book, start: int, features: Features) -> dict[tuple[int, int], bool]:
    """The cells that have a formula, and whether it was calculated."""
    formulas = {}
    for kind, record in _records(source, start):
        if kind == _FORMULA:
            # xlwt stores an empty text for each result. Programs that calculate also set a flag or a chain.
            formulas[unpack_from("<2H", record)] = record[6:20] != _EMPTY_RESULT + bytes(6)
        elif kind == _OBJECT and record[4] in _OBJECTS:
            features.objects[_OBJECTS[record[4]]] += 1
        elif kind in (_PIVOT, _CONDITIONS):
            features.objects["pivot table" if kind == _PIVOT else "conditional format"] += 1
        elif kind == _FILTER:
            features.filters.append("this sheet")
    return formulas


def _gather(sheet: xlrd.sheet.Sheet, features: Features) -> None:
    features.merged += (
        Area(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells
    )
    features.hidden_columns.update(column + 1 for column, info in sheet.colinfo_map.items() if info.hidden)
    for (row, column), note in sheet.cell_note_map.items():
        features.notes.append((row + 1, column + 1, f"comment: {note.text}"))
    for link in sheet.hyperlink_list:
        features.notes.append((link.frowx + 1, link.fcolx + 1, f"link: {link.url_or_path or link.textmark}"))
