"""All the skills that a task could use: built in, the server's, the user's, and the workspace's."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from deskhand.computers.computer import Computer
from deskhand.core.experts import Only, among
from deskhand.core.skill_files import FoundSkill
from deskhand.host.skills.finding import MANIFEST, in_folder
from deskhand.settings.folders import Folders
from deskhand.skills.catalog import Catalog
from deskhand.skills.parsing import load
from deskhand.skills.skill import Entry, Origin

BUILTIN = Path(__file__).with_name("builtin")


class Library:
    def __init__(self, folders: Folders, encodings: Sequence[str] = (), absent: Sequence[str] = ()) -> None:
        self.folder = folders.config / "skills"
        self.disabled = self.folder / ".disabled"
        """Holds an empty file for each name."""
        self.encodings = encodings
        self._server = Library(folders.server, encodings) if folders.server else None
        self._absent = absent
        """The built-in skills for which something has yet to be set up."""

    async def catalog(self, computer: Computer | None, only: Only = None) -> Catalog:
        entries = await asyncio.to_thread(self.entries, await computer.skills() if computer else ())
        return Catalog([entry for entry in entries if among(only, entry.name)])

    def entries(self, in_workspace: Sequence[FoundSkill] = ()) -> list[Entry]:
        builtin = built_in(self._absent)
        user = [load(found, "user") for found in in_folder(str(self.folder), self.encodings)]
        user += self._server._for_accounts() if self._server else ()
        workspace = [load(found, "workspace") for found in in_workspace]
        disabled = set(os.listdir(self.disabled)) if self.disabled.is_dir() else set()
        # A workspace's skill never gets the name of another, even of one that is broken.
        ranked = sorted([*user, *builtin, *workspace], key=lambda e: (e.origin == "workspace", not e.skill))
        holders: dict[str, Origin] = {}
        entries = []
        for entry in ranked:
            entries.append(
                replace(entry, enabled=entry.name not in disabled, shadowed=holders.get(entry.name))
            )
            holders.setdefault(entry.name, entry.origin)
        return sorted(entries, key=lambda entry: (entry.origin, entry.name))

    def _for_accounts(self) -> list[Entry]:
        """Those of the owner's that work and are on."""
        entries = (load(found, "server") for found in in_folder(str(self.folder), self.encodings))
        return [each for each in entries if each.skill and not (self.disabled / each.name).exists()]


def built_in(absent: Sequence[str] = ()) -> list[Entry]:
    manifests = (each for each in BUILTIN.glob(f"*/{MANIFEST}") if each.parent.name not in absent)
    return [load(FoundSkill(str(each.parent), each.read_text("utf-8")), "builtin") for each in manifests]
