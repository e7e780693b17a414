"""What passes between Deskhand and the child that parses a file.

The child's one argument is a `Request` as JSON. Its exit status says what its last line of output holds.
"""

import os
from dataclasses import dataclass
from enum import IntEnum
from typing import BinaryIO

from deskhand.documents.jobs import AnyJob


class Exit(IntEnum):
    ANSWERED = 0
    """The job's answer, as JSON."""
    REFUSED = 10
    """A message, as a JSON string."""
    OUT_OF_MEMORY = 11


@dataclass(frozen=True)
class Source:
    """A file as it was opened. A sandbox is given paths, and by then a path can lead to another file."""

    path: str
    device: int
    inode: int

    @classmethod
    def of(cls, path: str, file: BinaryIO) -> "Source":
        status = os.fstat(file.fileno())
        return cls(path, status.st_dev, status.st_ino)


@dataclass(frozen=True)
class Request:
    job: AnyJob
    source: Source
    memory: int
    """The cap, in bytes."""
