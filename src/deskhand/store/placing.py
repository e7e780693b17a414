"""Where a desk's payloads are: in its folder, or in a bucket."""

import os
import re
from collections.abc import Container
from contextlib import suppress
from typing import Protocol

from deskhand.blobs.bucket import Bucket
from deskhand.blobs.disk import save
from deskhand.blobs.store import BlobStore
from deskhand.core.errors import WrongCall
from deskhand.settings.folders import Folders

NOTE = "blobs.url"


class Blobs(Protocol):
    def put(self, data: bytes) -> str: ...

    def get(self, digest: str) -> bytes | None: ...

    def remove(self, digest: str) -> None: ...

    def sync(self) -> None: ...

    def sweep(self, keep: Container[str]) -> object: ...


def blobs_of(folders: Folders) -> Blobs:
    if url := _bucket(folders.root):
        return Bucket(url, folders.account or "owner")
    return BlobStore(folders.data / "blobs")


def asked_for() -> str:
    url = os.environ.get("DESKHAND_BLOBS_URL", "").strip().rstrip("/")
    if url and not re.fullmatch(r"s3://[\w.-]+(/[\w.-]+)*", url):
        raise WrongCall("DESKHAND_BLOBS_URL is written s3://BUCKET or s3://BUCKET/PREFIX.")
    return url


def _bucket(root: Folders) -> str:
    """The data folder notes it, since to a process that looked elsewhere all payloads would seem erased."""
    note, asked, noted = root.data / NOTE, asked_for(), ""
    begun = (root.data / "signing").exists()  # First, as another process may be making both.
    with suppress(FileNotFoundError):
        noted = note.read_text("utf-8").strip()
    if not asked or asked == noted:
        return noted
    if noted or begun:
        raise WrongCall(
            f"DESKHAND_BLOBS_URL is {asked}, but this desk keeps its payloads in {noted or root.data}. "
            "Unset it, or move the desk with `deskhand backup` and `deskhand restore`."
        )
    save(note, asked.encode(), durable=True)
    return asked
