"""A stored credential for a connector's requests. Each call of a tool gets a token of its own."""

import json
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

import httpx2

from deskhand.core.echoes import Header
from deskhand.core.effects import Authenticate
from deskhand.core.errors import Refused
from deskhand.core.web_addresses import Address
from deskhand.host.connectors.hiding import Secrets
from deskhand.host.credentials import Stored, header_for
from deskhand.host.site import Site

_KEPT_SECONDS = 30


class Signer(httpx2.Auth):
    def __init__(self, site: Site, name: str, secrets: Secrets) -> None:
        self._site, self._name, self._secrets = site, name, secrets
        self._stored = Stored(site.folders)
        self._calls: dict[str, tuple[str, Header]] = {}
        """By tool, from its step's start to its end."""
        self._for_reading: tuple[float, Authenticate, Header] | None = None

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        origin, header = self._calls.get(_tool_called(request)) or await self._reading()
        if (there := Address.of(str(request.url)).origin) != origin:
            raise Refused(f"The credential `{self._name}` is for {origin} only, and it is at {there}.")
        request.headers[header.name] = header.value
        if (yield request).status_code == 401:
            self._for_reading = None

    async def begin(self, tool: str, use: Authenticate) -> None:
        self._calls[tool] = use.origin, await self._header(use)

    def end(self, tool: str) -> None:
        self._calls.pop(tool, None)

    async def _reading(self) -> tuple[str, Header]:
        """For connecting and listing, which take several requests in a row."""
        use = self._stored.use(self._name, "connector", reads=True)
        if not (kept := self._for_reading) or kept[0] < time.monotonic() or kept[1] != use:
            self._for_reading = kept = time.monotonic() + _KEPT_SECONDS, use, await self._header(use)
        return use.origin, kept[2]

    async def _header(self, use: Authenticate) -> Header:
        for secret in (header := await header_for(self._site, use)).secrets:
            self._secrets.add(secret)
        return header


def _tool_called(request: httpx2.Request) -> str:
    with suppress(ValueError):
        match json.loads(request.content):
            case {"method": "tools/call", "params": {"name": str(name)}}:
                return name
    return ""
