"""Contents in S3-compatible storage, each named by its SHA-256. The AWS_* variables say how to reach it."""

import hashlib
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING

from deskhand.core.errors import DeskhandError

if TYPE_CHECKING:
    from obstore.store import S3Store

_DIGEST = re.compile("[0-9a-f]{64}")


class Bucket:
    """An outage is an `OSError`, as a disk's would be, so that it is never taken for an altered record."""

    def __init__(self, url: str, desk: str) -> None:
        self._url, self._desk = url, desk

    def put(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        with self._reached() as store:
            store.put(self._name(digest), data)
        return digest

    def get(self, digest: str) -> bytes | None:
        with suppress(FileNotFoundError), self._reached() as store:
            data = bytes(store.get(self._name(digest)).bytes())
            if hashlib.sha256(data).hexdigest() != digest:
                raise DeskhandError("its stored copy is damaged")
            return data
        return None

    def remove(self, digest: str) -> None:
        with suppress(FileNotFoundError), self._reached() as store:
            store.delete(self._name(digest))

    def sync(self) -> None:
        """What was put is durable already."""

    def sweep(self, keep: Container[str]) -> None:
        with self._reached() as store:
            names = [each["path"] for page in store.list(self._desk) for each in page]
            digests = filter(_DIGEST.fullmatch, (name.removeprefix(f"{self._desk}/") for name in names))
            if going := [self._name(digest) for digest in digests if digest not in keep]:
                store.delete(going)

    def _name(self, digest: str) -> str:
        return f"{self._desk}/{digest}"

    @contextmanager
    def _reached(self) -> Iterator["S3Store"]:
        store = _client(self._url)
        from obstore.exceptions import BaseError

        try:
            yield store
        except (BaseError, FileNotFoundError) as error:
            # Only a missing object means that its payload was erased.
            if "NoSuchKey" in str(error):
                raise FileNotFoundError from error
            raise ConnectionError(
                f"its payloads at {self._url} cannot be reached ({_cause(error)})"
            ) from error


@cache
def _client(url: str) -> "S3Store":
    try:
        from obstore.store import S3Store
    except ImportError:
        raise ConnectionError(f"{url} needs the extra `s3`. Install Deskhand with it") from None
    return S3Store.from_url(url, retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=3)})


def _cause(error: Exception) -> str:
    found = re.search(r"<Code>(\w+)</Code>", str(error))
    return found[1] if found else str(error).partition("\n")[0]
