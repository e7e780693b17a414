"""Which control a key or a click would work, as far as that can be told."""

import re
from collections.abc import Iterable

from deskhand.core.weights import weight_of
from deskhand.core.wording import clipped
from deskhand.host.desktop.chords import Chord
from deskhand.host.desktop.controls import PRESSABLE, Control, Point

Path = tuple[Control, ...]

_YES = re.compile(r"(?i)yes( to all)?|ok(ay)?|continue|proceed|是的?|好的?|确定|確定|继续|繼續")
_MNEMONIC = re.compile(r"\s*\(&?[A-Za-z]\)|[.…:：]+$|&(?=\w)")


def plain(name: str) -> str:
    """`Save As...` and `另存为(A)…` without their trimmings."""
    return _MNEMONIC.sub("", _MNEMONIC.sub("", name.strip())).strip()


def called(path: Path) -> str:
    """A dialog's Yes means what the dialog asks."""
    control = path[-1]
    name = control.name or next((each.name for each in control.all() if each.name), "")
    if _YES.fullmatch(plain(name)):
        dialog = next((each for each in reversed(path) if each.role == "dialog"), None)
        said = (each.name for each in (dialog.showing() if dialog else ()) if each.role in ("text", "dialog"))
        if question := next(filter(weight_of, said), None):
            return f"{name} ({clipped(question, 300)})"
    return clipped(name, 200)


def weighty(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if weight_of(called(path))), None)


def at(root: Control, point: Point) -> Path | None:
    """Where two lie over each other, the weightier."""
    under = [path for path in _showing(root) if path[-1].box.holds(point) and path[-1].role != "group"]
    pressable = sorted((path for path in under if path[-1].role in PRESSABLE), key=len, reverse=True)
    return weighty(pressable) or next(iter(pressable), None) or max(under[1:], key=len, default=None)


def focus(root: Control) -> Path | None:
    """An open menu takes the keys from whatever has the focus."""
    paths = _showing(root)
    chosen = [path for path in paths if path[-1].role == "menuitem" and "selected" in path[-1].states]
    return max(chosen or [path for path in paths if "focused" in path[-1].states], key=len, default=None)


def by_key(root: Control, menus: Control | None, chord: Chord, focused: Path | None) -> Path | None:
    bound = [path for path in _showing(root) if chord in path[-1].shortcuts]
    if chord.held or len(chord.key) > 1:  # A letter alone picks only from a menu that is open.
        bound += [path for path in (menus.paths() if menus else ()) if chord in path[-1].shortcuts]
    else:
        bound = [path for path in bound if path[-1].role == "menuitem" or not _edits(focused)]
    if chord.key in ("Enter", "Space") and focused and focused[-1].role in PRESSABLE:
        bound.append(focused)
    elif chord.key == "Enter":
        bound += _by_enter(root, chord, focused)
    elif chord.key in ("Delete", "Backspace") and _edits(focused):
        return None
    return weighty(bound) or next(iter(bound), None)


def deletes_by_itself(chord: Chord, focused: Path | None) -> bool:
    """Outside text, the key removes what is selected: a file, a message, a row."""
    return chord.key == "Delete" and not _edits(focused)


def menu_item(root: Control, text: str) -> tuple[Path, bool]:
    """As far along `File > Save` as the menus go, and whether that is all the way."""
    tops = [each for bar in root.all() if bar.role == "menubar" for each in bar.children]
    tops += [each for each in root.children if each.role == "menu" for each in each.children]
    path: Path = (Control("", "menubar", children=tops),)
    for name in menu_names(text):
        choices = [c for each in path[-1].children for c in ([each] if each.name else each.children)]
        if not (found := next((each for each in choices if same(each.name, name)), None)):
            return path, False
        path = (*path, found)
    return path, len(path) > 1 and not path[-1].children


def menu_names(text: str) -> list[str]:
    return [name for part in re.split(r"\s*(?:->|[>→▸])\s*", text) if (name := plain(part))]


def same(one: str, other: str) -> bool:
    return plain(one).casefold() == plain(other).casefold()


def _by_enter(root: Control, chord: Chord, focused: Path | None) -> list[Path]:
    """Where the program does not say which button Enter presses, any of them may be it."""
    buttons = [p for p in _showing(root) if p[-1].role == "button" and "disabled" not in p[-1].states]
    if focused and "multiline" in focused[-1].states and not chord.held:
        return [path for path in buttons if weight_of(called(path)) == "sends"]  # As in a chat.
    if chord.held == ("Shift",) and _edits(focused):
        return []
    default = [path for path in buttons if "default" in path[-1].states]
    return default or [path for path in buttons if weight_of(called(path))]


def _edits(focused: Path | None) -> bool:
    return bool(focused and (focused[-1].role == "terminal" or "editable" in focused[-1].states))


def _showing(root: Control) -> list[Path]:
    return [path for path in root.paths() if "hidden" not in path[-1].states]
