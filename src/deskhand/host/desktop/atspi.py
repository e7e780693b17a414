"""Controls on Linux, over AT-SPI.

xa11y tells neither a dialog's default button nor a menu's shortcuts, by which keys are judged, and takes its
bus from the environment, so it cannot serve two desktops.
"""

import asyncio
import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from deskhand.core.errors import DeskhandError
from deskhand.host.desktop import peer
from deskhand.host.desktop.chords import bindings
from deskhand.host.desktop.controls import (
    ADDRESS,
    LONGEST_VALUE,
    MOST_CELLS,
    MOST_CONTROLS,
    PRESSABLE,
    Box,
    Control,
    Unable,
    Window,
)
from deskhand.host.machine.bus import Bus, Place

Node = tuple[str, str]
"""A connection's name and an object's path."""

_REGISTRY = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
_DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
_ROLES = {
    number: role
    for role, numbers in {
        "dialog": (2, 16, 19),
        "window": (23, 69),
        "button": (43, 62, 129),
        "checkbox": (7,),
        "radio": (44,),
        "switch": (130,),
        "combobox": (11,),
        "textbox": (52, 61, 73, 77, 79),
        "password": (40,),
        "terminal": (60,),
        "text": (29, 81, 83, 116),
        "link": (88,),
        "image": (26, 27),
        "canvas": (6, 18),
        "toolbar": (63,),
        "menubar": (34,),
        "menu": (33, 41),
        "menuitem": (8, 35, 45),
        "list": (31, 98),
        "item": (32, 91),
        "tab": (37,),
        "table": (55, 65, 66),
        "row": (90,),
        "cell": (56,),
        "header": (10, 47, 57, 58),
        "slider": (51,),
        "progress": (42,),
        "status": (54,),
        "document": (82, 92, 93, 94, 95, 96),
        "notification": (101,),
        "ornament": (48, 50, 59, 64),
    }.items()
    for number in numbers
}
_STATES = {4: "checked", 7: "editable", 10: "expanded", 12: "focused", 17: "multiline", 20: "checked"}
_STATES |= {23: "selected", 39: "default"}
_ENABLED, _SENSITIVE, _SHOWING, _VISIBLE = 8, 24, 25, 30
_MOST_CHILDREN = 400
_DEEPEST = 60
_SECONDS = 4.5
_PRESSES = ("click", "press", "toggle", "jump", "dodefault", "check", "uncheck", "open", "select")
_ON_SCREEN, _ANYWHERE, _VIEWPORT = 0, 6, 68


@dataclass
class _Walk:
    menus: bool
    left: int = MOST_CONTROLS
    whole: bool = False
    scrolling: set[Control] = field(default_factory=set)
    """Those whose children may be out of view."""


