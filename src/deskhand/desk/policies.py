"""The policy in force for a task: its access level, the settings file as it is now, and its grants."""

import os
from dataclasses import replace
from functools import cache

from deskhand.core.bounds import LEVELS, Fence
from deskhand.core.policy import Policy
from deskhand.core.rules import Rule, literal
from deskhand.core.task import Task
from deskhand.core.wording import listed
from deskhand.desk.job_grants import JobGrants
from deskhand.host.site import within
from deskhand.settings.file import load_settings
from deskhand.settings.folders import Folders
from deskhand.store.grants import Grants

_CREDENTIALS = (
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".netrc",
    ".git-credentials",
    ".config/gcloud",
)


class Policies:
    def __init__(self, folders: Folders, grants: Grants, of_jobs: JobGrants) -> None:
        self._folders, self._grants, self.of_jobs = folders, grants, of_jobs
        self._stamp: object = ()
        self._configured = Policy("read_only")

    async def of(self, task: Task) -> Policy:
        self._reload()
        grants = tuple(
            grant for grant in await self._grants.current() if grant.holds(task.root, task.workspace)
        )
        policy = _narrowed(replace(self._configured, access=task.access, grants=grants), task)
        policy = await self.of_jobs.added_to(policy, task)
        if policy.access == "full":
            return policy
        return replace(policy, rules=policy.rules + _credentials_in(task.workspace))

    def _reload(self) -> None:
        """A file that no longer loads fails each step, since its rules cannot be known."""
        file = self._folders.settings_file
        status = file.stat() if file.exists() else None
        if (stamp := status and (status.st_ino, status.st_mtime_ns, status.st_size)) != self._stamp:
            settings = load_settings(self._folders)
            rules = settings.object_rules()
            self._configured = Policy("read_only", rules, (), settings.hold.files, settings.ask_for_commands)
            self._stamp = stamp


def _narrowed(policy: Policy, task: Task) -> Policy:
    for name, bounds in task.skills.items():
        if LEVELS.index(bounds.access) < LEVELS.index(policy.access):
            policy = replace(policy, access=bounds.access, narrowed_by=name)
        if bounds.paths:
            patterns = tuple(_anchored(pattern, task.workspace) for pattern in bounds.paths)
            fence = Fence(patterns, f"the skill {name} keeps to {listed(bounds.paths)}")
            policy = replace(policy, fences=(*policy.fences, fence))
    return policy


def _anchored(pattern: str, workspace: str) -> str:
    pattern = os.path.expanduser(pattern)
    if os.path.isabs(pattern):
        return os.path.realpath(pattern).replace(os.sep, "/")
    anywhere = "**" if pattern.startswith("*.") else ""
    return os.path.normpath(os.path.join(literal(workspace), anywhere, pattern)).replace(os.sep, "/")


@cache
def _credentials_in(workspace: str) -> tuple[Rule, ...]:
    """Started in the home folder, a task would otherwise read these unasked."""
    paths = (os.path.realpath(os.path.expanduser(f"~/{name}")) for name in _CREDENTIALS)
    inside = (path.replace(os.sep, "/") for path in paths if within(path, workspace))
    return tuple(Rule("ask", "path", literal(path), reason="it holds credentials") for path in inside)
