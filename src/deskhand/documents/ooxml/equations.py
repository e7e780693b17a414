"""An equation on one line."""

from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import value

_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": "_{sub}^{sup} {e}",
    "limLow": "{e}_{lim} ",
    "limUpp": "{e}^{lim} ",
}


def equation(element: Element) -> str:
    match tag := str(element.tag):
        case "t":
            return element.text or ""
        case "del" | "moveFrom":
            return ""
        case "d":
            inner = _sign(element, "dPr/sepChr", "|").join(map(equation, element.iterfind("e")))
            return _sign(element, "dPr/begChr", "(") + inner + _sign(element, "dPr/endChr", ")")
        case "m" | "eqArr":
            return f"[{'; '.join(map(equation, element.xpath('mr|e')))}]"
        case "mr":
            return ", ".join(map(equation, element.iterfind("e")))
    pieces = [(str(child.tag), equation(child)) for child in element]
    terms = dict.fromkeys(("e", "num", "den", "sub", "sup", "lim", "deg", "fName"), "") | dict(pieces)
    match tag:
        case "f" if value(element, "fPr/type") == "noBar":
            return f"{terms['num']} atop {terms['den']}"
        case "rad":
            return f"root({terms['deg']}, {terms['e']})" if terms["deg"] else f"√({terms['e']})"
        case "nary":
            ends = (sign + _bound(terms[name]) for sign, name in (("_", "sub"), ("^", "sup")) if terms[name])
            return f"{_sign(element, 'naryPr/chr', '∫')}{''.join(ends)} {terms['e']}"
        case "func":
            return f"{terms['fName']} {_bound(terms['e'])}"
        case "acc":
            return _bound(terms["e"]) + _sign(element, "accPr/chr", "\u0302")
        case "bar":
            return f"bar({terms['e']})"
        case _ if tag in _FORMS:
            return _FORMS[tag].format_map({name: _bound(term) for name, term in terms.items()})
    return "".join(text for _, text in pieces)


def _sign(element: Element, path: str, usual: str) -> str:
    return usual if element.find(path) is None else value(element, path)


def _bound(term: str) -> str:
    closed = term.startswith("(") and term.find(")") == len(term) - 1
    return term if len(term) < 2 or term.isdigit() or term == "lim" or closed else f"({term})"
