"""Verbs for Explorer, in the user's own part of the registry."""

from contextlib import suppress
from importlib import import_module
from itertools import product

from deskhand.host.launching import own_command
from deskhand.host.menus.entries import ENTRIES, Entry

WHERE = "in Explorer (on Windows 11, under Show more options)"

_VERBS = {
    rf"Software\Classes\{kind}\shell\Deskhand.{entry.name}": entry
    for kind, entry in product(("*", "Directory"), ENTRIES)
}


def add(language: str) -> None:
    for verb, entry in _VERBS.items():
        # Without Player, the entry is hidden when more than 15 files are chosen.
        _set(verb, {"MUIVerb": entry.labels[language], "MultiSelectModel": "Player"})
        _set(rf"{verb}\command", {"": _command_line(entry)})


def remove() -> bool:
    winreg, found = import_module("winreg"), False
    for verb, below in product(_VERBS, (r"\command", "")):
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, verb + below)
            found = True
    return found


def _command_line(entry: Entry) -> str:
    """Explorer starts it directly, once for each file. No name on Windows can hold a quote."""
    program, *options = own_command()
    return " ".join([f'"{program.replace("%", "%%")}"', *options, *entry.arguments, "--gather", "--", '"%1"'])


def _set(path: str, values: dict[str, str]) -> None:
    winreg = import_module("winreg")
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, path) as key:
        for name, value in values.items():
            winreg.SetValueEx(key, name, 0, winreg.REG_SZ, value)
