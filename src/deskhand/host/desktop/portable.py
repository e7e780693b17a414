"""Controls, pixels and input through xa11y: macOS, Windows, and on Wayland the controls alone."""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import xa11y
from PIL import Image

from deskhand.core.errors import DeskhandError
from deskhand.host.desktop.chords import Chord
from deskhand.host.desktop.controls import LONGEST_VALUE, MOST_CONTROLS, Box, Control, Point, Unable, Window
from deskhand.host.desktop.programs import program_of

_ROLES = {
    **{
        role: role
        for role in (
            "window",
            "dialog",
            "button",
            "link",
            "switch",
            "tab",
            "image",
            "list",
            "table",
            "toolbar",
        )
    },
    "alert": "dialog",
    "check_box": "checkbox",
    "radio_button": "radio",
    "combo_box": "combobox",
    **dict.fromkeys(("text_field", "text_area", "spin_button"), "textbox"),
    "static_text": "text",
    "heading": "text",
    "status": "status",
    "web_area": "document",
    "menu_bar": "menubar",
    "menu": "menu",
    "menu_item": "menuitem",
    "list_item": "item",
    "tree_item": "item",
    "table_row": "row",
    "table_cell": "cell",
    "slider": "slider",
    "progress_bar": "progress",
}
_ORNAMENTS = ("separator", "scroll_bar", "tooltip")
_KEYS = {"Control": "Ctrl"}
_MASKS = set("•●*\uf79a")
_DEEPEST = 60
_FRONT_SECONDS = 5
_WAYLAND = (
    "Wayland lets no program see or type into another's window. "
    "Use press, fill and menu, or the private desktop."
)


@contextmanager
def _told() -> Iterator[None]:
    try:
        yield
    except xa11y.ActionNotSupportedError:
        raise Unable("It does not offer that.") from None
    except xa11y.PermissionDeniedError as error:
        raise DeskhandError(
            f"The system does not let Deskhand do this ({error}). The user can allow it under Privacy & "
            "Security: Accessibility, and Screen Recording."
        ) from None
    except xa11y.XA11yError as error:
        raise DeskhandError(
            f"The program did not answer as expected ({type(error).__name__}). Look again."
        ) from None


class PortableReader:
    async def read(self, window: Window, *, menus: bool, whole: bool = False) -> Control | None:
        """Never more than is in view: xa11y does not tell what is scrolled away from what is hidden."""
        return await asyncio.to_thread(_read, window, menus)

    async def press(self, control: Control, parent: Control) -> None:
        element = control.handle
        offered = (name for name in ("press", "toggle", "select", "expand") if name in element.actions)
        if control.role in ("textbox", "password") or not (action := next(offered, None)):
            raise Unable("It cannot be pressed.")
        await _do(getattr(element, action))

    async def fill(self, control: Control, text: str) -> None:
        await _do(lambda: control.handle.set_value(text))

    async def focus(self, control: Control) -> None:
        await _do(control.handle.focus)

    async def reveal(self, control: Control) -> None:
        await _do(control.handle.scroll_into_view)


class PortableDisplay:
    def windows(self) -> list[Window]:
        found = []
        with _told():
            for app in sorted(xa11y.App.list(), key=lambda app: app.is_foreground):
                with suppress(xa11y.PlatformError, xa11y.TimeoutError):
                    found += sorted(_windows_of(app), key=lambda each: bool(each.handle.active))
        return found

    def picture(self, window: Window) -> Image.Image:
        """These systems give what shows at a place, so the window has to be in front."""
        self.front(window)
        with _told():
            shot = xa11y.screenshot(element=window.handle)
        return (
            Image.frombytes("RGBA", (shot.width, shot.height), shot.pixels)
            .convert("RGB")
            .resize(window.box[2:])
        )

    def front(self, window: Window) -> None:
        if sys.platform == "linux" and os.environ.get("WAYLAND_DISPLAY"):
            raise DeskhandError(_WAYLAND)
        with _told():
            window.handle.activate()
        deadline = time.monotonic() + _FRONT_SECONDS
        while not self._in_front(window) and time.monotonic() < deadline:
            time.sleep(0.05)
        with self._only(window):
            pass

    def keys(self, window: Window, chord: Chord) -> None:
        shift = ["Shift"] if chord.key.isupper() and len(chord.key) == 1 else []
        held = [_KEYS.get(name, name) for name in (*chord.held, *shift)]
        with self._only(window) as devices:
            devices.chord(chord.key.lower() if shift else chord.key, held)

    def type(self, window: Window, text: str) -> None:
        for start in range(0, len(text), 40):
            with self._only(window) as devices:
                devices.type_text(text[start : start + 40])

    def click(self, window: Window, point: Point, button: str, clicks: int) -> None:
        with self._only(window, point) as devices:
            devices.click(point, button="right" if button == "right" else "left", count=clicks)

    def drag(self, window: Window, start: Point, end: Point) -> None:
        with self._only(window, start, end) as devices:
            devices.drag(start, end)

    def scroll(self, window: Window, point: Point, right: int, down: int) -> None:
        with self._only(window, point) as devices:
            devices.scroll(point, right, down)

    def dismiss(self, window: Window) -> None:
        with _told():
            window.handle.close()

    def close(self) -> None:
        pass

    def _in_front(self, window: Window) -> bool:
        with _told():
            app = xa11y.App.foreground(timeout=0)
            return any(each.key == window.key and each.handle.active for each in _windows_of(app))

    @contextmanager
    def _only(self, window: Window, *points: Point) -> Iterator[xa11y.InputSim]:
        if not self._in_front(window):
            raise DeskhandError("Another window is in front, so nothing more was sent.")
        with _told():
            flyouts = [_box(each.as_element()) for each in xa11y.ShellSurface.list() if each.kind == "flyout"]
            if any(
                not window.box.holds(point) or any(box.holds(point) for box in flyouts) for point in points
            ):
                raise DeskhandError(
                    "Another window covers that place, or it is off the screen. Nothing was sent."
                )
            yield xa11y.input_sim()


