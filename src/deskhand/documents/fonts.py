"""Which characters this computer can draw, and how wide text is."""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from deskhand.documents.font_files import chinese_font, font_files

if TYPE_CHECKING:
    from deskhand.documents.font_faces import Face

__all__ = ["chinese_font", "measure", "uncovered"]

_TWINS = {
    "arial": "liberation sans",
    "helvetica": "liberation sans",
    "times new roman": "liberation serif",
    "courier new": "liberation mono",
    "calibri": "carlito",
    "calibri light": "carlito",
    "cambria": "caladea",
}
# The standard PDF fonts, whose widths reportlab carries, and roughly how the family's widths compare.
_STAND_INS = (
    (r"simsun|simhei|kaiti|fangsong|宋体|黑体|楷体|仿宋", "Courier", 0.5 / 0.6),
    (r"consolas", "Courier", 0.55 / 0.6),
    (r"courier|\bmono\b|menlo|monaco", "Courier", 1.0),
    (r"cambria|georgia|palatino|antiqua", "Times-Roman", 1.08),
    (r"times|garamond|(?<!sans )serif", "Times-Roman", 1.0),
    (r"narrow|condensed", "Helvetica", 0.82),
    (r"calibri|carlito|candara|corbel", "Helvetica", 0.91),
    (r"verdana|dejavu", "Helvetica", 1.13),
    (r"yahei|雅黑", "Helvetica", 1.07),
    (r"", "Helvetica", 1.0),
)
_BOLD = {"Courier": "Courier-Bold", "Times-Roman": "Times-Bold", "Helvetica": "Helvetica-Bold"}
_USUAL_WIDTH = 0.57


def uncovered(text: str) -> str:
    """The characters that no font here has, each once."""
    missing = [each for each in dict.fromkeys(text) if not each.isascii() and not _unseen(each)]
    for face in _faces() if missing else ():
        if not (missing := [each for each in missing if not face.has(each)]):
            break
    return "".join(missing)


def measure(text: str, family: str, size_pt: float, bold: bool = False) -> float:
    """The width of one line in points, without kerning."""
    family = family.strip().lower()
    return size_pt * sum(_width(character, family, bold) for character in text)


@lru_cache(maxsize=1 << 16)
def _width(character: str, family: str, bold: bool) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf", "Cc"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    if (face := _installed(family, bold)) and face.has(character):
        return face.widths[ord(character)]
    if not character.encode("cp1252", "ignore"):
        return _USUAL_WIDTH
    from reportlab.pdfbase.pdfmetrics import stringWidth

    font, scale = next((font, scale) for names, font, scale in _STAND_INS if re.search(names, family))
    return scale * float(stringWidth(character, _BOLD[font] if bold else font, 1))


@cache
def _installed(family: str, bold: bool) -> "Face | None":
    for name in (family, _TWINS.get(family)):
        if faces := [face for face in _faces() if name in face.families]:
            return min(faces, key=lambda face: (face.italic, face.bold != bold))
    return None


def _faces() -> Iterator["Face"]:
    from deskhand.documents.font_faces import faces_in

    for path in sorted(font_files(), key=lambda path: path != chinese_font()):
        # Its glyph for every character is a box.
        if not os.path.basename(path).startswith("LastResort"):
            yield from faces_in(path)


def _unseen(character: str) -> bool:
    selector = unicodedata.name(character, "").startswith("VARIATION SELECTOR")
    return selector or unicodedata.category(character) in ("Cc", "Cf", "Zs", "Zl", "Zp")
