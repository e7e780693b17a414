"""Charts that have nothing to draw."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

from deskhand.documents.findings import Flaw
from deskhand.documents.ooxml.package import Element
from deskhand.documents.workbooks.areas import parse_area
from deskhand.documents.workbooks.formulas.book import Book, Sheet
from deskhand.documents.workbooks.formulas.references import TERM, sheet_name

Numbers = Mapping[Sheet, Mapping[int, list[int]]]
"""By column, the rows that have a number or may come to have one."""


def flaws(book: Book, numbers: Numbers) -> Iterator[Flaw]:
    linked = book.package.linked
    for listing, link in book.listed:
        charts = [
            chart
            for part in (linked(link.part, "drawing") if link else ())
            for chart in linked(part, "chart")
        ]
        for count, part in enumerate(charts, 1):
            for what, identity in _faults(book, book.package.xml(part), numbers):
                yield Flaw(f"chart {count} on {listing.get('name')}", what, True, identity)


def _faults(book: Book, chart: Element, numbers: Numbers) -> Iterator[tuple[str, str]]:
    if chart.find("{*}pivotSource") is not None:
        return
    if chart.find(".//{*}ser") is None:
        yield "has no data series. Add its data, or remove it.", "no series"
    plotted = {*chart.iterfind(".//{*}val/*/{*}f"), *chart.iterfind(".//{*}yVal/*/{*}f")}
    for reference in chart.iterfind(".//{*}ser//{*}f"):
        text = reference.text or ""
        term = TERM.fullmatch(text)
        name = sheet_name(term) if term and term["area"] else ""
        sheet = book.by_name.get(name.lower())
        if "#REF!" in text or (name and "[" not in name and not sheet):
            yield f"refers to {text}, which is not in the workbook. Point it at its data.", "missing range"
        elif term and sheet and reference in plotted and not _any_number(numbers[sheet], term["area"]):
            yield (
                f"plots {text}, which has no numbers. Correct the range, or the text in it.",
                "empty range",
            )


def _any_number(columns: Mapping[int, list[int]], text: str) -> bool:
    area = parse_area(text)
    return area is not None and any(
        bisect_left(rows, area.top) < bisect_left(rows, area.bottom + 1)
        for column, rows in columns.items()
        if area.left <= column <= area.right
    )
