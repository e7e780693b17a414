"""The numbers of lists and clauses, which Word counts as it shows them and never stores."""

import re
from collections import defaultdict
from typing import NamedTuple

from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import Tree, first, switched_on, value, whole
from deskhand.documents.word.numerals import numeral
from deskhand.documents.word.styles import Style, Styles

_LEVELS = range(9)
_LONGEST_PATTERN = 200


class _List(NamedTuple):
    definition: str
    """Lists with one definition count together."""
    levels: dict[int, Element]
    starts: dict[int, int]
    restarts: set[int]
    """Levels that start afresh the first time that this list uses them."""


class Numbering:
    def __init__(self, tree: Tree | None, styles: Styles) -> None:
        self._styles = styles
        self._nums = {each.get("numId", ""): each for each in (tree.root.findall("num") if tree else ())}
        self._definitions = {
            each.get("abstractNumId", ""): each for each in (tree.root.findall("abstractNum") if tree else ())
        }
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self.unknown: set[str] = set()
        """Formats that were written as plain numbers."""

    def label(self, paragraph: Element, style: Style) -> tuple[int, str]:
        """Counts the paragraph, and gives its level and its number or bullet."""
        sources = (paragraph, *style.chain)
        num_id = value(first(sources, "pPr/numPr/numId"))
        if num_id not in self._nums or num_id == "0":
            return 0, ""
        if num_id not in self._lists:
            self._lists[num_id] = self._list(self._nums[num_id])
        found = self._lists[num_id]
        linked = (n for each in style.ids for n, lvl in found.levels.items() if value(lvl, "pStyle") == each)
        inherited = next(linked, whole(value(first(style.chain, "pPr/numPr/ilvl"))))
        level = whole(value(paragraph, "pPr/numPr/ilvl"), inherited)
        if level not in found.levels:
            return 0, ""
        self._count(found, level)
        return level, self._written(found, level)

    def _list(self, num: Element) -> _List:
        key = value(num, "abstractNumId")
        if style_id := value(self._definitions.get(key), "numStyleLink"):
            owner = value(first(self._styles[style_id].chain, "pPr/numPr/numId"))
            key = value(self._nums.get(owner), "abstractNumId")
        defined = self._definitions[key].findall("lvl") if key in self._definitions else []
        levels = {whole(each.get("ilvl")): each for each in (*defined, *num.iterfind("lvlOverride/lvl"))}
        levels = {n: each for n, each in levels.items() if n in _LEVELS}
        overrides = {
            whole(each.get("ilvl")): whole(start)
            for each in num.iterfind("lvlOverride")
            if (start := value(each, "startOverride"))
        }
        starts = {n: whole(value(levels.get(n), "start")) for n in _LEVELS}
        return _List(key, levels, starts | overrides, set(overrides))

    def _count(self, found: _List, level: int) -> None:
        counts = self._counts[found.definition]
        for above in range(level + 1):
            if above in found.restarts:
                found.restarts.remove(above)
                counts.pop(above, None)
            if above < level:
                counts.setdefault(above, found.starts[above])
        counts[level] = counts.get(level, found.starts[level] - 1) + 1
        for below in [each for each in counts if each > level]:
            if level < whole(value(found.levels.get(below), "lvlRestart"), below):
                del counts[below]

    def _written(self, found: _List, level: int) -> str:
        own, counts = found.levels[level], self._counts[found.definition]
        if value(own, "numFmt") == "bullet":
            return "-"

        def number(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            count, form = counts.get(index, found.starts[index]), value(found.levels.get(index), ".//numFmt")
            if switched_on(own.find("isLgl")) and form != "decimalZero":
                form = "decimal"
            if (text := numeral(count, form)) is None:
                self.unknown.add(form)
            return str(count) if text is None else text

        return re.sub(r"%([1-9])", number, value(own, "lvlText")[:_LONGEST_PATTERN])
