"""Stored credentials, which are looked up on this computer and go only into their own site's fields."""

import asyncio

from deskhand.core.effects import Authenticate
from deskhand.core.errors import DeskhandError, Refused
from deskhand.host.browser.hiding import Secrets
from deskhand.host.browser.traffic import address_of
from deskhand.host.credentials import Stored
from deskhand.settings.credentials import key_name
from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys


class Credentials:
    def __init__(self, folders: Folders, secrets: Secrets) -> None:
        self._folders, self._secrets = folders, secrets
        self._stored = Stored(folders)
        self._learnt: set[str] = set()

    async def meet(self, urls: list[str]) -> list[str]:
        """The names of those for these pages. From now on their passwords are hidden wherever they show."""
        origins = {address.origin for url in urls if (address := address_of(url))}
        found = {name: each for name, each in self._stored.usable("browser").items() if each.site in origins}
        for key in {key_name(*each) for each in found.items()} - self._learnt:
            await self._password(key)
        return list(found)

    def check(self, name: str, frame_url: str) -> Authenticate:
        use, address = self._stored.use(name, "browser"), address_of(frame_url)
        if not address or address.origin != use.origin:
            where = address.origin if address else "a frame of no site"
            raise Refused(f"The credential `{name}` is for {use.origin} only, and this field is on {where}.")
        return use

    async def value(self, name: str, frame_url: str, *, password: bool) -> str:
        found = self._stored.all()[self.check(name, frame_url).name]
        if value := await self._password(key_name(name, found)) if password else found.user:
            return value
        if password:
            raise DeskhandError(
                f"The password of `{name}` is not in the key store. The user has to add it again."
            )
        raise DeskhandError(f"`{name}` has no user name, and its password goes only into a password field.")

    async def _password(self, key: str) -> str:
        password = await asyncio.to_thread(Keys(self._folders).get, key) or ""
        self._secrets.learn([password], stored=True)
        self._learnt.add(key)
        return password
