"""The functions of the scripts beside this file, as expressions that Playwright runs in a page."""

import re
from functools import cache
from importlib.resources import files

_FILES = ("page.js", "marks.js", "finding.js", "person.js")
_DECLARATION = re.compile(r"^(?:const|function) (\w+).*(?:\n(?:[ }].*)?$)*", re.MULTILINE)
_NAME = re.compile(r"(?<![^.]\.)\b\w+")
"""One that is no property."""


@cache
def script(name: str) -> str:
    """With only what that function needs, since it is sent and parsed anew at each call."""
    declared, needed, new = _declarations(), set[str](), {name}
    while new:
        needed |= new
        new = {used for each in new for used in _NAME.findall(declared[each]) if used in declared} - needed
    source = "\n".join(text for each, text in declared.items() if each in needed)
    return f"(found, given) => {{\n{source}\nreturn {name}(found, given);\n}}"


@cache
def _declarations() -> dict[str, str]:
    """Each begins at the margin, and its other lines do not."""
    source = "\n".join(files(__package__).joinpath(each).read_text("utf-8") for each in _FILES)
    return {found[1]: re.sub(r"\n\s+(//.*\n\s+)?", "\n", found[0]) for found in _DECLARATION.finditer(source)}
