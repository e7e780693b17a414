"""A stretch of typing in one window. What it entered is read from the fields, and not from the keys."""

import re
from dataclasses import dataclass, field

from deskhand.core.marks import SOUNDS_SECRET, Mark
from deskhand.host.desktop import marking, outline, reaching
from deskhand.host.desktop.chords import Chord
from deskhand.host.desktop.controls import Control
from deskhand.host.desktop.programs import is_terminal
from deskhand.host.desktop.reaching import Path
from deskhand.host.desktop.sights import Seen

Entry = tuple[str, Mark, str | None]
"""An action, its control and its text, which is None for a secret."""

_EDITS = ("Backspace", "Delete", "Shift+Insert", "Control+Backspace", "Control+Delete", "Control+Shift+z")
_MOVES = re.compile(r"Arrow.*|Home|End|Page.*")
_LONGEST_TYPED = 2000


def writes(chord: Chord) -> bool:
    """Some systems give AltGr as Control+Alt."""
    plain = set(chord.held) - {"Shift"} in (set(), {"Control", "Alt"})
    return plain and (len(chord.key) == 1 or chord.key == "Space")


def edits(chord: Chord) -> bool:
    return writes(chord) or str(chord) in _EDITS or (chord.held == ("Control",) and chord.key in "vxzy")


def moves(chord: Chord) -> bool:
    return bool(_MOVES.fullmatch(chord.key)) and "Alt" not in chord.held


def is_field(path: Path) -> bool:
    role = path[-1].role if path else ""
    return role in ("password", "combobox") or (role == "textbox" and "editable" in path[-1].states)


@dataclass
class Entering:
    seen: Seen
    """The window as it was last read."""
    hidden: set[str]
    """The keys of the fields that have been seen to hide their text, which a click may have shown since."""
    exact: bool
    """Whether each key is sure to have gone where the focus was seen."""
    fields: dict[str, tuple[Path, str]] = field(default_factory=dict)
    """By their keys, as they were last read, and what they held at first."""
    focus: Path = ()
    """As it was read, before the click that ended the typing moved it."""
    loose: str = ""
    """What was typed outside any field."""
    moved: bool = False
    """The keys moved the selection in a list."""
    all_selected: Path = ()
    open: bool = True
    """False once a click or a key has ended it."""
    wrote: bool = False
    """Its last key added to a field, so if that is empty, the program has emptied it."""
    wiped: dict[str, str] = field(default_factory=dict)
    """What each field held before it last lost all its text."""
    owed: int = 0
    """Keys whose effect the program has yet to tell."""
    adrift: bool = False
    """Keys went to a field that has yet to be seen."""

    def touch(self, path: Path) -> None:
        self.fields.setdefault(path[-1].key, (path, path[-1].value))
        self.all_selected = ()

    def caught_up(self, early: dict[str, str]) -> None:
        self.fields |= {
            path[-1].key: (path, early[path[-1].key]) for path in self.seen.paths() if path[-1].key in early
        }

    def changed(self, path: Path, removed: int, added: str) -> bool:
        """Whether this change, which the field is about to get, is one of the person's."""
        control = path[-1]
        late = self.owed > 0 and (removed + len(added) == 1 or control.key not in self.fields)
        if self.open or late:
            self.touch(path)
            self.owed, self.adrift = self.owed - len(added), False
            if removed >= len(control.value):
                self.wiped[control.key] = control.value
        return self.open or late

    def see(self, seen: Seen) -> None:
        self.seen, paths = seen, {path[-1].key: path for path in seen.paths()}
        self.focus = focus = seen.focus()
        self.fields = {key: (paths.get(key, path), first) for key, (path, first) in self.fields.items()}
        self.exact &= not any(path[-1].role == "password" for path in paths.values())
        if self.adrift and is_field(focus):
            self.fields.setdefault(focus[-1].key, (focus, ""))
        elif self.adrift:
            self.loose, self.exact = self.loose or " ", False
        self.adrift, self.owed = False, 0

    def entries(self) -> list[Entry]:
        seen, found = self.seen, list[Entry]()
        window, focus, fields = Mark("window", inside=(seen.title,)), self.focus, dict(self.fields)
        if self.loose and focus and focus[-1].role == "textbox" and not self._is_secret(focus[-1]):
            # The first key brought the field, as a slash does in a file dialog.
            fields.pop(focus[-1].key, None)
            found.append(("type", window, focus[-1].value))
        elif self.loose or self.adrift:
            sure = self.exact and focus and not self.adrift and not self._is_secret(focus[-1])
            found.append(("type", window, self.loose if sure else None))
        for path, first in fields.values():
            found += self._filled(path, first)
        if self.moved and (row := self._chosen_row()):
            found.append(("click", marking.mark_of(row, seen.title), ""))
        if self.all_selected:
            found.append(("keys", marking.mark_of(self.all_selected, seen.title), "Control+a"))
        return found

    def _filled(self, path: Path, first: str) -> list[Entry]:
        control, mark = path[-1], marking.mark_of(path, self.seen.title)
        if self._is_secret(control):
            return [("fill", mark, None)]
        if control.role == "combobox" and control.value == first:
            return []
        # What was added to a document is no reason to replace another one with it.
        if "multiline" in control.states and first and len(control.value) - len(first) <= _LONGEST_TYPED:
            for key, added in (
                ("End", control.value.removeprefix(first)),
                ("Home", control.value.removesuffix(first)),
            ):
                if added != control.value:
                    return [("keys", mark, f"Control+{key}"), ("type", mark, added)] if added else []
        return [("fill", mark, control.value or (self.wiped.get(control.key, "") if self.wrote else ""))]

    def _is_secret(self, control: Control) -> bool:
        named = SOUNDS_SECRET.search(control.name) and "multiline" not in control.states
        shell = control.role == "terminal" or is_terminal(self.seen.window.program)
        return bool(control.role == "password" or control.key in self.hidden or named or shell)

    def _chosen_row(self) -> Path:
        """Which row the keys came to holds in any order, and how often they were pressed does not."""
        around = next((each for each in reversed(self.focus) if each.role in ("table", "list")), None)
        chosen = (
            marking.whole_control(path)
            for path in self.seen.paths()
            if around in path[:-1]
            and path[-1].role in ("cell", "item")
            and "selected" in path[-1].states
            and (outline.is_of_a_sheet(path[-1]) or reaching.label(path[-1]))
        )
        return next(chosen, ())
