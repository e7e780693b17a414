"""The browser's stored credentials, and the logins that it keeps."""

import asyncio
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from deskhand.core.errors import NotFound, WrongCall
from deskhand.core.web_addresses import Address
from deskhand.core.wording import clipped
from deskhand.desk.desk import Desk
from deskhand.host.browser.logins import Logins, related
from deskhand.settings.credentials import CredentialName, CredentialSettings, key_name
from deskhand.settings.editing import editing


@dataclass(frozen=True)
class Credential:
    name: str
    site: str
    user: str


def credentials(desk: Desk) -> list[Credential]:
    return [Credential(name, each.site, each.user) for name, each in desk.settings.credentials.items()]


def checked(credential: Credential) -> CredentialSettings:
    try:
        TypeAdapter(CredentialName).validate_python(credential.name)
    except ValidationError:
        raise WrongCall("A credential's name is up to 40 small letters, digits and hyphens.") from None
    try:
        return CredentialSettings(site=Address.of(credential.site).origin, user=credential.user)
    except ValidationError:
        raise WrongCall("A user name is one line of at most 320 characters.") from None


async def save(desk: Desk, credential: Credential, password: str) -> str:
    """Returns its site. The password is always given anew, so a saved one never moves to another site."""
    settings = checked(credential)
    if not password.strip() or not password.isprintable() or len(password) > 1000:
        raise WrongCall("A password is one line of at most 1,000 characters, and is not empty.")

    def write() -> None:
        with editing(desk.folders) as edit:
            edit.set(("credentials", credential.name, "site"), settings.site)
            edit.set(("credentials", credential.name, "user"), settings.user or None)
            desk.models.keys.save(key_name(credential.name), password)

    await asyncio.to_thread(write)
    desk.reload()
    return settings.site


async def remove(desk: Desk, name: str) -> None:
    if name not in desk.settings.credentials:
        raise NotFound(f"There is no credential {clipped(name, 80)}. `deskhand credential list` shows them.")

    def write() -> None:
        with editing(desk.folders) as edit:
            edit.remove(("credentials", name))
        desk.models.keys.forget(key_name(name))

    await asyncio.to_thread(write)
    desk.reload()


async def logins(desk: Desk) -> list[str]:
    return await asyncio.to_thread(Logins(desk.folders).sites)


async def clear(desk: Desk, site: str | None) -> None:
    """A browser that is open follows at its next step."""
    host = (
        None if site is None else Address.of(f"[{site}]" if "::" in site and "[" not in site else site).host
    )
    if host and not any(related(host, each) for each in await logins(desk)):
        raise NotFound(f"The browser keeps nothing for {host}. `deskhand browser logins` lists the sites.")
    await asyncio.to_thread(Logins(desk.folders).clear, host)
