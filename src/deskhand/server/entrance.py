"""The second port, by which other devices come in: always through TLS, its own or a trusted proxy's."""

import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from deskhand.core.errors import DeskhandError
from deskhand.settings.database import database_url
from deskhand.settings.folders import Folders
from deskhand.settings.remote import Entrance


@contextmanager
def opened(entrance: Entrance, folders: Folders) -> Iterator[socket.socket]:
    name, port = entrance.listen
    try:
        listener = socket.create_server(
            (name, port), family=socket.AF_INET6 if ":" in name else socket.AF_INET
        )
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise DeskhandError(f"Port {port} of {name} cannot be used: {cause}. Change remote.listen.") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        folders.remote_address.write_text(f"{entrance.url} :{port}", "ascii")
        try:
            yield listener
        finally:
            if not database_url():  # Other servers may go on there.
                folders.remote_address.unlink(missing_ok=True)


def tls(entrance: Entrance) -> ssl.SSLContext | None:
    if not entrance.certificate:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(entrance.certificate, entrance.key, password="")
    except OSError as error:
        raise DeskhandError(
            f"The certificate {entrance.certificate} or its key cannot be used: {error.strerror}. "
            "remote.certificate and remote.key name a pair of PEM files with no password."
        ) from None
    return context


def marked(app: ASGIApp, entrance: Entrance) -> ASGIApp:
    """The port tells the guard who is outside. No header could."""

    async def from_outside(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "entrance": entrance}, receive, send)

    return from_outside


def is_secure(scope: Scope, entrance: Entrance) -> bool:
    if entrance.certificate:
        return True
    return entrance.is_proxy(_peer(scope)) and _forwarded(scope, "proto") in ("https", "wss")


def client(scope: Scope) -> str:
    entrance, peer = scope.get("entrance"), _peer(scope)
    return (_forwarded(scope, "for") or peer) if entrance and entrance.is_proxy(peer) else peer


def _peer(scope: Scope) -> str:
    return str((scope.get("client") or [""])[0])


def _forwarded(scope: Scope, what: str) -> str:
    """The last is the proxy's own word. Any before it are the client's."""
    return ",".join(Headers(scope=scope).getlist(f"x-forwarded-{what}")).rpartition(",")[2].strip().lower()
