"""A D-Bus connection on which whatever is absent, refused or slow is None."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

if TYPE_CHECKING:
    from dbus_fast.aio import MessageBus

Place = tuple[str, str, str]
"""A service, an object's path and an interface."""

_DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
_SECONDS = 5


def system_address() -> str:
    return os.environ.get("DBUS_SYSTEM_BUS_ADDRESS") or "unix:path=/var/run/dbus/system_bus_socket"


def session_address() -> str:
    runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
    return os.environ.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={runtime}/bus"


def _may_exist(address: str) -> bool:
    if address.startswith("unix:path="):
        return os.path.exists(unquote(address.removeprefix("unix:path=").partition(",")[0]))
    return address.startswith("unix:")


class Bus:
    def __init__(self) -> None:
        self._bus: MessageBus | None = None
        self._descriptors: set[int] = set()
        """Noted on arrival: one whose caller had given up would otherwise keep the machine awake for good."""

    async def open(self, address: str, rules: list[str], on_signal: Callable[[str, list[Any]], None]) -> None:
        if not _may_exist(address):
            return
        # On a thread, so that a task's first request does not wait for it.
        await asyncio.to_thread(import_module, "dbus_fast.aio")
        from dbus_fast import Message, MessageType, aio

        def hear(message: Message) -> None:
            for descriptor in message.unix_fds or ():
                os.set_inheritable(descriptor, False)
                self._descriptors.add(descriptor)
            # One that names a destination passed none of our rules, and may come from any user.
            if message.message_type is MessageType.SIGNAL and not message.destination:
                on_signal(message.member or "", message.body)

        with suppress(Exception):  # The library has no one class for its errors.
            async with asyncio.timeout(_SECONDS):
                self._bus = await aio.MessageBus(address, negotiate_unix_fd=True).connect()
            self._bus.add_message_handler(hear)
        await asyncio.gather(
            *(self.call(_DAEMON, "AddMatch", "s", f"type='signal',{rule}") for rule in rules)
        )

    async def listen(self, rule: str, on_signal: Callable[[str, str, list[Any]], None]) -> None:
        """Each signal comes with who sent it, and from which object, as one text."""
        if self._bus:
            self._bus.add_message_handler(
                lambda each: on_signal(f"{each.sender}{each.path}", each.member or "", each.body)
            )
            await self.call(_DAEMON, "AddMatch", "s", f"type='signal',{rule}")

    async def catch_up(self) -> None:
        """Until the signals that were sent before now have been heard."""
        await self.call(_DAEMON, "GetId")

    async def close(self) -> None:
        bus, self._bus = self._bus, None
        with suppress(Exception):
            if bus:
                bus.disconnect()
                await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
        for descriptor in list(self._descriptors):
            self.release(descriptor)

    def release(self, descriptor: int | None) -> None:
        if descriptor in self._descriptors:
            self._descriptors.remove(descriptor)
            os.close(descriptor)

    async def call(self, place: Place, member: str, signature: str = "", *arguments: object) -> Any:
        """Its first result. A file descriptor stays open until `release` or `close`."""
        if not self._bus:
            return None
        from dbus_fast import Message, MessageFlag, MessageType

        message = Message(
            *place, member, flags=MessageFlag.NO_AUTOSTART, signature=signature, body=[*arguments]
        )
        with suppress(Exception):
            async with asyncio.timeout(_SECONDS):
                reply = await self._bus.call(message)
            if reply.message_type is MessageType.METHOD_RETURN and reply.body:
                return reply.unix_fds[0] if reply.signature == "h" else reply.body[0]
        return None

    async def properties(self, place: Place) -> dict[str, Any]:
        found = await self.call((*place[:2], "org.freedesktop.DBus.Properties"), "GetAll", "s", place[2])
        return {name: variant.value for name, variant in (found or {}).items()}
