"""The bell by LISTEN and NOTIFY, on one connection for the whole process."""

import asyncio
import hashlib
import selectors
import socket
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import psycopg

from deskhand.core.codec import canonical, decode
from deskhand.core.errors import DeskhandError
from deskhand.core.messages import Progress
from deskhand.store.bell import Bell, pieces
from deskhand.store.postgres.address import Address, Session

if TYPE_CHECKING:
    from deskhand.store.postgres.database import Schema

Receiver = Callable[[str], None]

# Characters. Escaped and framed, they fit the 8,000 bytes of a notification.
_PIECE = 1200
_MOST_UNSENT = 10_000
_RETRY_SECONDS, _LAST_WORDS_SECONDS = 0.5, 5
_SETTINGS = (
    "SET application_name = 'deskhand bell'; SET synchronous_commit = off; SET idle_session_timeout = 0"
)
# The server drops a notification that equals another of its transaction, so each begins with its number.
_NOTIFY = """
    SELECT pg_notify(channel, n || ' ' || payload)
    FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS rings (channel, payload, n)
"""


class Relay:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._receivers: dict[str, tuple[Receiver, ...]] = {}
        self._unsent: deque[tuple[str, str]] = deque(maxlen=_MOST_UNSENT)
        self._changing = threading.Lock()
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def send(self, channel: str, payload: str) -> None:
        self._unsent.append((channel, payload))
        self._wake()

    def add(self, channel: str, receiver: Receiver) -> None:
        """It is called on another thread, and with nothing whenever it may have missed something."""
        with self._changing:
            self._receivers[channel] = (*self._receivers.get(channel, ()), receiver)
        self._wake()

    def remove(self, channel: str, receiver: Receiver) -> None:
        with self._changing:
            if others := tuple(each for each in self._receivers.pop(channel) if each is not receiver):
                self._receivers[channel] = others
        self._wake()

    def close(self) -> None:
        """What was rung is still sent, since a command rings just before it ends."""
        with self._changing:
            self._closing.set()
        if self._thread:
            self._wake()
            self._thread.join(_LAST_WORDS_SECONDS)

    def _wake(self) -> None:
        with self._changing:
            if not self._thread:
                if self._closing.is_set():
                    return
                self._woken, self._waker = socket.socketpair()
                self._waker.setblocking(False)
                self._thread = threading.Thread(target=self._keep_up, name="bell", daemon=True)
                self._thread.start()
            with suppress(OSError):
                self._waker.send(b".")

    def _keep_up(self) -> None:
        while True:
            with suppress(DeskhandError, psycopg.Error, OSError), self._address.connect() as session:
                self._serve(session)
            if self._closing.wait(_RETRY_SECONDS):
                break
        with self._changing:
            self._woken.close()
            self._waker.close()

    def _serve(self, session: Session) -> None:
        session.execute(_SETTINGS)
        listened: set[str] = set()
        with selectors.DefaultSelector() as selector:
            for source in (self._woken, session.fileno()):
                selector.register(source, selectors.EVENT_READ)
            while True:
                last = self._closing.is_set()
                listened = self._listen(session, listened)
                if rings := [self._unsent.popleft() for _ in range(len(self._unsent))]:
                    session.execute(_NOTIFY, [list(column) for column in zip(*rings, strict=True)])
                if last:
                    return
                while heard := list(session.notifies(timeout=0)):
                    for each in heard:
                        self._hand_over(each.channel, each.payload.partition(" ")[2])
                if any(key.fileobj is self._woken for key, _ in selector.select()):
                    self._woken.recv(1 << 16)

    def _listen(self, session: Session, listened: set[str]) -> set[str]:
        with self._changing:
            wanted = set(self._receivers)
        if changed := wanted ^ listened:
            changes = (f"{'LISTEN' if each in wanted else 'UNLISTEN'} {each}" for each in changed)
            session.execute(";".join(changes), prepare=False)
        for channel in wanted - listened:
            self._hand_over(channel, "")
        return wanted

    def _hand_over(self, channel: str, payload: str) -> None:
        with self._changing:
            receivers = self._receivers.get(channel, ())
        for receiver in receivers:
            receiver(payload)


class RelayBell(Bell):
    def __init__(self, schema: "Schema") -> None:
        super().__init__()
        self._schema = schema
        self._receivers: dict[str, Receiver] = {}

    def _pass_on(self, audience: tuple[str, ...], progress: Progress | None) -> None:
        lines = [canonical(piece).decode() for piece in pieces(progress, _PIECE)] if progress else [""]
        for channel in map(self._channel, audience):
            for line in lines:
                self._schema.server.relay.send(channel, f"{self._name} {line}")

    def _open(self, task_id: str) -> None:
        loop = asyncio.get_running_loop()

        def receive(payload: str) -> None:
            sender, _, line = payload.partition(" ")
            if sender != self._name:
                with suppress(RuntimeError, ValueError):  # The loop has ended, or it is no ring of ours.
                    loop.call_soon_threadsafe(self._tell, task_id, decode(Progress, line) if line else None)

        self._receivers[task_id] = receive
        self._schema.users.add(receive)
        self._schema.server.relay.add(self._channel(task_id), receive)

    def _close(self, task_id: str) -> None:
        receive = self._receivers.pop(task_id)
        self._schema.server.relay.remove(self._channel(task_id), receive)
        self._schema.users.discard(receive)

    def _channel(self, task_id: str) -> str:
        return "deskhand_" + hashlib.sha256(canonical([self._schema.schema, task_id])).hexdigest()[:32]
