"""An account's settings: the server's, and a short list of its own."""

import os
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from deskhand.core.rules import Rule
from deskhand.settings.schema import CloudSettings, DesktopSettings, RuleSettings, Settings

PREFERENCES = ("mode", "access", "ask_for_commands", "screen_only")
"""The server's hold until a member chooses."""
PERSONAL = ("rules", "mail", "channels", "webhooks", "credentials", "notices")
"""The owner's are not passed on. Any setting in neither list is the server's."""
_NETWORK = ("--network", "--net")


class MemberSettings(Settings):
    imposed: tuple[RuleSettings, ...] = ()
    """The server's rules that ask or deny."""

    @property
    def all_rules(self) -> tuple[RuleSettings, ...]:
        return (*self.imposed, *self.rules)

    def object_rules(self) -> tuple[Rule, ...]:
        return tuple(rule.rule(home=self.workspace) for rule in self.all_rules)


def not_theirs(written: Iterable[str]) -> list[str]:
    return sorted({*written} - {*PREFERENCES, *PERSONAL})


def combined(server: Settings, own: Settings, files: Path) -> MemberSettings:
    values = dict(server)
    if server.access == "full":  # The owner's trust in their own tasks.
        values["access"] = "workspace"
    values |= {name: value for name, value in own if name in (*PERSONAL, *own.model_fields_set)}
    values |= {"workspace": os.fspath(files), "desktop": DesktopSettings(), "file_manager": ()}
    values["cloud"] = _on_network(server.cloud, server.members.container_network)
    imposed = tuple(rule for rule in server.rules if rule.decision != "allow")
    return MemberSettings.model_construct(imposed=imposed, **values)


def _on_network(cloud: CloudSettings, network: str) -> CloudSettings:
    """In place of any that the owner has named for their own containers."""
    kept = [
        word
        for before, word in pairwise(("", *cloud.options))
        if word.partition("=")[0] not in _NETWORK and before not in _NETWORK
    ]
    return cloud.model_copy(update={"options": (*kept, f"--network={network}")})
