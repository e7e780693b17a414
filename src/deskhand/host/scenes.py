"""The snapshots and screenshots of a task's steps, which stay on this computer under their hashes."""

import hashlib
import re
from pathlib import Path

from deskhand.core.errors import NotFound
from deskhand.host.site import Site


def keep(site: Site, content: bytes) -> str:
    digest = hashlib.sha256(content).hexdigest()
    Path(site.scenes, digest).write_bytes(content)
    return digest


def kept(site: Site, digest: str) -> bytes:
    if not re.fullmatch("[0-9a-f]{64}", digest) or not (file := Path(site.scenes, digest)).exists():
        raise NotFound("This computer does not have that snapshot or screenshot.")
    if hashlib.sha256(content := file.read_bytes()).hexdigest() != digest:
        raise NotFound("That snapshot or screenshot was altered after it was taken.")
    return content
