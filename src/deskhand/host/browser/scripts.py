"""The functions of the scripts beside this file, as expressions that Playwright runs in a page."""

from functools import cache
from importlib.resources import files

_EACH_ON_THE_LAST = ("page.js", "marks.js", "person.js")


@cache
def script(name: str) -> str:
    source = ""
    for file in _EACH_ON_THE_LAST:
        source += files(__package__).joinpath(file).read_text("utf-8")
        if f"function {name}(" in source:
            break
    return f"(found, given) => {{\n{source}\nreturn {name}(found, given);\n}}"
