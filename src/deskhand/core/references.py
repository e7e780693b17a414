"""The files and skills that a message names: `@path`, `@"path with spaces"` and `/name`.

web/src/composer/references.ts reads and writes the same forms.
"""

import re
from collections.abc import Container

MOST_FILES = 50

_ENDS = r"\s\"，。；：！？、"
_REFERENCE = re.compile(
    rf'(?<!\S)(?:@"(?P<quoted>(?:\\"|[^"\n]){{1,4096}}+)"|@(?P<bare>[^{_ENDS}]*[^{_ENDS}.,;:!?)])'
    rf"|/(?P<skill>[\w-]{{1,64}})(?=[.,;:!?]?(?:[{_ENDS}]|$)))"
)
_LEADING = re.compile(r"\s*/([\w-]{1,64})(?:\s+|$)")


def files_in(text: str) -> list[str]:
    paths = (each["bare"] or (each["quoted"] or "").replace('\\"', '"') for each in _REFERENCE.finditer(text))
    return list(dict.fromkeys(filter(None, paths)))


def skills_in(text: str) -> list[str]:
    return list(dict.fromkeys(each["skill"] for each in _REFERENCE.finditer(text) if each["skill"]))


def leading_skill(text: str) -> str | None:
    return start[1] if (start := _LEADING.match(text)) else None


def after_skills(text: str, names: Container[str]) -> str:
    """Without those of these skills that it starts with, unless nothing else is left."""
    position = 0
    while (start := _LEADING.match(text, position)) and start[1] in names:
        position = start.end()
    return text[position:] or text


def file_reference(path: str) -> str:
    return f"@{path}" if files_in(f"@{path}") == [path] else '@"{}"'.format(path.replace('"', '\\"'))