async def _do(action: Callable[[], None]) -> None:
    with _told():
        await asyncio.to_thread(action)


def _windows_of(app: Any) -> list[Window]:
    return [_window(app.pid or 0, n, element) for n, element in enumerate(app.windows())]


def _window(pid: int, n: int, element: xa11y.Element) -> Window:
    key = f"{pid}/{element.stable_id or ''}/{n if sys.platform == 'darwin' or not element.stable_id else ''}"
    return Window(key, program_of(pid), pid, element.name or "", _box(element), element.modal, handle=element)


def _box(element: xa11y.Element) -> Box:
    return Box(bounds.x, bounds.y, bounds.width, bounds.height) if (bounds := element.bounds) else Box()


def _read(window: Window, menus: bool) -> Control:
    left = [MOST_CONTROLS]
    with _told():
        root = _control(window.handle, "", menus, left, 0)
        if (
            sys.platform == "darwin" and menus
        ):  # There the menus belong to the program, the first to the system.
            bars = (
                each
                for each in xa11y.ShellSurface.list()
                if (each.kind, each.pid) == ("menu_bar", window.pid)
            )
            for bar in bars:
                tops = [_control(each, f"/menus/{n}", True, left, 1) for n, each in enumerate(bar.children())]
                root.children.append(Control("/menus", "menubar", children=tops[1:]))
    return root


def _control(
    element: xa11y.Element, key: str, menus: bool, left: list[int], depth: int, inside: str = ""
) -> Control:
    role = "password" if _is_password(element) else _ROLES.get(element.role, "group")
    role = "menu" if inside == "menubar" else "menuitem" if inside == "menu" and role != "menu" else role
    name = " ".join((element.name or "").split())
    flags = {
        "checked": element.checked == "on",
        "disabled": not element.enabled,
        "multiline": element.role == "text_area",
        **{state: getattr(element, state) for state in ("selected", "focused", "expanded", "editable")},
    }
    value = (
        "" if role == "password" or element.value == element.name else (element.value or "")[:LONGEST_VALUE]
    )
    states = frozenset(state for state, holds in flags.items() if holds)
    control = Control(key, role, name, value, states, _box(element), handle=element)
    if role == "password" or depth > _DEEPEST or (role == "menu" and not menus):
        return control
    for n, child in enumerate(element.children()):
        if left[0] <= 0:
            control.states |= {"cut"}
        elif child.role not in _ORNAMENTS and (child.visible or role in ("menu", "menuitem")):
            left[0] -= 1
            # No system's ids last, so a control is its place. Its name keeps a ref from passing to another.
            own = (
                f"{key}/{n}{child.role}{child.name if child.role in ('button', 'link', 'menu_item') else ''}"
            )
            control.children.append(_control(child, own, menus, left, depth + 1, role))
    return control


def _is_password(element: xa11y.Element) -> bool:
    """xa11y has no role for it. Windows gives such a field no value, or only its masks."""
    raw = element.raw
    if raw.get("atspi_role") == "password text" or "AXSecureTextField" in (
        raw.get("ax_role"),
        raw.get("ax_subrole"),
    ):
        return True
    return element.role == "text_field" and bool(element.value) and set(element.value or "") <= _MASKS
