"""Keep-alive HTTP clients, made on first use."""

import ssl
from typing import TYPE_CHECKING, Self

from deskhand.models.addresses import is_loopback
from deskhand.models.errors import ModelError

if TYPE_CHECKING:
    import httpx2

_CONNECT_SECONDS = 20
_IDLE_SECONDS = 60


class Connections:
    def __init__(self) -> None:
        self._clients: dict[tuple[bool, bool], httpx2.AsyncClient] = {}

    def client(self, url: str) -> "httpx2.AsyncClient":
        route = is_loopback(url), url.lower().startswith("https:")
        if route not in self._clients:
            self._clients[route] = _client(*route)
        return self._clients[route]

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _client(loopback: bool, secure: bool) -> "httpx2.AsyncClient":
    import httpx2

    try:
        return httpx2.AsyncClient(
            # Loading certificates takes longer than a whole step. An empty context trusts no one.
            verify=httpx2.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=not loopback,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=_IDLE_SECONDS),
            headers={"user-agent": "deskhand"},
        )
    except OSError as error:
        problem = f"The certificates could not be loaded ({error}). Check SSL_CERT_FILE and SSL_CERT_DIR."
    except (ImportError, ValueError, httpx2.InvalidURL):
        problem = "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. Give an http:// one."
    raise ModelError("refused", problem)
