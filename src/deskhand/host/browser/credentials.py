"""Stored credentials, which are looked up on this computer and go only into their own site's fields."""

import asyncio

from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.wording import listed
from deskhand.host.browser.hiding import Secrets
from deskhand.host.browser.traffic import address_of
from deskhand.settings.credentials import CredentialSettings, key_name
from deskhand.settings.file import load_settings
from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys


class Credentials:
    def __init__(self, folders: Folders, secrets: Secrets) -> None:
        self._folders, self._secrets = folders, secrets
        self._stored: dict[str, CredentialSettings] = {}
        self._version = 0
        self._learnt: set[str] = set()

    async def meet(self, urls: list[str]) -> list[str]:
        """The names of those for these pages. From now on their passwords are hidden wherever they show."""
        origins = {address.origin for url in urls if (address := address_of(url))}
        names = [name for name, each in self._all().items() if each.site in origins]
        for name in set(names) - self._learnt:
            await self._password(name)
        return names

    def check(self, name: str, frame_url: str) -> CredentialSettings:
        if not (found := self._all().get(name)):
            raise DeskhandError(
                f"There is no stored credential `{name}`. There are: {listed(list(self._all())) or 'none'}. "
                "The user adds one under Settings, Browser, or with `deskhand credential add`."
            )
        address = address_of(frame_url)
        if not address or address.origin != found.site:
            where = address.origin if address else "a frame of no site"
            raise Refused(f"The credential `{name}` is for {found.site} only, and this field is on {where}.")
        return found

    async def value(self, name: str, frame_url: str, *, password: bool) -> str:
        user = self.check(name, frame_url).user
        if value := await self._password(name) if password else user:
            return value
        if password:
            raise DeskhandError(
                f"The password of `{name}` is not in the key store. The user has to add it again."
            )
        raise DeskhandError(f"`{name}` has no user name, and its password goes only into a password field.")

    async def _password(self, name: str) -> str:
        password = await asyncio.to_thread(Keys(self._folders).get, key_name(name)) or ""
        self._secrets.learn([password], stored=True)
        self._learnt.add(name)
        return password

    def _all(self) -> dict[str, CredentialSettings]:
        """Read anew, since the user may add one while the task waits for it."""
        file = self._folders.settings_file
        if (version := file.stat().st_mtime_ns if file.exists() else 0) != self._version:
            self._stored, self._version = load_settings(self._folders).credentials, version
        return self._stored
