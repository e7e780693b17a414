"""Putting a skill's files where a task's tools can read them."""

import stat
import tempfile
from base64 import b64decode
from itertools import islice
from pathlib import Path

from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.skill_files import Bundle, SkillFolder
from deskhand.host.opening import cause
from deskhand.host.site import Site
from deskhand.host.skills.trees import MOST_FILES, Content, check_path, digest, walk, write_tree


def lay(site: Site, source: Bundle | str) -> SkillFolder:
    try:
        return _copy(site, source) if isinstance(source, Bundle) else _in_place(site, source)
    except OSError as error:
        raise DeskhandError(f"Its files could not be made ready: {cause(error)}.") from None


def _copy(site: Site, bundle: Bundle) -> SkillFolder:
    check_path(bundle.name)
    files = {file.path: Content(b64decode(file.base64), file.executable) for file in bundle.files}
    # Named for its content, so that an update never changes the files under a running command.
    folder = Path(site.results, f"{bundle.name}-{digest(files)[:6]}")
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=site.results) as drafts:
            (draft := Path(drafts, "skill")).mkdir()
            write_tree(draft, files)
            try:
                draft.rename(folder)
            except OSError:
                # Steps that only read run side by side, so another may have been first.
                if not folder.exists():
                    raise
    return SkillFolder(str(folder), tuple(files))


def _in_place(site: Site, folder: str) -> SkillFolder:
    if (place := site.place(folder, writing=False)).zone != "workspace":
        raise Refused(f"{folder} leads out of the workspace.")
    plain = {path: stat.S_ISREG(status.st_mode) for path, status in islice(walk(place.path), MOST_FILES)}
    return SkillFolder(
        place.path, tuple(p for p in plain if plain[p]), tuple(p for p in plain if not plain[p])
    )
