"""The characters of a page, with where and how each is printed."""

import ctypes
import math
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from deskhand.core.errors import DeskhandError

UNKNOWN = "\ufffd"
MOST = 200_000

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in the page's own space."""


@dataclass(frozen=True, eq=False)
class Run:
    """What one of the page's text objects gives all its characters."""

    handle: Any
    size: float
    turns: int | None
    """Quarter turns against the clock. None for a slant, such as a watermark's."""
    hidden: bool


@dataclass(slots=True)
class Glyph:
    text: str
    code: int
    index: int
    box: Box
    origin: tuple[float, float]
    run: Run
    spaces: int
    """How many the file has before it."""

    def is_within(self, area: Box) -> bool:
        left, bottom, right, top = self.box
        return area[0] <= (left + right) / 2 <= area[2] and area[1] <= (bottom + top) / 2 <= area[3]


def spelled(glyphs: Iterable[Glyph]) -> str:
    return "".join(" " * bool(glyph.spaces) + glyph.text for glyph in glyphs).strip()


def glyphs_of(text: pdfium.PdfTextPage) -> list[Glyph]:
    if text.count_chars() > MOST:
        raise DeskhandError(f"it has more than {MOST:,} characters")
    glyphs: list[Glyph] = []
    for glyph in _each(text.raw, text.count_chars()):
        if glyphs and 0xDC00 <= glyph.code < 0xE000 and 0xD800 <= (high := glyphs[-1]).code < 0xDC00:
            high.code = 0x10000 + ((high.code - 0xD800) << 10) + glyph.code - 0xDC00
            high.text = _character(high.code)
            high.box = (*high.box[:2], *glyph.box[2:])
        else:
            glyphs.append(glyph)
    return glyphs


def _each(text: Any, count: int) -> Iterator[Glyph]:
    runs: dict[int, Run] = {}
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    spaces = 0
    for index in range(count):
        code = raw.FPDFText_GetUnicode(text, index)
        unmapped = raw.FPDFText_HasUnicodeMapError(text, index) == 1
        if code in (9, 10, 13, 32, 0xA0, 0x3000) and (code == 32 or not unmapped):
            spaces += not raw.FPDFText_IsGenerated(text, index)
            continue
        if not (handle := raw.FPDFText_GetTextObject(text, index)):
            continue
        raw.FPDFText_GetLooseCharBox(text, index, box)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        if (address := ctypes.addressof(handle.contents)) not in runs:
            runs[address] = _run(text, index, handle, box)
        hyphen = code == 2 and raw.FPDFText_IsHyphen(text, index)
        if character := "-" if hyphen else UNKNOWN if unmapped else _character(code):
            place = (box.left, box.bottom, box.right, box.top)
            yield Glyph(character, code, index, place, (x.value, y.value), runs[address], spaces)
            spaces = 0


def _run(text: Any, index: int, handle: Any, box: Any) -> Run:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    stated = raw.FPDFText_GetFontSize(text, index)
    size = abs(stated) * math.hypot(matrix.c, matrix.d)
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2) + 2 * (stated < 0)
    # A Type 3 font has a scale of its own, so its stated size may mean nothing.
    if (extent := max(box.right - box.left, box.top - box.bottom)) > 5 * size:
        size = extent * 1.4
    turns = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.08 else None
    hidden = raw.FPDFTextObj_GetTextRenderMode(handle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return Run(handle, max(size, 0.5), turns, hidden)


def _character(code: int) -> str:
    if 32 < code < 127:
        return chr(code)
    if code > 0x10FFFF:
        return UNKNOWN
    if code in (0xF0A7, 0xF0B7, 0xF06C, 0xF06E, 0xF0D8):
        return "•"
    # Some programs store 人 as the radical that looks the same, which no search would find.
    if 0x2E80 <= code <= 0x2FDF or 0xFB00 <= code <= 0xFB06:
        return unicodedata.normalize("NFKC", chr(code))
    if code in (0x200B, 0xFEFF):
        return ""
    return UNKNOWN if unicodedata.category(chr(code)) in ("Cc", "Co", "Cs") else chr(code)
