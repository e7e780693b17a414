"""Which elements a page hides. Only its own styles count, and of those the plain selectors."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from deskhand.documents.web.tree import Element

_MOST_RULES_A_NAME = 50
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_SETTING = re.compile(r"(?:^|[;\s])(display|visibility)\s*:\s*([a-z-]+)\s*(!)?", re.IGNORECASE)
_PLAIN = re.compile(r"(?:[.#]?[\w-]++)++")
_NAME = re.compile(r"[.#]?[\w-]+")
_HIDING = {("display", "none"), ("visibility", "hidden"), ("visibility", "collapse")}


@dataclass(frozen=True, order=True)
class _Rule:
    rank: tuple[bool, int, int]
    """Importance, specificity and order: the highest wins."""
    setting: tuple[str, str]
    names: frozenset[str] = frozenset()
    """The tag, `#id` and each `.class` that an element must have."""


class Styles:
    def __init__(self, root: Element) -> None:
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        sheets = (each.text or "" for each in root.iter("style") if each.get("media") != "print")
        for order, (selector, declarations) in enumerate(_rule_sets("\n".join(sheets))):
            self._add(selector, declarations, order)

    def hides(self, element: Element) -> bool:
        if not element.keys() and element.tag not in self._rules:
            return False
        rules = [*self._matching(element), *_rules(element.get("style", ""), 1 << 30, 0, frozenset())]
        settings = dict(rule.setting for rule in sorted(rules))
        if element.get("hidden") is not None:
            settings.setdefault("display", "none")
        return not _HIDING.isdisjoint(settings.items())

    def _matching(self, element: Element) -> list[_Rule]:
        classes = (f".{name}" for name in element.get("class", "").split())
        names = {str(element.tag), f"#{element.get('id')}", *classes}
        return [rule for name in names for rule in self._rules.get(name, ()) if rule.names <= names]

    def _add(self, selector: str, declarations: str, order: int) -> None:
        *context, own = re.split(r"[\s>+~]+", selector.strip())
        if not _PLAIN.fullmatch(own):
            return
        names = _NAME.findall(own)
        weight = sum({"#": 10_000, ".": 100}.get(name[0], 1) for name in _NAME.findall(selector))
        for rule in _rules(declarations, weight, order, frozenset(names)):
            # The context is not matched, so such a rule is believed only where it shows something.
            if not (context and rule.setting in _HIDING):
                self._rules[names[-1]] = [*self._rules[names[-1]][1 - _MOST_RULES_A_NAME :], rule]


def _rules(declarations: str, weight: int, order: int, names: frozenset[str]) -> Iterator[_Rule]:
    for index, (name, value, important) in enumerate(_SETTING.findall(declarations.lower())):
        yield _Rule((bool(important), weight, (order << 16) + index), (name, value), names)


def _rule_sets(sheet: str) -> Iterator[tuple[str, str]]:
    """Under a condition such as `@media`, a rule is likewise believed only where it shows something."""
    heads: list[str] = []
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", _COMMENT.sub("", sheet)):
        if brace == "{":
            heads.append(text.rpartition(";")[2])
        elif heads:
            selectors = heads.pop()
            settings = [(name, value) for name, value, _ in _SETTING.findall(text.lower())]
            if settings and not (heads and ("print" in heads[0][:40] or _HIDING.intersection(settings))):
                kept = ";".join(found[0] for found in list(_SETTING.finditer(text))[-4:])
                yield from ((selector, kept) for selector in selectors.split(","))
