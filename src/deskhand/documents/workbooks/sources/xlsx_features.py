"""What an xlsx sheet has besides its cells."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from deskhand.core.wording import listed
from deskhand.documents.workbooks.areas import LAST_COLUMN, letters, parse_area
from deskhand.documents.workbooks.book import Features
from deskhand.documents.workbooks.sources.parts import Parts, is_on, link_id
from deskhand.documents.workbooks.sources.xlsx_cells import rich_text


def gather(parts: Parts, part: str, sheet: Element, features: Features) -> None:
    merged = (parse_area(each.get("ref", "")) for each in sheet.iterfind("{*}mergeCells/*"))
    features.merged += filter(None, merged)
    for each in sheet.iterfind("{*}cols/*"):
        if is_on(each.get("hidden")) or float(each.get("width", 1)) == 0:
            features.hidden_columns.update(
                range(int(each.attrib["min"]), min(int(each.attrib["max"]), LAST_COLUMN) + 1)
            )
    tables = [parts.xml(name) for name in parts.linked(part, "table")]
    for table in tables:
        if area := parse_area(table.get("ref", "")):
            features.tables[table.get("displayName") or table.get("name", "")] = area
    features.filters += _filters(sheet, always=True)
    features.filters += (found for table in tables for found in _filters(table, always=False))
    for reference, text in (*_comments(parts, part), *_links(parts, part, sheet)):
        if area := parse_area(reference):
            features.notes.append((area.top, area.left, text))
    features.objects.update("conditional format" for _ in sheet.iterfind(".//{*}conditionalFormatting"))
    parts.count_objects(part, features)


def _filters(owner: Element, *, always: bool) -> Iterator[str]:
    for each in owner.iterfind("{*}autoFilter"):
        if (area := parse_area(each.get("ref", ""))) is None:
            continue
        used = [
            letters(area.left + int(column.get("colId", 0)))
            for column in each.iterfind("{*}filterColumn[@colId]")
            if len(column)
        ]
        if used or always:
            yield f"{area}, by column {listed(used)}" if used else str(area)


def _comments(parts: Parts, part: str) -> Iterator[tuple[str, str]]:
    threads = [each for name in parts.linked(part, "threadedComment") for each in parts.xml(name)]
    yield from ((each.get("ref", ""), f"comment: {each.findtext('{*}text', '')}") for each in threads)
    # A thread also has a plain comment, which only tells old programs that they cannot edit it.
    threaded = {each.get("ref") for each in threads}
    for root in map(parts.xml, parts.linked(part, "comments")):
        authors = {str(n): each.text for n, each in enumerate(root.iterfind("{*}authors/*"))}
        for each in root.iterfind("{*}commentList/*"):
            if each.get("ref") not in threaded:
                by = f" by {author}" if (author := authors.get(each.get("authorId", ""))) else ""
                yield each.get("ref", ""), f"comment{by}: {''.join(map(rich_text, each.iterfind('{*}text')))}"


def _links(parts: Parts, part: str, sheet: Element) -> Iterator[tuple[str, str]]:
    links = parts.links(part)
    for each in sheet.iterfind("{*}hyperlinks/*"):
        link = links.get(link_id(each))
        yield each.get("ref", ""), f"link: {link.target if link else each.get('location', '')}"
