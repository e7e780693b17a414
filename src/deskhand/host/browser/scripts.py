"""The functions of `page.js`, as expressions that Playwright runs in a page."""

from functools import cache
from importlib.resources import files


@cache
def script(name: str) -> str:
    source = files(__package__).joinpath("page.js").read_text("utf-8")
    return f"(found, given) => {{\n{source}\nreturn {name}(found, given);\n}}"
