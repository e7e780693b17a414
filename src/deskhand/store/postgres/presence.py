"""How others can tell that this process lives: a lock, on a session that ends when it dies or is silent."""

import secrets
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import psycopg

from deskhand.core.errors import DeskhandError
from deskhand.store.database import Unreachable
from deskhand.store.postgres.address import Address, Cut, Session

SILENT_SECONDS = 10
_BEAT_SECONDS = 1


class Presence:
    """It listens to nothing: a server that is stuck sending to a frozen process would not end its session."""

    def __init__(self, address: Address, on_beat: Callable[[], None]) -> None:
        self.id = secrets.randbits(62)
        self.sessions = 0
        """How many there have been. Between two, another process may have taken what this one held."""
        self.owed: deque[str] = deque()
        """Statements that let go of something, and for which the server was away."""
        self._address, self._on_beat = address, on_beat
        self._session: Session | None = None
        self._turn = threading.Lock()
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        with self._turn:
            if not self._thread:
                self._thread = threading.Thread(target=self._beat, name="presence", daemon=True)
                self._thread.start()

    def show(self) -> None:
        """Returns once others can see it. From then on it is kept up."""
        with self._turn:
            if self._session:
                try:
                    self._session.execute("SELECT")
                    return
                except psycopg.Error:
                    self._session.close()
            try:
                self._session = self._connect()
            except (Unreachable, psycopg.Error) as error:
                raise Cut from error
            self.sessions += 1

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join()
        if self._session:
            self._session.close()

    def _connect(self) -> Session:
        session = self._address.connect()
        try:
            # Shared, since after a cut in the network the server may still have the last session.
            session.execute(
                f"SET idle_session_timeout = '{SILENT_SECONDS}s'; SELECT pg_advisory_lock_shared({self.id})"
            )
        except psycopg.Error:
            session.close()
            raise
        return session

    def _beat(self) -> None:
        while not self._closing.wait(_BEAT_SECONDS):
            self._on_beat()
            with suppress(Cut, DeskhandError, psycopg.Error):
                if self._session:
                    self.show()
                    while self.owed:
                        self._session.execute(self.owed[0])
                        self.owed.popleft()
