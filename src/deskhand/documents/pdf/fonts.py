"""Characters that are drawn as a box or a square, because their font lacks them."""

import ctypes
import io
import logging
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pypdfium2 import raw

from deskhand.documents.pdf.glyphs import Glyph
from deskhand.documents.printed.pieces import CJK

_BOXES = "□■▯▮☐"

# It warns of such things as a subset's missing dates.
logging.getLogger("fontTools").setLevel(logging.ERROR)


class _Notdef(NamedTuple):
    width: float
    height: float
    segments: int


@dataclass
class _Font:
    name: str
    embedded: bool
    handle: Any
    verdicts: dict[int, bool] = field(default_factory=dict)

    @cached_property
    def box(self) -> _Notdef | None:
        return _notdef(self)


class Fonts:
    """Those of one page."""

    def __init__(self, text: Any) -> None:
        self._text = text
        self._known: dict[int, _Font] = {}

    def lacks(self, glyph: Glyph) -> bool:
        font = self._font(glyph)
        if glyph.run.hidden or 0 < glyph.code < 128:
            return False
        # matplotlib falls back on Last Resort, and reportlab on a black square from ZapfDingbats.
        if "LastResort" in font.name or self.is_square(glyph):
            return True
        if glyph.code not in font.verdicts:
            font.verdicts[glyph.code] = glyph.text not in _BOXES and self._is_notdef(glyph, font)
        return font.verdicts[glyph.code]

    def is_square(self, glyph: Glyph) -> bool:
        return glyph.text == "■" and self._font(glyph).name == "ZapfDingbats"

    def borrowed(self, glyph: Glyph) -> str | None:
        """The name of a Chinese, Japanese or Korean font that the reader's computer must supply."""
        if not CJK.match(glyph.text) or glyph.run.hidden:
            return None
        return None if (font := self._font(glyph)).embedded else font.name

    def _font(self, glyph: Glyph) -> _Font:
        handle = raw.FPDFTextObj_GetFont(glyph.run.handle)
        if (address := ctypes.addressof(handle.contents)) not in self._known:
            name = ctypes.create_string_buffer(raw.FPDFFont_GetBaseFontName(handle, None, 0))
            raw.FPDFFont_GetBaseFontName(handle, name, len(name))
            embedded = bool(raw.FPDFFont_GetIsEmbedded(handle))
            self._known[address] = _Font(name.value.decode(errors="replace")[:60], embedded, handle)
        return self._known[address]

    def _is_notdef(self, glyph: Glyph, font: _Font) -> bool:
        """LibreOffice stores the right character and draws a copy of the font's box, so only shape tells."""
        if not font.embedded:
            return False
        if not glyph.code:
            return not raw.FPDFText_HasUnicodeMapError(self._text, glyph.index)
        if not font.box:
            return False
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._text, glyph.index, left, right, bottom, top)
        sides = (right.value - left.value, top.value - bottom.value)
        width, height = (side / glyph.run.size for side in sides[:: -1 if (glyph.run.turns or 0) % 2 else 1])
        # PDFium may share one box between the two halves of a surrogate pair.
        widths = (width, width * 2) if glyph.code > 0xFFFF else (width,)
        if abs(height - font.box.height) > 0.02 or all(abs(each - font.box.width) > 0.004 for each in widths):
            return False
        # PDFium finds no outline for a character that is stored apart from its glyph.
        path = raw.FPDFFont_GetGlyphPath(font.handle, glyph.code, 1)
        return not path or raw.FPDFGlyphPath_CountGlyphSegments(path) == font.box.segments


def _notdef(font: _Font) -> _Notdef | None:
    """What a TrueType font draws for a character it lacks, if it draws anything."""
    from fontTools.ttLib import TTFont

    size = ctypes.c_size_t()
    raw.FPDFFont_GetFontData(font.handle, None, 0, size)
    data = (ctypes.c_uint8 * size.value)()
    raw.FPDFFont_GetFontData(font.handle, data, size.value, size)
    try:
        program = TTFont(io.BytesIO(bytes(data)), lazy=True)
        # Glyph names would need tables that a subset leaves out.
        program.setGlyphOrder([str(number) for number in range(program["maxp"].numGlyphs)])
        notdef, em = program["glyf"]["0"], program["head"].unitsPerEm
        segments = len(notdef.coordinates) + notdef.numberOfContours
        return _Notdef((notdef.xMax - notdef.xMin) / em, (notdef.yMax - notdef.yMin) / em, segments)
    except MemoryError:
        raise
    except Exception:  # Another kind of font, or an empty glyph. fontTools has no one error for either.
        return None
