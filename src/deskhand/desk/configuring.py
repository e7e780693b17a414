"""The plain settings that the app shows and changes."""

from dataclasses import dataclass

from deskhand.core.bounds import Access
from deskhand.core.events import Mode
from deskhand.desk.desk import Desk


@dataclass(frozen=True)
class SettingsView:
    mode: Mode
    """What the app offers for a new task."""
    access: Access
    ask_for_commands: bool
    undo_quota: int
    """In bytes."""
    undo_days: float
    file: str


def view(desk: Desk) -> SettingsView:
    now, file = desk.settings, str(desk.folders.settings_file)
    return SettingsView(now.mode, now.access, now.ask_for_commands, now.undo.quota, now.undo.days, file)
