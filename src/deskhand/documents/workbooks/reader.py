"""A workbook as the model sees it."""

from collections.abc import Iterator
from dataclasses import replace

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate, head
from deskhand.core.wording import counted, listed
from deskhand.documents.document import FORMULA, Document, Page, Passage, Wanted
from deskhand.documents.pages import paged, quoted
from deskhand.documents.parts import one_line
from deskhand.documents.workbooks.areas import LAST_COLUMN, LAST_ROW, Area, address, letters, place
from deskhand.documents.workbooks.book import UNCALCULATED, UNREAD_FORMULA, Book, Sheet
from deskhand.documents.workbooks.choosing import choose
from deskhand.documents.workbooks.display import displayed, text_of
from deskhand.documents.workbooks.excerpts import Excerpt, cost, opening_of, page_of, shared_out
from deskhand.documents.workbooks.grid import FILLED_DOWN
from deskhand.documents.workbooks.loading import fill_in_formulas, with_values
from deskhand.documents.workbooks.outline import Outline
from deskhand.documents.workbooks.sources.opening import naming_damage, open_book

INDEX = "[index]"
"""The part that lists sheets and names. No sheet can be called that."""

_FOOTER_TOKENS = 130
_MOST_NAMES = 10


def read(document: Document, wanted: Wanted) -> Page:
    with naming_damage(document.name):
        book = open_book(document)
        if wanted.part == INDEX:
            return _index(document, book, wanted)
        if wanted.part is None and wanted.offset is None and wanted.limit is None:
            fill_in_formulas(document, book, book.sheets)
            return _overview(document, with_values(document, book, book.sheets), wanted)
        position, area = choose(document.name, book, wanted.part)
        fill_in_formulas(document, book, [book.sheets[position]])
        book = with_values(document, book, [book.sheets[position]])
        if area.single:
            return _cell(document, book.sheets[position], area, wanted)
        return _sheet(document, book, book.sheets[position], area, wanted)


def passages(document: Document) -> Iterator[Passage]:
    with naming_damage(document.name):
        book = open_book(document)
        book = with_values(document, book, book.sheets)
        for sheet in book.sheets:
            yield Passage(f"sheet {quoted(sheet.name)}", sheet.name)
            yield from _passages(sheet)
        if missing := sum(sheet.census.total(UNCALCULATED) for sheet in book.sheets):
            raise DeskhandError(f"{document.name} has no value to search for {counted(missing, 'formula')}.")


def _passages(sheet: Sheet) -> Iterator[Passage]:
    prefix = place(sheet.name, "")
    for row in sheet.rows():
        for cell in row.cells:
            where = prefix + address(row.number, cell.column)
            if cell.value is not None and (text := text_of(cell)):
                shown = displayed(cell)
                yield Passage(where, text if shown == text else f"{text} (displayed as {shown})")
            if cell.formula not in (None, UNREAD_FORMULA):
                yield Passage(where + FORMULA, str(cell.formula))
    for number, column, text in sheet.features.notes:
        yield Passage(prefix + address(number, column), text)


def _heading(document: Document, book: Book, *more: str) -> str:
    return " ".join(
        [f"{document.name}: workbook of {counted(len(book.sheets), 'sheet')}.", *book.notes, *more]
    )


def _names(book: Book) -> list[str]:
    return [one_line(f"{name} = {meaning}" if meaning else name) for name, meaning in book.names]


def _overview(document: Document, book: Book, wanted: Wanted) -> Page:
    names = [name[:80] for name in _names(book)]
    more = f' (see part="{INDEX}")' * (len(names) > _MOST_NAMES)
    defined = [f"Names: {listed(names, _MOST_NAMES)}{more}."] if names else []
    heading = f"[{head(_heading(document, book, *defined), wanted.tokens // 5)}]"
    tokens = wanted.tokens - _FOOTER_TOKENS - cost([heading]) - max(estimate(s.name) for s in book.sheets)
    if not (excerpts := shared_out(book.sheets, tokens)):
        return _index(document, book, wanted)
    lines = [line for sheet in book.sheets for line in excerpts[sheet].lines]
    partial = [sheet for sheet in book.sheets if not excerpts[sheet].whole]
    footer = _legend(list(excerpts.values()))
    if partial:
        footer.append(f"Only a sample is shown of {counted(len(partial), 'sheet')}.")
        footer += _onward(partial[0], Area(), excerpts[partial[0]])
    return Page("\n".join([heading, *lines, f"[{' '.join(footer + ['End of file.'] * (not partial))}]"]))


