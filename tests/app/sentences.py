"""The Chinese catalogs, and the texts in the Python source that they stand for.

`python -m tests.app.sentences` lists the sentences of raised errors that no catalog has.
"""

import ast
import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "src" / "deskhand"
PLACEHOLDER = re.compile(r"\{[=#+~!*]?(\w+)\}")


def entries():
    for path in sorted((ROOT / "web" / "src" / "words" / "server").glob("*.json")):
        yield from json.loads(path.read_text("utf-8")).items()


def sentences(english):
    return english.removesuffix(".").split(". ")


def fragments(sentence):
    """Its literal parts, less the punctuation at their ends, which the code often adds elsewhere."""
    parts = PLACEHOLDER.sub("\0", sentence).replace("(s)", "\0").split("\0")
    return [fragment for part in parts if (fragment := part.strip(" .,:;()[]"))]


def modules():
    """Those whose words can reach the app."""
    for path in sorted(SOURCE.rglob("*.py")):
        if not path.relative_to(SOURCE).as_posix().startswith(("cli/", "skills/builtin/")):
            yield path, ast.parse(path.read_text("utf-8"))


def texts(tree):
    """Its string literals, without the docstrings."""
    nodes = list(ast.walk(tree))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return [node.value for node in constants if isinstance(node.value, str)]


def raised(tree):
    """The line and text of each error that is raised with a literal message."""
    for node in ast.walk(tree):
        match node:
            case ast.Raise(exc=ast.Call(args=[*_, ast.Constant(value=str(text))])):
                yield node.lineno, text
            case ast.Raise(exc=ast.Call(args=[*_, ast.JoinedStr(values=parts)])):
                yield node.lineno, "".join(p.value if isinstance(p, ast.Constant) else "{x}" for p in parts)


def untranslated():
    known = {tuple(fragments(each)) for english, _ in entries() for each in sentences(english)}
    for path, tree in modules():
        for line, text in raised(tree):
            for sentence in sentences(text):
                if fragments(sentence) and tuple(fragments(sentence)) not in known:
                    yield f"{path.relative_to(ROOT)}:{line}: {sentence}"


if __name__ == "__main__":
    print(*untranslated(), sep="\n")
