"""Signing in to a remote server. Tokens stay in the key store, and no task ever opens a browser."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock
from mcp.client import oauth
from mcp.client.auth.extensions.client_credentials import SignedJWTParameters

from deskhand.core.connectors import Connector, OAuthClient
from deskhand.host.connectors import reaching
from deskhand.settings.keys import Keys
from deskhand.settings.network import Network

SIGN_IN_SECONDS = 300


class Account:
    def __init__(self, connector: Connector, keys: Keys, folder: Path, network: Network) -> None:
        self._connector, self._keys, self._network = connector, keys, network
        self._challenge = folder / "challenge.json"
        """What the server last wanted, such as a further scope, for the next sign-in to ask for."""
        self._store = _KeyStore(connector.key_name("oauth/"), keys, folder / "oauth.lock")

    async def auth(self) -> oauth.UserAuth:
        if not (client := self._connector.client):
            return self._auth(oauth.ServerSettings())
        if client.id.startswith("https://") and not client.secret:
            return self._auth(oauth.ServerSettings(allow_fixed_redirect_uri=True), document=client.id)
        # The client's secret goes only to the issuer that the server named the first time.
        pin = self._connector.key_name("oauth/issuer")
        pinned = await asyncio.to_thread(self._keys.get, pin)
        if not (issuer := json.loads(pinned or "[]")):
            issuer = [(await self._auth(oauth.ServerSettings()).discover()).authorization_server.issuer]
            await asyncio.to_thread(self._keys.save, pin, json.dumps(issuer))
        registered = _registered(client, issuer[0])
        if client.own_account:
            return self._auth(
                oauth.ServerSettings(client=registered, grant=oauth.client_credentials, scopes=[])
            )
        return self._auth(oauth.ServerSettings(client=registered))

    async def sign_in(self, open_url: Callable[[str], Awaitable[object]]) -> None:
        """The browser comes back to a port of its own, so Deskhand's server needs no open route."""
        await oauth.authorize_in_browser(
            await self.auth(), self._wanted(), open_url=open_url, timeout=SIGN_IN_SECONDS
        )
        self._challenge.unlink(missing_ok=True)

    async def send_away(self, back_to: str, session: str) -> str:
        """The sign-in page, for a browser on another computer. What is pending is kept in the key store."""
        auth, way_back = await self.auth(), f"{back_to}/{{issuer_hash}}"
        return (await auth.start_authorization(self._wanted(), session_id=session, redirect_uri=way_back)).url

    async def come_back(self, url: str, session: str) -> None:
        await (await self.auth()).finish_authorization(url, session_id=session)
        self._challenge.unlink(missing_ok=True)

    def _wanted(self) -> oauth.Challenge | None:
        wanted = self._challenge.read_bytes() if self._challenge.exists() else None
        return oauth.Challenge.model_validate_json(wanted) if wanted else None

    def _auth(self, settings: oauth.ServerSettings, document: str | None = None) -> oauth.UserAuth:
        url = self._connector.url
        app = oauth.OAuthApp(
            "Deskhand",
            store=self._store,
            authorization_handler=self._note,
            steps=_Steps(),
            http_client_factory=lambda: reaching.client(self._network),
            client_metadata_url=document,
            server_settings={url: settings},
        )
        return app.auth(url, user_id="owner")

    async def _note(self, auth: oauth.UserAuth, challenge: oauth.Challenge | None) -> None:
        if challenge:
            self._challenge.write_text(challenge.model_dump_json(), "utf-8")
        raise oauth.AuthorizationRequiredError


class _Steps(oauth.OAuthSteps):
    async def discover(self, ctx: oauth.StepContext) -> oauth.Discovery:
        """A server of the 2025-03-26 protocol describes its own sign-in, and may name any issuer for it."""
        try:
            return await super().discover(ctx)
        except oauth.OAuthError as error:
            if error.reason != "issuer_mismatch":
                raise
            lenient = replace(ctx.settings, skip_issuer_metadata_validation=True)
            found = await super().discover(replace(ctx, settings=lenient))
            if urlsplit(found.authorization_server.issuer)[:2] != urlsplit(ctx.server_url)[:2]:
                raise
            return found


def _registered(client: OAuthClient, issuer: str) -> oauth.RegisteredClient:
    if "PRIVATE KEY-----" not in client.secret:
        return oauth.RegisteredClient(issuer=issuer, client_id=client.id, client_secret=client.secret or None)
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    rsa = isinstance(load_pem_private_key(client.secret.encode(), None), RSAPrivateKey)
    signer = SignedJWTParameters(
        issuer=client.id,
        subject=client.id,
        signing_key=client.secret,
        signing_algorithm="RS256" if rsa else "ES256",
    )
    return oauth.RegisteredClient(
        issuer=issuer, client_id=client.id, assertion_provider=signer.create_assertion_provider()
    )


class _KeyStore:
    """Shared by all processes, so that only one of them spends a refresh token."""

    def __init__(self, prefix: str, keys: Keys, lock: Path) -> None:
        self._prefix, self._keys, self._lock = prefix, keys, lock

    async def get(self, key: oauth.StoreKey, /) -> str | None:
        return await asyncio.to_thread(self._get, f"{self._prefix}{key}")

    async def compare_and_set(
        self, key: oauth.StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        return await asyncio.to_thread(self._set, f"{self._prefix}{key}", expected, value, ttl)

    def _get(self, name: str) -> str | None:
        value, until = json.loads(self._keys.get(name) or "[null, null]")
        return str(value) if value and (until is None or time.time() < until) else None

    def _set(self, name: str, expected: str | None, value: str | None, ttl: int | None) -> bool:
        with FileLock(self._lock):
            if self._get(name) != expected:
                return False
            if value is None:
                self._keys.forget(name)
            else:
                self._keys.save(name, json.dumps([value, ttl and time.time() + ttl]))
            return True
