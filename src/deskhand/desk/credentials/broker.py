"""Handing a credential to one step on this computer."""

import asyncio
import base64
from typing import TYPE_CHECKING

from deskhand.core.echoes import Header
from deskhand.core.effects import Authenticate
from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.web_addresses import Address
from deskhand.settings.credentials import CredentialSettings, key_name
from deskhand.settings.file import load_settings

if TYPE_CHECKING:
    from deskhand.desk.desk import Desk


async def hand(root: "Desk", account: str, use: Authenticate) -> Header:
    """One of that account's, or the owner's. A token from a provider is fetched anew each time."""
    holder = await root.directory.get(account) if account else None
    if account and (not holder or holder.disabled):
        raise Refused("That account is disabled, so its credentials are not handed out.")
    desk = root.of(holder)
    found = load_settings(desk.folders).credentials.get(use.name)
    if not (found and _is_as_judged(found, use)):
        raise DeskhandError(f"The credential `{use.name}` changed after it was checked. Try again.")
    await desk.policies.require_environment("", use.name, Address.of(use.origin).site, use.environment)
    secret = "" if found.kind == "exchange" else await _secret(desk, use.name, found)
    if found.kind == "header":
        return _header(found, secret)
    from deskhand.desk.credentials import minting

    token = await minting.token(desk, found, use, secret)
    return Header("Authorization", f"Bearer {token}", (token,))


def _is_as_judged(found: CredentialSettings, use: Authenticate) -> bool:
    same = (found.site, found.environment) == (use.origin, use.environment)
    return same and found.kind != "login" and use.scope in (found.scope, found.read_scope or found.scope)


async def _secret(desk: "Desk", name: str, found: CredentialSettings) -> str:
    if not (secret := await asyncio.to_thread(desk.models.keys.get, key_name(name, found))):
        raise DeskhandError(f"The secret of `{name}` is not in the key store. The user has to add it again.")
    return secret


def _header(found: CredentialSettings, secret: str) -> Header:
    name = found.header or "Authorization"
    if found.user:
        basic = base64.b64encode(f"{found.user}:{secret}".encode()).decode()
        return Header(name, f"Basic {basic}", (basic, secret))
    bare = name.lower() == "authorization" and " " not in secret
    return Header(name, f"Bearer {secret}" if bare else secret, (secret, secret.rpartition(" ")[2]))
