"""A presentation's slides, and the layouts and masters behind them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from deskhand.documents.document import Document
from deskhand.documents.ooxml.package import Element, Package
from deskhand.documents.ooxml.tree import Tree, value, whole
from deskhand.documents.slides.geometry import Box, points

_BEHIND = {"sld": "slideLayout", "sldLayout": "slideMaster"}


@dataclass(eq=False)
class Sheet:
    """A slide, a layout, a master or a page of notes."""

    tree: Tree
    deck: "Deck"

    @property
    def name(self) -> str:
        return value(self.tree.root, "cSld", "name")

    @property
    def hidden(self) -> bool:
        return self.tree.root.get("show") in ("0", "false")

    @cached_property
    def behind(self) -> "Sheet | None":
        """A slide's layout, or a layout's master."""
        kind = _BEHIND.get(str(self.tree.root.tag))
        part = self.tree.name_of(kind) if kind else None
        found = self.deck.shared(part) if part else None
        # In a damaged file a link can lead anywhere, in a circle too.
        return (
            found
            if found and found.tree.root.tag in {"sldLayout", "sldMaster"} - {self.tree.root.tag}
            else None
        )

    @property
    def master(self) -> "Sheet":
        return self.behind.master if self.behind else self

    def backdrop(self) -> Iterator["Sheet"]:
        """Those behind it whose own shapes show through."""
        if self.behind and self.tree.root.get("showMasterSp") not in ("0", "false"):
            yield self.behind
            yield from self.behind.backdrop()

    @cached_property
    def placeholders(self) -> dict[str, Element]:
        """By idx and by type, the first of each."""
        found: dict[str, Element] = {}
        for mark in self.tree.root.iterfind("cSld/spTree//nvPr/ph"):
            shape = list(mark.iterancestors())[2]
            found.setdefault(mark.get("idx", "0"), shape)
            found.setdefault(mark.get("type", "obj"), shape)
        return found

    @cached_property
    def fonts(self) -> dict[str, str]:
        """A master's theme fonts, by the names with which text refers to them."""
        theme = self.tree.related("theme")
        scheme = theme.root.find("themeElements/fontScheme") if theme else None
        return {
            "+mj-lt": value(scheme, "majorFont/latin", "typeface"),
            "+mn-lt": value(scheme, "minorFont/latin", "typeface"),
        }


class Deck:
    def __init__(self, document: Document) -> None:
        self.package = Package(document)
        self.tree = Tree(self.package, self.package.main())
        if self.tree.root.tag != "presentation":
            raise self.package.damaged("its main part is not a presentation")
        self.entries = self.tree.root.findall("sldIdLst/sldId")
        size = self.tree.root.find("sldSz")
        self.area = Box(0, 0, points(size, "cx") or 720, points(size, "cy") or 540)
        self._shared: dict[str, Sheet] = {}

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def size(self) -> str:
        return f"{self.area.width / 72:.4g} by {self.area.height / 72:.4g} in"

    def slide(self, number: int) -> Sheet:
        """From 1, in the order of the show."""
        tree = self.tree.follow(self.entries[number - 1].get("rid"))
        if not tree or tree.root.tag != "sld":
            raise self.package.damaged(f"slide {number} is listed but missing")
        return Sheet(tree, self)

    def shared(self, part: str) -> Sheet:
        if part not in self._shared:
            self._shared[part] = Sheet(Tree(self.package, part), self)
        return self._shared[part]

    def masters(self) -> list[Sheet]:
        return self._listed(self.tree, "sldMasterIdLst/sldMasterId")

    def layouts(self, master: Sheet) -> list[Sheet]:
        return self._listed(master.tree, "sldLayoutIdLst/sldLayoutId")

    def section(self, number: int) -> str:
        """The name of the one that starts at this slide."""
        return self._sections.get(whole(self.entries[number - 1].get("id")), "")

    @cached_property
    def authors(self) -> dict[str, str]:
        """Of comments, by id."""
        lists = filter(None, map(self.tree.related, ("commentAuthors", "authors")))
        return {each.get("id", ""): each.get("name", "") for tree in lists for each in tree.root}

    @cached_property
    def _sections(self) -> dict[int, str]:
        sections = self.tree.root.iterfind("extLst/ext/sectionLst/section")
        return {whole(value(each, "sldIdLst/sldId", "id"), -1): each.get("name", "") for each in sections}

    def _listed(self, tree: Tree, path: str) -> list[Sheet]:
        links = (tree.links.get(each.get("rid", "")) for each in tree.root.iterfind(path))
        return [self.shared(link.part) for link in links if link]
