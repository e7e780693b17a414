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
from deskhand.store.chain import Signer

_NOTE = "blobs.url"


class Blobs(Protocol):
    def put(self, data: bytes) -> str: ...

    def get(self, digest: str) -> bytes | None: ...

    def remove(self, digest: str) -> None: ...

    def sync(self) -> None: ...

    def sweep(self, keep: Container[str]) -> object: ...


def blobs_of(folders: Folders) -> Blobs:
    root, asked = folders.root, asked_for()
    begun = asked and Signer.of(root).path.exists()  # First, as another process may be making both.
    if asked not in ("", known := noted(root)):
        if known or begun:
            raise WrongCall(
                f"DESKHAND_BLOBS_URL is {asked}, but this desk keeps its payloads in {known or root.data}. "
                "Unset it, or move the desk with `deskhand backup` and `deskhand restore`."
            )
        note(root, asked)
    return blobs_at(asked or known, folders)


def blobs_at(bucket: str, folders: Folders) -> Blobs:
    return Bucket(bucket, folders.account or "owner") if bucket else BlobStore(folders.data / "blobs")


def asked_for() -> str:
    url = os.environ.get("DESKHAND_BLOBS_URL", "").strip().rstrip("/")
    if url and not re.fullmatch(r"s3://[\w.-]+(/[\w.-]+)*", url):
        raise WrongCall("DESKHAND_BLOBS_URL is written s3://BUCKET or s3://BUCKET/PREFIX.")
    return url


def noted(root: Folders) -> str:
    """The data folder names its bucket, since to a process that looked elsewhere all would seem erased."""
    with suppress(FileNotFoundError):
        return (root.data / _NOTE).read_text("utf-8").strip()
    return ""


def note(root: Folders, bucket: str) -> None:
    if bucket:
        save(root.data / _NOTE, bucket.encode(), durable=True)