def _index(document: Document, book: Book, wanted: Wanted) -> Page:
    lines = [*(_entry(Outline(sheet)) for sheet in book.sheets), *(f"Name {each}" for each in _names(book))]
    heading = f"[{head(_heading(document, book), wanted.tokens // 5)}]"
    remarks = ["Give a sheet's name as `part` to see its cells."]
    return paged(document, lines, replace(wanted, part=INDEX), heading=heading, remarks=remarks)


def _entry(outline: Outline) -> str:
    names = [one_line(name)[:20] for name in outline.header.cells if name] if outline.header else []
    return " ".join([outline.title(), *[f"Header: {listed(names, 6)}."] * bool(names), *outline.facts()])


def _sheet(document: Document, book: Book, sheet: Sheet, area: Area, wanted: Wanted) -> Page:
    heading = f"[{head(_heading(document, book), wanted.tokens // 5)}]"
    tokens = wanted.tokens - _FOOTER_TOKENS - cost([heading]) - 2 * estimate(sheet.name)
    outline, first = Outline(sheet), wanted.offset or 1
    if area == Area() and first == 1 and wanted.limit is None:
        excerpt = opening_of(outline, tokens)
    else:
        excerpt = page_of(outline, area, first, wanted.limit, tokens)
    if not excerpt.shown and first > max(sheet.census.bottom, 1):
        raise DeskhandError(
            f"Sheet {quoted(sheet.name)} of {document.name} has nothing below row {sheet.census.bottom}, "
            f"so there is nothing at offset {first}."
        )
    rows = f"Rows {excerpt.shown[0]}-{excerpt.shown[-1]}." if excerpt.shown else "Nothing is filled here."
    end = [f"End of {'sheet' if area == Area() else 'range'}."] * (excerpt.following is None)
    footer = [*_legend([excerpt]), rows, *end, *_onward(sheet, area, excerpt)]
    return Page("\n".join([heading, *excerpt.lines, f"[{' '.join(footer)}]"]))


def _legend(excerpts: list[Excerpt]) -> list[str]:
    text = "\n".join(line for each in excerpts for line in each.lines)
    sentences = {
        "Quoted values are text.": '|"' in text,
        f"{FILLED_DOWN} is the formula above, filled down.": f"[{FILLED_DOWN}" in text,
        "A cell cut with … is shown whole as `part`, like Sheet!B7.": any(each.grid.cut for each in excerpts),
    }
    return [sentence for sentence, needed in sentences.items() if needed]


def _onward(sheet: Sheet, area: Area, excerpt: Excerpt) -> Iterator[str]:
    if further := excerpt.grid.further:
        part = _part(sheet, area._replace(left=further[0], right=further[-1]))
        yield f"{counted(len(further), 'more column')}: part={part}."
    if excerpt.following is not None:
        yield f"Read on with part={_part(sheet, area)}, offset={excerpt.following}."


def _part(sheet: Sheet, area: Area) -> str:
    if area == Area():
        return quoted(sheet.name)
    if (area.top, area.bottom) == (1, LAST_ROW):
        return quoted(f"{sheet.name}!{letters(area.left)}:{letters(area.right)}")
    rows = (area.left, area.right) == (1, LAST_COLUMN)
    return quoted(f"{sheet.name}!{f'{area.top}:{area.bottom}' if rows else area}")


def _cell(document: Document, sheet: Sheet, area: Area, wanted: Wanted) -> Page:
    """All there is to one cell, however long. Here `offset` counts lines."""
    lines, kind = ["(empty)"], "empty"
    if cell := sheet.cell(area.top, area.left):
        lines = text_of(cell).splitlines() or lines
        shown = [f"displayed as {displayed(cell)}"] * (displayed(cell) != text_of(cell))
        code = [f"format {quoted(cell.style.code)}"] * (cell.style.code != "General")
        kind = ", ".join([cell.kind, *shown, *code, *cell.style.marks])
        lines += [f"[{cell.formula}]"] * (cell.formula is not None)
    lines += (f"[merged {each}]" for each in sheet.features.merged if each.meets(area))
    lines += (f"[{text}]" for row, column, text in sheet.features.notes if area.holds(row, column))
    heading = f"[{place(sheet.name, area)}: {head(kind, wanted.tokens // 5)}]"
    return paged(document, "\n".join(lines).splitlines(), wanted, heading=heading)
