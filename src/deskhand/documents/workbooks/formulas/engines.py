"""Asking formualizer and LibreOffice. Each gets a copy in which the formulas not meant for it are values."""

import io
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime

import formualizer

from deskhand.documents import libreoffice
from deskhand.documents.document import Document
from deskhand.documents.workbooks.areas import (
    Area,
    parse_area,
)
from deskhand.documents.workbooks.formulas.book import Book, Edits, Formula, Result, Sheet
from deskhand.documents.workbooks.formulas.cells import FORMULA, Edit, Value, attributes, cells
from deskhand.documents.workbooks.formulas.references import Spot, spots

Given = Mapping[Formula, Result | None]
Results = dict[Formula, Result]

_UNKNOWN = Value("e", "#N/A")


class Refusal(Exception):
    """formualizer does not take this workbook."""


def by_engine(book: Book, given: Given, now: datetime) -> Results:
    offset = now.utcoffset()
    try:
        answer = formualizer.recalculate_xlsx_bytes(
            _copy(book, given),
            deterministic_timestamp_utc=now.astimezone(UTC),
            deterministic_timezone=int(offset.total_seconds()) if offset else 0,
        )
    except (OSError, RuntimeError) as error:
        raise Refusal(str(error)) from error
    return _results(book, Document(book.package.name, io.BytesIO(answer["bytes"])), given, spills=True)


def circular(book: Book, given: Given) -> list[Formula]:
    """The formulas in a circle, and those that depend on one."""
    try:
        loaded = formualizer.load_workbook_bytes(_copy(book, given))
        loaded.evaluate_all()
    except (OSError, RuntimeError, formualizer.ExcelEvaluationError, formualizer.FormualizerHostError):
        return []
    values = ((each, loaded.get_value(each.sheet.name, *each.spot)) for each in book.formulas)
    return [each for each, value in values if isinstance(value, dict) and value.get("kind") == "Circ"]


def by_office(book: Book, given: Given) -> Results:
    copy = Document("formulas.xlsx", io.BytesIO(_copy(book, given)))
    return _results(book, libreoffice.converted(copy, "xlsx"), given, spills=False)


def _copy(book: Book, given: Given) -> bytes:
    edits: Edits = defaultdict(dict)
    for formula in book.formulas:
        own = edits[formula.sheet]
        if formula.attributes:
            blank = Edit(_UNKNOWN if formula in given else None, constant=True)
            own.update(dict.fromkeys(spots(formula.area), blank))
        if formula not in given:
            # Each in full, since the first of those that share a formula may be among the given.
            own[formula.spot] = Edit(None, (formula.attributes, formula.text))
        elif result := given[formula]:
            values = zip(spots(result.area), result.values, strict=True)
            own.update((spot, Edit(value, constant=True)) for spot, value in values)
        else:
            own[formula.spot] = Edit(_UNKNOWN, constant=True)
    return book.saved(edits, level=0)


def _results(book: Book, answer: Document, given: Given, *, spills: bool) -> Results:
    computed = Book(answer)
    asked: defaultdict[Sheet, dict[Spot, Formula]] = defaultdict(dict)
    for formula in book.formulas:
        if formula not in given:
            asked[formula.sheet][formula.spot] = formula
    results = {}
    for sheet, formulas in asked.items():
        theirs = computed.by_name.get(sheet.name.lower())
        areas: dict[Formula, Area] = {}
        values: dict[Spot, Value | None] = {}
        for cell in cells(theirs.xml if theirs else ""):
            if own := formulas.get(cell.spot):
                areas[own] = (_spill(cell.body) if spills and "cm" in cell.attributes else None) or own.area
                values.update(dict.fromkeys(spots(areas[own])))
            if cell.spot in values:
                values[cell.spot] = cell.value(computed.strings)
        for formula, filled in areas.items():
            if values.get(formula.spot):
                results[formula] = Result(filled, tuple(values[spot] for spot in spots(filled)))
    return results


def _spill(body: str) -> Area | None:
    found = FORMULA.search(body)
    return parse_area(attributes(found[1]).get("ref", "")) if found else None
