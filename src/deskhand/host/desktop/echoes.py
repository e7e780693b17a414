"""What programs report of their fields between two sights.

A field's last letters may be followed at once by the key that closes its window, so no sight holds them.
Reports and keys come by different ways, and either may be first.
"""

from collections.abc import Callable
from typing import Any

from deskhand.host.desktop.controls import Control
from deskhand.host.desktop.entering import Entering, is_field
from deskhand.host.desktop.sights import Seen, Sight
from deskhand.host.machine.bus import Bus

_REGISTRY = ("org.a11y.atspi.Registry", "/org/a11y/atspi/registry", "org.a11y.atspi.Registry")


class Echoes:
    def __init__(self, now: Callable[[], tuple[Seen | None, Entering | None]]) -> None:
        """`now` gives the window that has the keyboard, and the latest typing."""
        self._now, self._bus = now, Bus()
        self.early: dict[str, str] = {}
        """What fields held before a change whose key has yet to come."""
        self._changed: dict[str, Control] = {}
        """Since the sight that is being taken began."""

    async def open(self, address: str) -> None:
        await self._bus.open(address, [], lambda *_: None)
        await self._bus.listen("interface='org.a11y.atspi.Event.Object'", self._hear)
        for event in ("object:text-changed", "object:state-changed:focused"):
            await self._bus.call(_REGISTRY, "RegisterEvent", "s", event)

    async def close(self) -> None:
        await self._bus.close()

    def sight_begins(self) -> None:
        self._changed = {}

    async def mend(self, sight: Sight) -> None:
        """A field that changed while it was read is as the reports have it."""
        await self._bus.catch_up()
        self.early = {key: first for key, first in self.early.items() if key in self._changed}
        for key, reported in self._changed.items():
            if control := sight.front and sight.front.find(key):
                control.value = reported.value

    def _hear(self, key: str, member: str, body: list[Any]) -> None:
        match member, body:
            case "TextChanged", [str(how), int(start), int(length), text, *_]:
                inserts = how.startswith("insert")
                self._change(key, start, 0 if inserts else length, str(text.value) if inserts else "")
            case "StateChanged", ["focused", 1, *_] if (seen := self._now()[0]) and seen.find(key):
                for *_, control in seen.paths():
                    control.states = (control.states - {"focused"}) | (
                        {"focused"} if control.key == key else set()
                    )

    def _change(self, key: str, start: int, removed: int, added: str) -> None:
        seen, entering = self._now()
        if entering and (entering.open or entering.owed > 0 or entering.seen is seen):
            seen = entering.seen
        else:
            entering = None
        path = next((each for each in seen.paths() if each[-1].key == key), ()) if seen else ()
        if not (is_field(path) and ("focused" in path[-1].states or (entering and key in entering.fields))):
            return
        control = path[-1]
        if not entering:
            self.early.setdefault(key, control.value)
        elif not entering.changed(path, removed, added):
            return
        if control.role == "textbox":
            control.value = control.value[:start] + added + control.value[start + removed :]
            self._changed[key] = control
