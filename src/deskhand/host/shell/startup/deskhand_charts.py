"""Makes matplotlib draw Chinese whichever font a script chooses, and own up to what it could not draw.

Settings would not do, since scripts replace them by habit. A project's own Python and matplotlib run this
too, so it needs only the standard library, and leaves alone a version that lacks what it changes.
"""

from __future__ import annotations

import logging
import os
import re
import shutil
import sys
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

_MISSING = "Missing glyphs"
# Those with outlines that reportlab cannot use are not offered as $CJK_FONT, but serve here.
_OTHER_CHINESE = ("Noto Sans CJK SC", "Source Han Sans SC", "Noto Sans CJK JP", "Droid Sans Fallback")
_CHINESE_FAMILY = re.compile(
    r"(?i)hei|song|kai|sim|ming|cjk|han sans|pingfang|hiragino|unicode ms| sc|[一-鿿]"
)
_FIRST_CHINESE = 0x2E80

_saving: list[tuple[dict[str, Any], str]] = []
"""For each picture being saved, the options in which its missing glyphs are noted, and under which key."""


def find_spec(name: str, path: Any) -> ModuleSpec | None:
    if name not in _CHANGES or not (spec := PathFinder.find_spec(name, path)) or not spec.loader:
        return None
    load = spec.loader.exec_module

    def load_and_change(module: Any) -> None:
        if name == "matplotlib.font_manager":
            _take_font_list()
        load(module)
        with suppress(AttributeError):
            _CHANGES[name](module)

    spec.loader.exec_module = load_and_change  # type: ignore[method-assign]
    return spec


def _take_font_list() -> None:
    if shared := os.environ.get("MPL_FONT_LIST"):
        own = os.path.join(sys.modules["matplotlib"].get_cachedir(), os.path.basename(shared))
        if not os.path.exists(own):
            with suppress(OSError):
                shutil.copyfile(shared, own)


@cache
def _chinese_font() -> str | None:
    if os.path.isfile(path := os.environ.get("CJK_FONT", "")):
        return path
    fonts = sys.modules["matplotlib.font_manager"].fontManager.ttflist
    files = {font.name: font.fname for font in sorted(fonts, key=lambda font: font.weight == 400)}
    return next((files[name] for name in _OTHER_CHINESE if name in files), None)


def _add_fallbacks(module: Any) -> None:
    find = module.FontManager._find_fonts_by_props
    # Chinese fonts lack the minus sign, which matplotlib's own font has.
    own = os.path.join(sys.modules["matplotlib"].get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")

    def find_with_fallbacks(self: Any, prop: Any, fontext: str = "ttf", *more: Any, **named: Any) -> Any:
        found = find(self, prop, fontext, *more, **named)
        last = (_chinese_font(), own if os.path.isfile(own) else None) if fontext == "ttf" else ()
        return [*found, *(path for path in last if path and path not in map(str, found))]

    module.FontManager._find_fonts_by_props = find_with_fallbacks
    said: set[str] = set()

    def is_news(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if message in said:
            return False
        said.add(message)
        return not (message.startswith("findfont:") and _CHINESE_FAMILY.search(message) and _chinese_font())

    logging.getLogger(module.__name__).addFilter(is_news)


def _add_fallback_to_formulas(module: Any) -> None:
    """A label with any `$...$` in it is drawn by other code, which knows no fallback."""
    get_glyph = module.UnicodeFonts._get_glyph

    def get_any_glyph(self: Any, fontname: str, font_class: str, sym: str, *more: Any) -> Any:
        if len(sym) == 1 and ord(sym) >= _FIRST_CHINESE and (path := _chinese_font()):
            font = module.get_font(path)
            if font.get_char_index(ord(sym)):
                return font, ord(sym), False
        glyph = get_glyph(self, fontname, font_class, sym, *more)
        if len(sym) == 1 and sym != "¤" and glyph[1] == ord("¤"):
            _note(sym)
        return glyph

    module.UnicodeFonts._get_glyph = get_any_glyph


def _watch_for_boxes(module: Any) -> None:
    warn = module.warn_on_missing_glyph

    def note_and_warn(codepoint: int, *more: Any) -> None:
        _note(chr(codepoint))
        warn(codepoint, *more)

    module.warn_on_missing_glyph = note_and_warn


def _note(character: str) -> None:
    for options, key in _saving[-1:]:
        noted = options[key] if str(options.get(key)).startswith(_MISSING) else f"{_MISSING}: "
        if character not in noted and not character.isspace():
            options[key] = noted + character


def _record_boxes(module: Any) -> None:
    save = module.FigureCanvasAgg._print_pil

    def save_with_note(self: Any, file: Any, fmt: str, pil_kwargs: Any, metadata: Any = None) -> Any:
        # It draws first and reads its options afterwards, so they can be filled in meanwhile.
        if fmt == "png":
            _saving.append((metadata := dict(metadata or {}), "Comment"))
        else:
            _saving.append((pil_kwargs := dict(pil_kwargs or {}), "comment"))
        # Glyphs are missed while text is measured, which is done once for each renderer and each formula.
        self._lastKey = None
        with suppress(AttributeError, KeyError):
            sys.modules["matplotlib.mathtext"].MathTextParser._parse_cached.cache_clear()
        try:
            return save(self, file, fmt, pil_kwargs, metadata)
        finally:
            _saving.pop()

    module.FigureCanvasAgg._print_pil = save_with_note


_CHANGES = {
    "matplotlib.font_manager": _add_fallbacks,
    "matplotlib._mathtext": _add_fallback_to_formulas,
    "matplotlib._text_helpers": _watch_for_boxes,
    "matplotlib.backends.backend_agg": _record_boxes,
}