class Atspi:
    def __init__(self, bus: Bus, root: str = "") -> None:
        """`root` is where the programs' own `/` is, if they are in a sandbox."""
        self._bus, self._root = bus, root
        self._device = os.stat(f"{root}/tmp").st_dev if root else None
        # dbus-fast drops its connection when the socket's buffer is full.
        self._in_flight = asyncio.Semaphore(48)
        self._pids: dict[str, int | None] = {}

    async def read(self, window: Window, *, menus: bool, whole: bool = False) -> Control | None:
        tops = await self._tops(window.pid)
        roots = await asyncio.gather(*(self._describe(node, _Walk(False)) for node in tops))
        if not (likely := [root for root in roots if root and _likeness(root, window)]):
            return None
        own = max(likely, key=lambda root: _likeness(root, window))
        walk = _Walk(menus, MOST_CONTROLS + MOST_CELLS * whole, whole)
        await self._descend(own, walk, 0)
        # A list of suggestions or a context menu is a window of its own, with no name.
        for popup in roots:
            if popup and popup is not own and not popup.name and popup.role in ("window", "menu"):
                await self._descend(popup, walk, 0)
                known = {each.key for each in own.all()}
                own.children += [child for child in popup.children if child.key not in known]
        return own

    async def press(self, control: Control, parent: Control) -> None:
        node = control.handle
        if control.role in ("tab", "item") or (control.role == "menuitem" and parent.role == "combobox"):
            index = await self._call(node, "Accessible", "GetIndexInParent")
            if await self._call(parent.handle, "Selection", "SelectChild", "i", index or 0):
                return
        count = await self._get(node, "Action", "NActions") or 0
        names = await asyncio.gather(*(self._call(node, "Action", "GetName", "i", n) for n in range(count)))
        fitting = [n for n, name in enumerate(names) if str(name).lower() in _PRESSES]
        # A text box's own action is Enter, which would press another control.
        if not (fitting or (count and control.role in PRESSABLE)):
            raise Unable("It cannot be pressed.")
        if not await self._do(node, fitting[0] if fitting else 0):
            raise DeskhandError("The program did not confirm the press. Look before you try again.")

    async def fill(self, control: Control, text: str) -> None:
        if not await self._call(control.handle, "EditableText", "SetTextContents", "s", text):
            raise Unable("Its text cannot be set.")

    async def focus(self, control: Control) -> None:
        if not await self._call(control.handle, "Component", "GrabFocus"):
            raise Unable("It cannot be given the focus.")

    async def reveal(self, control: Control) -> None:
        """GTK 3 scrolls only to what gets the focus."""
        if not await self._call(control.handle, "Component", "ScrollTo", "u", _ANYWHERE):
            await self.focus(control)

    async def _do(self, node: Node, action: int) -> bool:
        address = await self._call((node[0], _REGISTRY[1]), "Application", "GetApplicationBusAddress") or ""
        if address.startswith("unix:path="):
            path = self._root + unquote(address.removeprefix("unix:path=").partition(",")[0])
            if (
                taken := await asyncio.to_thread(peer.press, path, self._device, node[1], action)
            ) is not None:
                return taken
        return bool(await self._call(node, "Action", "DoAction", "i", action))

    async def _tops(self, pid: int) -> list[Node]:
        found: list[Node] = []
        for name, path in await self._call(_REGISTRY, "Accessible", "GetChildren") or ():
            if name not in self._pids:
                self._pids[name] = await self._bus.call(_DAEMON, "GetConnectionUnixProcessID", "s", name)
            if self._pids[name] == pid:
                found += await self._call((name, path), "Accessible", "GetChildren") or ()
        return [(name, path) for name, path in found]

    async def _describe(self, node: Node, walk: _Walk, parent: Control | None = None) -> Control | None:
        if (words := await self._call(node, "Accessible", "GetState")) is None:
            return None
        bits = sum(word << 32 * n for n, word in enumerate(words))
        hidden = not bits >> _SHOWING & 1
        inside = parent.role if parent else ""
        listed = inside == "combobox" or (inside == "menu" and walk.menus)
        if (
            parent
            and parent in walk.scrolling
            and hidden
            and (inside in ("table", "cell") or bits >> _VISIBLE & 1)
        ):
            parent.states |= {"scrolled"}
            if not walk.whole:
                return None
        elif hidden and not (listed and (inside == "combobox" or bits >> _VISIBLE & 1)):
            return None
        number, name = await asyncio.gather(
            self._call(node, "Accessible", "GetRole"), self._get(node, "Accessible", "Name")
        )
        if (role := _ROLES.get(number, "group")) == "ornament":
            return None
        states = {state for bit, state in _STATES.items() if bits >> bit & 1}
        states |= {"hidden"} if hidden else set()
        states |= set() if bits >> _ENABLED & 1 or bits >> _SENSITIVE & 1 else {"disabled"}
        control = Control(
            "".join(node), role, " ".join((name or "").split()), "", frozenset(states), handle=node
        )
        if parent and "cut" in parent.states and role == "cell" and ADDRESS.fullmatch(control.name):
            control.key = f"{parent.key}/{control.name}"  # A sheet makes its cells anew whenever it is asked.
        shut = role in ("menu", "combobox") or (role == "tab" and "selected" not in states)
        if role in ("table", "list") or number == _VIEWPORT or (parent in walk.scrolling and not shut):
            walk.scrolling.add(control)
        await self._detail(control)
        return control

    async def _detail(self, control: Control) -> None:
        node, role = control.handle, control.role
        if "hidden" not in control.states:
            control.box = await self._box(node)
        if (
            role in ("textbox", "terminal")
            or role == "cell"
            or (role in ("text", "status") and not control.name)
        ):
            count = min(await self._get(node, "Text", "CharacterCount") or 0, LONGEST_VALUE)
            control.value = (count and await self._call(node, "Text", "GetText", "ii", 0, count)) or ""
        elif role in ("slider", "progress"):
            control.value = f"{await self._get(node, 'Value', 'CurrentValue') or 0:g}"
        elif role in ("button", "menuitem"):
            control.shortcuts = bindings(await self._call(node, "Action", "GetKeyBinding", "i", 0) or "")
        elif role == "table":
            control.columns = await self._get(node, "Table", "NColumns") or 0
        elif role == "document":
            attributes = await self._call(node, "Document", "GetAttributes") or {}
            control.address = attributes.get("DocURL") or attributes.get("URI") or ""
        if not control.name and role in (*PRESSABLE, "textbox", "password", "combobox", "slider"):
            control.name = " ".join((await self._label(node)).split())

    async def _label(self, node: Node) -> str:
        labelled_by = 2
        for kind, targets in await self._call(node, "Accessible", "GetRelationSet") or ():
            if kind == labelled_by and targets:
                return str(await self._get(tuple(targets[0]), "Accessible", "Name") or "")
        return str(await self._get(node, "Accessible", "Description") or "")

    async def _descend(self, control: Control, walk: _Walk, depth: int) -> None:
        if control.role in ("password", "menuitem") or depth > _DEEPEST:
            return
        nodes = await self._children(control, MOST_CELLS if walk.whole else _MOST_CHILDREN)
        if len(nodes) > walk.left:
            nodes, control.states = nodes[: walk.left], control.states | {"cut"}
        walk.left -= len(nodes)
        found = await asyncio.gather(*(self._describe(node, walk, control) for node in nodes))
        control.children = [each for each in found if each]
        if control.role == "combobox":  # Its choices are wanted although they do not show.
            walk = _Walk(True, _MOST_CHILDREN)
        await asyncio.gather(*(self._descend(each, walk, depth + 1) for each in control.children))

    async def _children(self, control: Control, most: int) -> list[Node]:
        count = await self._get(control.handle, "Accessible", "ChildCount") or 0
        if 0 <= count <= most:
            found = count and await self._call(control.handle, "Accessible", "GetChildren")
            return [(name, path) for name, path in found or ()]
        control.states |= {"cut", "scrolled"} if 0 < count <= MOST_CELLS else {"cut"}
        return await self._in_view(control.handle)

    async def _in_view(self, node: Node) -> list[Node]:
        """A sheet has billions of cells, and hangs if it is asked for them."""
        area = await self._box(node)
        ys = await self._stops(node, area, across=False)
        xs = await self._stops(node, area, across=True, at=ys[-1]) if ys else []
        found = await asyncio.gather(*(self._at(node, x, y) for y in ys for x in xs))
        return list(dict.fromkeys(filter(None, found)))

    async def _stops(self, node: Node, area: Box, *, across: bool, at: int = 0) -> list[int]:
        stops: list[int] = []
        place, end = (area.x + 2, area.x + area.width) if across else (area.y + 2, area.y + area.height)
        while place < end and len(stops) < 100:
            child = await (self._at(node, place, at) if across else self._at(node, area.middle[0], place))
            box = await self._box(child) if child else Box()
            stops += [place] if child else []
            place = max(place + 8, 2 + (box.x + box.width if across else box.y + box.height))
        return stops

    async def _at(self, node: Node, x: int, y: int) -> Node | None:
        found = await self._call(node, "Component", "GetAccessibleAtPoint", "iiu", x, y, _ON_SCREEN)
        return (found[0], found[1]) if found and not found[1].endswith("/null") else None

    async def _box(self, node: Node) -> Box:
        return Box(*await self._call(node, "Component", "GetExtents", "u", _ON_SCREEN) or ())

    async def _call(
        self, node: Node, interface: str, member: str, signature: str = "", *given: object
    ) -> Any:
        return await self._ask((*node, f"org.a11y.atspi.{interface}"), member, signature, *given)

    async def _get(self, node: Node, interface: str, name: str) -> Any:
        place = (*node, "org.freedesktop.DBus.Properties")
        found = await self._ask(place, "Get", "ss", f"org.a11y.atspi.{interface}", name)
        return found and found.value

    async def _ask(self, place: Place, member: str, signature: str, *given: object) -> Any:
        """Silence must not pass for a control that is not there."""
        async with self._in_flight:
            try:
                async with asyncio.timeout(_SECONDS):
                    return await self._bus.call(place, member, signature, *given)
            except TimeoutError:
                raise DeskhandError(
                    "The program is busy, and does not answer. Wait, and look again."
                ) from None


def _likeness(root: Control, window: Window) -> float:
    """Nothing links a window to its controls but its title and its place. The latter may count the frame."""
    apart = sum(abs(a - b) for a, b in zip(root.box, window.box, strict=True))
    titled = root.name == " ".join(window.title.split())
    return titled + 1 / (1 + apart) if titled or apart < 150 else 0
