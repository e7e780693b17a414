"""The policy in force for a task: its access level, the settings file as it is now, and its grants."""

from dataclasses import replace

from deskhand.core.policy import Policy
from deskhand.core.task import Task
from deskhand.settings.file import load_settings
from deskhand.settings.folders import Folders
from deskhand.store.grants import Grants


class Policies:
    def __init__(self, folders: Folders, grants: Grants) -> None:
        self._folders, self._grants = folders, grants
        self._stamp: object = ()
        self._configured = Policy("read_only")

    async def of(self, task: Task) -> Policy:
        self._reload()
        grants = tuple(
            grant for grant in await self._grants.current() if grant.holds(task.id, task.workspace)
        )
        return replace(self._configured, access=task.access, grants=grants)

    def _reload(self) -> None:
        """A file that no longer loads fails each step, since its rules cannot be known."""
        file = self._folders.settings_file
        status = file.stat() if file.exists() else None
        if (stamp := status and (status.st_ino, status.st_mtime_ns, status.st_size)) != self._stamp:
            settings = load_settings(self._folders)
            rules = tuple(rule.rule() for rule in settings.rules)
            self._configured = Policy("read_only", rules, (), settings.hold.files, settings.ask_for_commands)
            self._stamp = stamp
