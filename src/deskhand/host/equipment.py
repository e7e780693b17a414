"""What this computer has beyond files and commands."""

from contextlib import suppress

from deskhand.core.computers import Equipment
from deskhand.core.errors import DeskhandError
from deskhand.documents import libreoffice
from deskhand.host.browser.program import program
from deskhand.host.desktop import private
from deskhand.settings.schema import Settings


def equipment(settings: Settings) -> tuple[Equipment, ...]:
    found: list[Equipment] = []
    with suppress(DeskhandError):
        program(settings.browser)
        found.append("browser")
    if not private.problem():
        found.append("private desktop")
    if libreoffice.program():
        found.append("LibreOffice")
    return tuple(found)
