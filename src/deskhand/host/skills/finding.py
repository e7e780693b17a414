"""Finding skills' folders, and reading the SKILL.md of each."""

import io
import os
from collections.abc import Iterator, Sequence

from deskhand.core.effects import Place, Read
from deskhand.core.errors import DeskhandError
from deskhand.core.policy import Policy
from deskhand.core.skill_files import FoundSkill
from deskhand.documents.encoding import detect
from deskhand.host.opening import cause, opened, scanned
from deskhand.host.site import Site, within, within_any

MANIFEST = "SKILL.md"
LARGEST_MANIFEST = 256_000
_IN_WORKSPACE = (".deskhand/skills", ".agents/skills", ".claude/skills")
_LEAVES = (
    "It is a link that leads out of the workspace. `deskhand skill add` installs a skill from elsewhere."
)


def in_workspace(site: Site) -> tuple[FoundSkill, ...]:
    # One of these folders is often a link to another, or holds links to its skills.
    found: dict[str, FoundSkill] = {}
    for name in _IN_WORKSPACE:
        root = os.path.join(site.workspace, *name.split("/"))
        if not os.path.isdir(root) or within_any(real := os.path.realpath(root), site.private):
            continue
        if not _inside(site, real):
            found[root] = FoundSkill(root, problem=_LEAVES)
            continue
        for folder in skill_folders(real):
            if not _inside(site, target := _followed(folder)):
                found[folder] = FoundSkill(folder, problem=_LEAVES)
            elif target not in found and (manifest := manifest_in(target)):
                found[target] = _read_if_allowed(site, target, manifest)
    return tuple(found.values())


def _inside(site: Site, path: str) -> bool:
    return within(path, site.workspace) and not within_any(path, site.private)


def _read_if_allowed(site: Site, folder: str, manifest: str) -> FoundSkill:
    """Listing skills is no step, so nobody can be asked, and a rule that asks keeps one out too."""
    if not _inside(site, manifest):
        return FoundSkill(folder, problem=_LEAVES)
    policy = Policy("read_only", site.settings.object_rules())
    if (decision := policy.judge(Read(Place(manifest, "workspace")))).verdict != "allow":
        return FoundSkill(folder, problem=f"Its {MANIFEST} is not read, because of {decision.reason}.")
    return read_manifest(folder, manifest, site.settings.encodings)


def in_folder(root: str, encodings: Sequence[str]) -> Iterator[FoundSkill]:
    """The user's own folder, where a link is theirs and is followed."""
    for folder in skill_folders(os.path.realpath(root)):
        if manifest := manifest_in(_followed(folder)):
            yield read_manifest(folder, manifest, encodings)
        else:
            yield FoundSkill(folder, problem=f"Its folder has no {MANIFEST} that can be read.")


def skill_folders(root: str) -> list[str]:
    try:
        with scanned(root) as entries:
            names = [e.name for e in entries if e.name[0] not in "._" and (e.is_symlink() or e.is_dir())]
    except OSError:
        return []
    return [os.path.join(root, name) for name in sorted(names)]


def manifest_in(folder: str) -> str | None:
    if not os.path.lexists(path := os.path.join(folder, MANIFEST)):
        try:
            path = os.path.join(folder, min(filter(is_manifest, os.listdir(folder))))
        except (OSError, ValueError):
            return None
    return _followed(path)


def is_manifest(name: str) -> bool:
    return name.lower() == MANIFEST.lower()


def read_manifest(folder: str, manifest: str, encodings: Sequence[str]) -> FoundSkill:
    try:
        with opened(manifest) as file:
            return FoundSkill(folder, manifest_text(file.read(LARGEST_MANIFEST + 1), encodings))
    except OSError as error:
        return FoundSkill(folder, problem=f"Its {MANIFEST} cannot be read: {cause(error)}.")
    except DeskhandError as error:
        return FoundSkill(folder, problem=str(error))


def check_manifest_size(size: int) -> None:
    if size > LARGEST_MANIFEST:
        raise DeskhandError(
            f"Its {MANIFEST} is over {LARGEST_MANIFEST // 1000} KB. Move the detail into files beside it."
        )


def manifest_text(data: bytes, encodings: Sequence[str]) -> str:
    check_manifest_size(len(data))
    if not (encoding := detect(io.BytesIO(data), encodings)):
        raise DeskhandError(f"Its {MANIFEST} is not text in a known encoding. Save it as UTF-8.")
    return encoding.decode(data, "replace")


def _followed(path: str) -> str:
    return os.path.realpath(path) if os.path.islink(path) or os.name == "nt" else path
