"""The snapshots and screenshots of a hub's task, taken out on the computer that keeps them."""

import json
import re
from contextlib import suppress
from pathlib import Path

from deskhand.core.codec import canonical
from deskhand.core.errors import NotFound, WrongCall
from deskhand.core.scenes import Scene
from deskhand.host import scenes
from deskhand.host.site import Site
from deskhand.settings.file import load_settings
from deskhand.settings.folders import Folders

_INDEX = "scenes.jsonl"


def note(site: Site, step: int, scene: Scene) -> None:
    """The journal is the hub's, so nothing else here says what a hash stands for."""
    (file := _index(site.folders, site.task)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file.open("ab") as index:
        index.write(canonical({"step": step, **vars(scene)}) + b"\n")


def export(folders: Folders, task: str, target: Path) -> int:
    """Returns the number of files, besides the index."""
    if not re.fullmatch("[0-9a-z]+", task) or not (index := _index(folders, task)).exists():
        raise NotFound(f"This computer has no snapshots or screenshots of a hub's task {task}.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise WrongCall(f"{target} exists and is no empty folder. Name a new one.")
    target.mkdir(parents=True, exist_ok=True)
    site = Site(task, "", folders, load_settings(folders))
    for line in index.read_bytes().splitlines():
        for kind in ("snapshot", "screenshot"):
            with suppress(ValueError):  # A line that a crash has cut.
                if isinstance(content := scenes.kept(site, (scene := json.loads(line))[kind]), str):
                    continue
                ending = "txt" if kind == "snapshot" else "png" if content.startswith(b"\x89PNG") else "jpg"
                (target / f"step-{scene['step']:04}-{scene[kind][:12]}.{ending}").write_bytes(content)
    count = len(list(target.iterdir()))
    (target / _INDEX).write_bytes(index.read_bytes())
    return count


def _index(folders: Folders, task: str) -> Path:
    return folders.scenes / task / _INDEX
