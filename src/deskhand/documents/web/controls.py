"""Elements that show something other than their own text: pictures, form fields and frames."""

from deskhand.documents.web.tree import Element

_LONGEST_ADDRESS = 300


def shown(element: Element) -> str | None:
    """None for an element that shows its children."""
    match element.tag:
        case "img":
            alt = element.get("alt")
            return "" if alt == "" else _marked("image", alt or address(element, "src"))
        case "input":
            return _input(element)
        case "textarea":
            return _marked("field", element.text or "(empty)")
        case "select":
            return _marked("choice", ", ".join(_selected(element)) or "(none)")
        case "button":
            return _marked("button", "".join(element.itertext()))
        case "iframe" | "frame" | "embed" | "video" | "audio" | "canvas" as tag:
            return _marked(tag, address(element, "src"))
    return None


def address(element: Element, attribute: str) -> str:
    """Nothing where it is code, data or a place in the same page."""
    value = element.get(attribute, "").strip()
    if value[:11].lower().startswith(("data:", "javascript:", "#")):
        return ""
    return value if len(value) <= _LONGEST_ADDRESS else f"{value[:_LONGEST_ADDRESS]}…"


def _input(element: Element) -> str:
    value = element.get("value", "")
    match element.get("type", "").lower():
        case "hidden":
            return ""
        case "checkbox" | "radio":
            return "[ ] " if element.get("checked") is None else "[x] "
        case "submit" | "reset" | "button" | "image" as kind:
            return _marked("button", value or element.get("alt", kind))
        case "password" if value:
            return _marked("field", "••••")
    hint = element.get("placeholder")
    return _marked("field", value or (f"(empty; {hint})" if hint else "(empty)"))


def _selected(element: Element) -> list[str]:
    options = list(element.iter("option"))
    chosen = [option for option in options if option.get("selected") is not None]
    if element.get("multiple") is None:
        chosen = chosen[-1:] or options[:1]
    return ["".join(option.itertext()).strip() for option in chosen]


def _marked(kind: str, text: str) -> str:
    return f"[{kind}: {text.strip()}]" if text.strip() else f"[{kind}]"
