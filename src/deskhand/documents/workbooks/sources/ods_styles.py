"""The styles of an ods workbook, with their number formats in Excel's notation."""

from xml.etree.ElementTree import Element

from deskhand.documents.workbooks.book import Style
from deskhand.documents.workbooks.sources.marks import from_hex, marks
from deskhand.documents.workbooks.sources.parts import local

_DEEPEST = 20


def attributes(element: Element) -> dict[str, str]:
    """By name alone. Of two with one name the later counts, which is LibreOffice's more exact one."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


class Styles:
    def __init__(self) -> None:
        self._properties: dict[str, dict[str, str]] = {}
        self._formats: dict[str, Element] = {}
        self._known: dict[str, Style] = {}

    def add(self, styles: Element) -> None:
        for each in styles:
            own = attributes(each)
            if local(each) == "style":
                inner = {name: value for part in each for name, value in attributes(part).items()}
                self._properties[own.get("name", "")] = inner | own
            elif local(each).endswith("-style"):
                self._formats[own.get("name", "")] = each

    def properties(self, name: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for _ in range(_DEEPEST):
            own = self._properties.get(name, {})
            found, name = own | found, own.get("parent-style-name", "")
        return found

    def __getitem__(self, name: str) -> Style:
        if name not in self._known:
            own = self.properties(name)
            struck = own.get("text-line-through-style", "none") != "none"
            found = marks(from_hex(own.get("background-color")), from_hex(own.get("color")), struck=struck)
            self._known[name] = Style(self._code(own.get("data-style-name", "")), found)
        return self._known[name]

    def _code(self, name: str) -> str:
        if (style := self._formats.get(name)) is None:
            return "General"
        # A format with several sections is that of the last, and refers to the first.
        if (first := style.find("{*}map")) is not None:
            style = self._formats.get(attributes(first).get("apply-style-name", ""), style)
        if attributes(style).get("truncate-on-overflow") == "false":
            return "[h]:mm:ss"
        if local(style) in ("date-style", "time-style", "boolean-style", "text-style"):
            return "General"
        return "".join(_piece(each, local(style) == "percentage-style") for each in style)


def _piece(element: Element, percent: bool) -> str:
    own, text = attributes(element), (element.text or "").replace('"', "")
    match local(element):
        case "number" if "decimal-places" in own or int(own.get("min-integer-digits", 1)) > 1:
            whole, decimals = (
                min(int(own.get(name, 0)), 30) for name in ("min-integer-digits", "decimal-places")
            )
            scaled = "," if float(own.get("display-factor", 1)) != 1 else ""
            return ("0" * whole or "#") + ("." + "0" * decimals if decimals else "") + scaled
        case "number" | "scientific-number" | "fraction":
            return "General"
        case "text" if percent and text.strip() == "%":
            return "%"
        case "text" | "currency-symbol":
            return f'"{text}"'
    return ""
