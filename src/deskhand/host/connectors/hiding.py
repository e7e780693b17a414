"""Keeping a connector's secrets out of whatever its server says."""

import re
from typing import Any

from deskhand.core.echoes import spellings
from deskhand.settings.keys import HIDDEN

# The key itself, where a secret is a whole header, address or piece of JSON.
_INNER = re.compile(
    r'(?:Bearer|Basic) ([^\s"]+)|://[^/\s:@]*:([^/\s@]+)@|(?i:key|token|secret|password)"\s*:\s*"([^"\s]+)"'
)
# Names and types are left alone, since a call needs them as they are.
_WORDING = ("description", "title", "default", "examples", "enum", "enumNames", "const", "pattern")


class Secrets:
    def __init__(self) -> None:
        self._spellings: set[str] = set()

    def add(self, secret: str) -> None:
        inner = (part for found in _INNER.findall(secret) for part in found)
        for each in (secret, *inner):
            self._spellings |= spellings(each)

    def add_header(self, authorization: str) -> None:
        self.add(authorization.rpartition(" ")[2])

    def hide(self, text: str) -> str:
        for spelling in sorted(self._spellings, key=len, reverse=True):
            text = text.replace(spelling, HIDDEN)
        return text

    def hide_in(self, definition: Any, *, wording: bool = False) -> Any:
        """For the JSON of a tool, a resource, a prompt or a form."""
        match definition:
            case str() if wording:
                return self.hide(definition)
            case list():
                return [self.hide_in(each, wording=wording) for each in definition]
            case dict():
                return {k: self.hide_in(v, wording=wording or k in _WORDING) for k, v in definition.items()}
        return definition
