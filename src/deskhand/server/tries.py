"""How often one address may try to come in, in a minute. Each process counts for itself."""

import time
from collections import deque

from starlette.types import Scope

from deskhand.server import entrance

_SECONDS, _KEPT = 60, 10_000


class Tries:
    def __init__(self, most: int) -> None:
        self._most = most
        self._made: deque[tuple[float, str]] = deque(maxlen=_KEPT)

    def allow(self, request: Scope) -> bool:
        client = entrance.client(request)
        while self._made and self._made[0][0] < time.monotonic() - _SECONDS:
            self._made.popleft()
        if sum(each == client for _, each in self._made) >= self._most:
            return False
        self._made.append((time.monotonic(), client))
        return True

    def forgive(self, request: Scope) -> None:
        client = entrance.client(request)
        self._made = deque((each for each in self._made if each[1] != client), _KEPT)
