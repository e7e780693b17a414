"""Where this computer keeps its fonts. Every task asks, so this loads no font library."""

import os
import sys
from functools import cache

_ENDINGS = (".ttf", ".ttc", ".otf", ".otc")
# Best first. Each has TrueType outlines and Latin letters too. PingFang and Noto Sans CJK lack the outlines.
_CHINESE = (
    *("msyh.ttc", "msyh.ttf", "simhei.ttf", "deng.ttf", "simsun.ttc"),
    *("stheiti light.ttc", "stheiti medium.ttc", "arial unicode.ttf"),
    *("wqy-microhei.ttc", "wqy-zenhei.ttc", "uming.ttc", "ukai.ttc"),
)
_SMALLEST_CHINESE = 1_500_000
_SAMPLE = "季度销售额，报告 Aa09%"


@cache
def user_folders() -> tuple[str, ...]:
    home = os.path.realpath(os.path.expanduser("~"))
    if sys.platform == "win32":
        folders = [os.path.join(os.environ.get("LOCALAPPDATA", home), "Microsoft", "Windows", "Fonts")]
    elif sys.platform == "darwin":
        folders = [f"{home}/Library/Fonts"]
    else:
        folders = [f"{home}/.local/share/fonts", f"{home}/.fonts"]
    # Sandboxes are shown these, and a link could lead to any folder.
    return tuple(each for each in folders if os.path.isdir(each) and os.path.realpath(each) == each)


def system_folders() -> list[str]:
    if sys.platform == "win32":
        return [os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "Fonts")]
    if sys.platform == "darwin":
        return ["/System/Library/Fonts", "/Library/Fonts"]
    return ["/usr/share/fonts", "/usr/local/share/fonts"]


@cache
def font_files() -> tuple[str, ...]:
    # In a sandbox, whose home is not the user's, this variable names the user's folders.
    lent = filter(None, os.environ.get("FONT_FOLDERS", "").split(os.pathsep))
    return tuple(
        os.path.join(folder, name)
        for top in dict.fromkeys((*system_folders(), *user_folders(), *lent))
        for folder, _, names in os.walk(top)
        for name in sorted(names)
        if name.lower().endswith(_ENDINGS)
    )


@cache
def chinese_font() -> str | None:
    """A file that matplotlib, Pillow and reportlab can all load, or None."""
    by_name = {os.path.basename(path).lower(): path for path in reversed(font_files())}
    known = (by_name[name] for name in _CHINESE if name in by_name and os.path.isfile(by_name[name]))
    return next(known, None) or next(filter(_writes_chinese, font_files()), None)


def _writes_chinese(path: str) -> bool:
    # Droid Sans Fallback, which many systems have, is passed over unopened: it has no Latin letters.
    if "DroidSansFallback" in path or not _is_large_truetype(path):
        return False
    from deskhand.documents.font_faces import faces_in

    return any(face.has(_SAMPLE) for face in faces_in(path)[:1])


def _is_large_truetype(path: str) -> bool:
    try:
        if os.path.getsize(path) < _SMALLEST_CHINESE:
            return False
        with open(path, "rb") as file:
            return b"glyf" in file.read(1024)
    except OSError:
        return False
