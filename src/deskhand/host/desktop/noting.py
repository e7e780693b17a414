"""What a person's clicks and keys amount to, given what showed before and after each."""

import math
import time
from dataclasses import dataclass, field

from deskhand.core.marks import Mark
from deskhand.host.desktop import marking, reaching
from deskhand.host.desktop.chords import Chord
from deskhand.host.desktop.controls import PRESSABLE, Point, Window
from deskhand.host.desktop.echoes import Echoes
from deskhand.host.desktop.entering import Entering, edits, is_field, moves, writes
from deskhand.host.desktop.programs import is_terminal
from deskhand.host.desktop.reaching import Path
from deskhand.host.desktop.sights import Click, Input, Release, Seen, Sight, Turn

_DRAG_PIXELS = 12
_LISTS = ("table", "list", "cell", "item")


@dataclass
class Deed:
    window: Window
    action: str
    mark: Mark
    text: str = ""
    before: Seen | None = None
    point: Point | None = None
    """Where OCR has to tell what was clicked."""
    doubtful: bool = False
    """It counts only if something came of it."""
    appeared: tuple[str, ...] = ()
    at: float = field(default_factory=time.monotonic)


class Notes:
    def __init__(self, *, exact: bool) -> None:
        """`exact` is where each input waits for a fresh sight."""
        self._exact = exact
        self.sight = Sight()
        self.stale = True
        """Whether the last input may have changed what shows."""
        self.complete: list[Deed | Entering] = []
        self.deed: Deed | None = None
        """The last one, whose result may still come."""
        self.entering: Entering | None = None
        self._entered: Entering | None = None
        """The stretch that `deed` ended."""
        self.echoes = Echoes(lambda: (self.sight.front, self.entering or self._entered))
        self._hidden: set[str] = set()
        self._texts: dict[str, list[str]] = {}
        """What each window last showed."""
        self._old: list[str] = []
        self._pressed: tuple[Point, Path] | None = None

    def see(self, sight: Sight) -> None:
        self.sight, self.stale = sight, False
        self._texts = {key: texts for key, texts in self._texts.items() if key in sight.allowed}
        for key, seen in sight.seen.items():
            self._texts[key] = marking.texts(seen.title, seen.target.root)
            self._hidden |= {path[-1].key for path in seen.paths() if path[-1].role == "password"}
        front, deed, entering = sight.front, self.deed, self.entering
        if deed:
            ours = front and front.window.program == deed.window.program
            deed.appeared = (
                marking.appeared(self._old, self._texts[front.window.key]) if front and ours else ()
            )
        if entering and (again := sight.of(entering.seen.window)):
            entering.see(again)
        if entering and sight.layout.front and sight.layout.front.key != entering.seen.window.key:
            entering.exact = False

    def take(self, given: Input) -> None:
        match given:
            case Click():
                self._click(given)
            case Release(point):
                self._release(point)
            case Turn(point):
                if (seen := self.sight.of(self.sight.layout.at(point))) and is_field(path := seen.at(point)):
                    self._turn(seen, path)
                self.stale = True
            case Chord() if seen := self.sight.front:
                self._key(given, seen)

    def is_drag(self, point: Point) -> bool:
        return bool(self._pressed and math.dist(self._pressed[0], point) >= _DRAG_PIXELS)

    def close_deed(self) -> None:
        deed, entered = self.deed, self._entered
        self.deed = self._entered = None
        self.complete += [entered] if entered else []
        self.complete += [deed] if deed and self._counts(deed) else []

    def end(self) -> None:
        self.close_deed()
        self.complete += [self.entering] if self.entering else []
        self.entering = None

    def _counts(self, deed: Deed) -> bool:
        now = self.sight.of(deed.window)
        if deed.action == "keys" and now and now.open_menu():
            return False  # It opened the menu, whose item is noted.
        gone = deed.window.key not in self.sight.allowed
        if deed.action == "close" or not deed.doubtful:
            return gone or not deed.doubtful
        redrawn = now and deed.before and now.picture != deed.before.picture
        return bool(gone or deed.appeared or (redrawn and not is_terminal(deed.window.program)))

    def _begin(self, seen: Seen, action: str, path: Path = (), text: str = "") -> Deed:
        mark = marking.mark_of(path, seen.title) if path else Mark("window", inside=(seen.title,))
        return self._note(Deed(seen.window, action, mark, text, seen))

    def _note(self, deed: Deed) -> Deed:
        self.close_deed()
        self.deed, self._entered, self.entering, self.stale = deed, self.entering, None, True
        if self._entered:
            self._entered.open = False
        self._old = [text for texts in self._texts.values() for text in texts]
        return deed

    def _in(self, seen: Seen) -> Entering:
        self.close_deed()
        if self.entering and self.entering.seen.window.key != seen.window.key:
            self.end()
        if not self.entering:
            self.entering = Entering(seen, self._hidden, self._exact)
            self.entering.see(seen)
            self.entering.caught_up(self.echoes.early)
        return self.entering

    def _click(self, click: Click) -> None:
        deed, window = self.deed, self.sight.layout.at(click.point)
        if click.clicks > 1 and deed and deed.action in ("click", "double_click", "close"):
            deed.action, self.stale = "close" if deed.action == "close" else "double_click", True
            return
        stale, self._pressed = self.stale and click.clicks == 1, None
        if not (window and window.key in self.sight.allowed):
            self.end()
            self.stale = True
        elif not (seen := self.sight.of(window)) or (stale and not self._exact):
            # It came before the window could be read. Replay stops here, and does not go on without it.
            self._note(Deed(window, "click", Mark("text", inside=(seen.title,) if seen else ())))
        else:
            self._pressed = click.point, (path := seen.at(click.point))
            self._hit(seen, path, click)

    def _hit(self, seen: Seen, path: Path, click: Click) -> None:
        role, menu = path[-1].role if path else "", seen.open_menu()
        if inner := next((each for each in reversed(seen.paths()) if _is_hit(each, click.point)), None):
            path, role = inner, inner[-1].role
        if role in ("menu", "combobox") or (menu and role != "menuitem") or click.button == "middle":
            self.close_deed()
            self.stale = True
        elif role == "menuitem":
            self._choose(seen, path)
        elif not seen.window.box.holds(click.point) and role not in marking.WORKABLE:
            self._begin(seen, "close").doubtful = True
        elif click.button == "left" and role in ("textbox", "password", "terminal"):
            self.close_deed()
            self.stale = True
        elif click.held:
            self._note(Deed(seen.window, "click", Mark("text", inside=(seen.title,))))
        elif click.button == "left" and role in PRESSABLE:
            self._press(seen, path)
        else:
            named = role in marking.WORKABLE or (role == "text" and bool(path[-1].name))
            deed = self._begin(
                seen, "click" if click.button == "left" else "right_click", path if named else ()
            )
            deed.doubtful = role not in marking.WORKABLE and click.button == "left"
            if not named:
                deed.mark, deed.point = Mark("text", inside=(seen.title,)), click.point

    def _release(self, point: Point) -> None:
        pressed, seen = (
            self._pressed if self.is_drag(point) else None,
            self.sight.of(self.sight.layout.at(point)),
        )
        self._pressed, self.stale = None, True
        if not (pressed and seen):
            return
        began, path = pressed[1][-1].role if pressed[1] else "", seen.at(point)
        if began in ("menu", "combobox") and path and path[-1].role == "menuitem":
            self._choose(seen, path)
        elif (deed := self.deed) and began and not pressed[1][-1].box.holds(point):
            if began in PRESSABLE:  # A button that is let go of elsewhere is not pressed.
                self.deed = None
                self.close_deed()
                if began == "menuitem" and path and path[-1].role == began:
                    self._choose(seen, path)
            elif deed.action == "click" and not deed.doubtful:
                deed.action = "drag"

    def _turn(self, seen: Seen, path: Path) -> None:
        """The wheel changes a choice."""
        if path[-1].role == "combobox":
            self._in(seen).touch(path)

    def _press(self, seen: Seen, path: Path) -> None:
        state = "unchecked" if "checked" in path[-1].states else "checked"
        self._begin(seen, "press", path, state if path[-1].role in ("checkbox", "switch") else "")

    def _choose(self, seen: Seen, path: Path) -> None:
        roles = [each.role for each in path]
        if "disabled" in path[-1].states:
            return
        if "combobox" in roles:
            self._begin(seen, "fill", path[: roles.index("combobox") + 1], path[-1].name)
        else:
            names = (reaching.plain(each.name) for each in path if each.role in ("menu", "menuitem"))
            self._begin(seen, "menu", (), " > ".join(filter(None, names)))

    def _key(self, chord: Chord, seen: Seen) -> None:
        focus, unsure = seen.focus(), self.stale and not self._exact
        role = focus[-1].role if focus else ""
        if (menu := seen.open_menu()) and not unsure:
            self._in_menu(chord, seen, menu)
        elif chord.leaves_the_program and not writes(chord):
            self.end()
            self.stale = True
        elif chord.key == "Tab" and set(chord.held) <= {"Shift"} and role not in ("", "terminal", "cell"):
            self.stale = True  # What is done next names its own control.
        elif unsure and writes(chord):
            entering = self._in(seen)
            entering.adrift, entering.wrote, entering.owed = True, True, entering.owed + 1
        elif is_field(focus) and self._edited(chord, seen, focus):
            pass
        elif role in PRESSABLE and str(chord) in ("Space", "Enter" if role in ("button", "link") else ""):
            self._press(seen, focus)
        elif writes(chord) and not (str(chord) == "Space" and role in _LISTS and not self.entering):
            self.stale |= not (entering := self._in(seen)).loose
            entering.loose += _character(chord) if entering.exact else " "
        elif self.entering and self.entering.loose and (edits(chord) or moves(chord)):
            self.entering.loose = (
                self.entering.loose[:-1] if chord.key == "Backspace" else self.entering.loose
            )
            self.entering.exact &= chord.key == "Backspace"
        elif role in _LISTS and moves(chord) and not chord.held:
            self._in(seen).moved = self.stale = True
        else:
            self._shortcut(chord, seen, focus)

    def _edited(self, chord: Chord, seen: Seen, focus: Path) -> bool:
        """Whether the key only edits the field."""
        lines = "multiline" in focus[-1].states
        new_line = lines and chord.key == "Enter" and not _is_chat(chord, focus)
        stepping = not lines and str(chord) in ("ArrowUp", "ArrowDown")
        if edits(chord) or new_line or stepping:
            (entering := self._in(seen)).touch(focus)
            entering.wrote = writes(chord)
            entering.owed += writes(chord) or new_line
        elif str(chord) == "Control+a":
            self._in(seen).all_selected = focus
        else:
            return moves(chord)
        return True

    def _in_menu(self, chord: Chord, seen: Seen, menu: list[Path]) -> None:
        if chord.key in ("Enter", "Space"):
            picked = [path for path in menu if "selected" in path[-1].states]
        else:
            picked = [path for path in menu if Chord(chord.key.lower()) in path[-1].shortcuts]
        self.close_deed()
        if len(picked) == 1 and picked[0][-1].role == "menuitem":
            self._choose(seen, picked[0])
        self.stale = True

    def _shortcut(self, chord: Chord, seen: Seen, focus: Path) -> None:
        if str(chord) == "Alt+F4":
            self._begin(seen, "close").doubtful = True
            return
        its_own = not chord.held or chord.key == "Enter" or str(chord) == "Control+c"
        aimed = its_own and focus and focus[-1].role in ("textbox", "password", "radio", "tab", "slider")
        # A field that the typing itself brought has the focus already.
        self._begin(
            seen, "keys", focus if aimed and not (self.entering and self.entering.loose) else (), str(chord)
        )


def _is_hit(path: Path, point: Point) -> bool:
    """An open menu lies over all else."""
    inside = len(path) > 1 and path[-2].role == "menu" and "hidden" not in path[-1].states
    return inside and path[-1].box.holds(point)


def _is_chat(chord: Chord, focus: Path) -> bool:
    return "Control" in chord.held or bool(reaching.by_key(focus[0], None, chord, focus))


def _character(chord: Chord) -> str:
    return " " if chord.key == "Space" else chord.key.upper() if "Shift" in chord.held else chord.key
