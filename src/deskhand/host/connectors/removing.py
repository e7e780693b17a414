"""Taking fields out of a connector's result, before anything keeps or shows it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from deskhand.core.rules import Rule

_NOT_JSON = object()


class _Unclear(Exception):
    """It is a table, whose values do not stand beside their names."""


class Removal:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._cited = ", ".join(rule.cited for rule in rules)
        self._paths = [[*map(_plain, name.split("."))] for rule in rules for name in rule.fields]
        self._names = {path[-1] for path in self._paths}
        spellings = (r"[\W_]*".join(map(re.escape, name)) for name in self._names)
        self._mention = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(spellings)})(?![a-z0-9])", re.IGNORECASE)
        self._removed = self._withheld = False

    def cleaned(self, text: str) -> str | None:
        """Only JSON objects and lists can be checked, whole or one to a line."""
        values = [_parsed(text)]
        if values[0] is _NOT_JSON:
            values = [_parsed(line) for line in text.split("\n") if line.strip()]
        if _NOT_JSON not in values:
            with suppress(_Unclear, RecursionError):
                return "\n".join(json.dumps(each, ensure_ascii=False) for each in self._clean(values, []))
        self.withhold()
        return None

    def withhold(self) -> None:
        self._withheld = True

    @property
    def notes(self) -> list[str]:
        removed = [f"[Fields were removed by {self._cited}.]"] * self._removed
        return [
            *removed,
            *[f"[What could not be checked against {self._cited} is withheld.]"] * self._withheld,
        ]

    def _clean(self, value: Any, above: list[str]) -> Any:
        match value:
            case dict():
                paths = {key: [*above, *map(_plain, key.split("."))] for key in value}
                kept = {key: path for key, path in paths.items() if not self._is_named(path)}
                self._removed |= len(kept) < len(value)
                return {key: self._clean(value[key], path) for key, path in kept.items()}
            case list() if any(map(_is_a_row, value)):
                raise _Unclear
            case list():
                return [self._clean(each, above) for each in value]
            case str() if (inner := _parsed(value)) is not _NOT_JSON:
                return json.dumps(self._clean(inner, above), ensure_ascii=False)
            case str() if _plain(value.rpartition(".")[2]) in self._names:
                raise _Unclear
            case str() if self._mention.search(value):
                self.withhold()
                return "[withheld]"
        return value

    def _is_named(self, path: list[str]) -> bool:
        """At any depth, and with anything between its parts, such as the id by which a record is kept."""

        def leads(named: list[str]) -> bool:
            rest = iter(path)
            return all(part in rest for part in named)

        return any(map(leads, self._paths))


def _is_a_row(value: Any) -> bool:
    return isinstance(value, list) and not all(isinstance(each, dict | list) for each in value)


def _parsed(text: str) -> Any:
    if text.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return _NOT_JSON


def _plain(name: str) -> str:
    """`home_phone` is `homePhone` too."""
    return re.sub(r"[\s_-]", "", name).casefold()
