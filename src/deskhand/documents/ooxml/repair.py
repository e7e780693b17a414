"""What makes Word or PowerPoint refuse a file, or offer to repair it."""

from collections import Counter
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document
from deskhand.documents.findings import Flaw
from deskhand.documents.formats import extension
from deskhand.documents.ooxml.package import Package, local

_TYPES = "[Content_Types].xml"
_MAIN_TYPES = {
    ".docx": "wordprocessingml.document.main+xml",
    ".dotx": "wordprocessingml.template.main+xml",
    ".docm": "ms-word.document.macroEnabled.main+xml",
    ".dotm": "ms-word.template.macroEnabledTemplate.main+xml",
    ".pptx": "presentationml.presentation.main+xml",
    ".potx": "presentationml.template.main+xml",
    ".ppsx": "presentationml.slideshow.main+xml",
    ".pptm": "ms-powerpoint.presentation.macroEnabled.main+xml",
}
_REPAIR = "so Office will ask to repair the file"
_IGNORABLE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Ignorable"
_REFERENCES = "//@*[substring-after(namespace-uri(), 'officeDocument/') = '2006/relationships'][. != '']"


def faults(package: Package) -> Iterator[Flaw]:
    for name, count in Counter(name.lower() for name in package.archive.namelist()).items():
        if count > 1:
            advice = "When removing a slide or replacing a part, drop the old one and its relationship"
            yield Flaw(name, f"is in the zip container more than once, {_REPAIR}. {advice}.")
    types = {
        unquote(each.get("PartName") or f".{each.get('Extension')}").lower(): each.get("ContentType", "")
        for each in package.xml(_TYPES)
    }
    yield from _misnamed(package.name, types.get(f"/{package.main()}".lower()) or types.get(".xml", ""))
    yield from _references(package, "")
    for _, part in package.reachable():
        kind = types.get(unquote(f"/{part}").lower()) or types.get(extension(part))
        if not kind:
            yield Flaw(part, f"has no type in {_TYPES}, {_REPAIR}.")
        try:
            yield from _references(package, part)
            if kind and kind.endswith("+xml") and "officedocument" in kind:
                yield from _dangling(package, part)
            else:
                package.read(part)
        except DeskhandError as error:
            yield Flaw("", str(error))


def refusal(document: Document, library: str, load: Callable[[], object]) -> Iterator[Flaw]:
    document.file.seek(0)
    try:
        load()
    except MemoryError:
        raise
    except Exception as error:  # These libraries let every kind of error through.
        yield Flaw("", f"{library} cannot open it ({type(error).__name__}: {error}).")


def _misnamed(name: str, main_type: str) -> Iterator[Flaw]:
    actual = next((end for end, kind in _MAIN_TYPES.items() if main_type.endswith(kind)), None)
    if actual and extension(name) in _MAIN_TYPES and actual != extension(name):
        yield Flaw(
            "",
            f"It is a {actual} file named {extension(name)}, which Office may refuse. "
            f"Rename it, or change the main part's type in {_TYPES}.",
        )


def _references(package: Package, part: str) -> Iterator[Flaw]:
    for link in package.links(part).values():
        # Office itself leaves links to NULL behind, and to bookmarks.
        if link.part not in package and link.kind != "hyperlink" and not link.part.endswith("NULL"):
            yield Flaw(part, f"refers to {link.part}, which is missing, {_REPAIR}.")


def _dangling(package: Package, part: str) -> Iterator[Flaw]:
    folder, _, name = part.rpartition("/")
    listing = f"{folder}/_rels/{name}.rels"
    known = {each.get("Id") for each in (package.xml(listing) if listing in package else ())}
    root = package.xml(part)
    if undeclared := [each for each in root.get(_IGNORABLE, "").split() if each not in root.nsmap]:
        advice = "Edit with lxml, since ElementTree renames and drops prefixes"
        yield Flaw(part, f"lists the undeclared prefix {undeclared[0]} as ignorable, {_REPAIR}. {advice}.")
    for use in root.xpath(_REFERENCES):
        if use not in known:
            yield Flaw(
                part,
                f"its <{local(use.getparent())}> uses a relationship that the part does not have, {_REPAIR}. "
                "XML copied from another part needs its relationships copied too.",
            )
