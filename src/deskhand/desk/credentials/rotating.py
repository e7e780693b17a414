"""Changing the master key."""

from deskhand.core.errors import DeskhandError
from deskhand.host.browser.logins import Logins
from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys
from deskhand.settings.vault import Vault


def rotate(folders: Folders, given: str | None) -> list[str]:
    """Returns why a file was not sealed anew. Such a one opens as before, or as little."""
    Vault(folders).rotate(given)
    accounts = (folders.of(each.parent.name) for each in sorted(folders.data.glob("accounts/*/desk")))
    problems = []
    for desk in (folders, *accounts):
        for reseal in (Keys(desk).reseal, Logins(desk).reseal):
            try:
                reseal()
            except (DeskhandError, OSError) as error:
                problems.append(f"{desk.config}: {error}")
    return problems
