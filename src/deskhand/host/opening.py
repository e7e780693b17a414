"""Opening and replacing a file whose path was resolved earlier, without following a link put there since."""

import errno
import os
import stat
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader
from typing import BinaryIO

from deskhand.core import fencing
from deskhand.core.errors import DeskhandError

DRAFT_SUFFIX = ".deskhand-draft"

_BY_DESCRIPTOR = os.open in os.supports_dir_fd
_PLAIN = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
# Without O_NONBLOCK, opening a named pipe would wait for a writer.
READING = os.O_RDONLY | _PLAIN | getattr(os, "O_NONBLOCK", 0)
_PASSING = getattr(os, "O_PATH", os.O_RDONLY) | getattr(os, "O_DIRECTORY", 0) | _PLAIN


@contextmanager
def opened(path: str) -> Iterator[BufferedReader]:
    with _beside(path) as (folder, name):
        descriptor = os.open(name, READING, dir_fd=folder)
    if not stat.S_ISREG(mode := os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EISDIR, "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file")
    with open(descriptor, "rb") as file:
        yield file


def created(path: str) -> BinaryIO:
    """Empty and open for writing, with the folders above it."""
    make_parents(path)
    with _beside(path) as (folder, name):
        return open(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | _PLAIN, 0o666, dir_fd=folder), "wb")


def handle(path: str) -> int:
    """A descriptor that stands for it, and by which nothing can be read."""
    with _beside(path) as (folder, name):
        descriptor = os.open(name, getattr(os, "O_PATH", os.O_RDONLY) | _PLAIN, dir_fd=folder)
    if stat.S_ISLNK(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.ELOOP, "it has become a link")
    return descriptor


def listing(path: str) -> list[tuple[str, bool]]:
    """The names in a folder, and whether each is a folder too."""
    with _beside(path) as (folder, name), ExitStack() as held:
        target: int | str = name
        if _BY_DESCRIPTOR:
            held.callback(os.close, target := os.open(name, READING, dir_fd=folder))
        return [(item.name, item.is_dir(follow_symlinks=False)) for item in os.scandir(target)]


def replace_file(path: str, write: Callable[[BinaryIO], object]) -> None:
    """All or nothing. It keeps its mode, owner and attributes; other hard links keep the old content."""
    with _beside(path) as (folder, name):
        draft = os.path.join(os.path.dirname(name), f".{uuid.uuid4().hex[:12]}{DRAFT_SUFFIX}")
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _PLAIN, 0o666, dir_fd=folder)
        try:
            with open(descriptor, "wb") as file:
                with suppress(OSError), opened(path) as old:
                    _inherit(old.fileno(), descriptor)
                write(file)
                file.flush()
                os.fsync(descriptor)
            fencing.check()  # After the draft is made, since whoever takes over removes drafts.
            os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=folder)
            raise


def make_parents(path: str) -> None:
    if not os.path.lexists(parent := os.path.dirname(path)):
        make_parents(parent)
        with _beside(parent) as (folder, name):
            os.mkdir(name, dir_fd=folder)


def cause(error: OSError | DeskhandError) -> str:
    if isinstance(error, DeskhandError):
        return str(error)
    if getattr(error, "winerror", None) in (32, 33):
        return "it is open in another program. Close it and try again"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]


@contextmanager
def _beside(path: str) -> Iterator[tuple[int | None, str]]:
    """The folder that holds `path`, reached through no link, and the name to use with it."""
    if not _BY_DESCRIPTOR:
        if os.path.realpath(os.path.dirname(path)) != os.path.dirname(path):
            raise OSError(errno.ELOOP, "a folder on the way to it has become a link")
        yield None, path
        return
    *folders, name = path.split(os.sep)
    descriptor = os.open(os.sep, _PASSING)
    try:
        for folder in folders[1:]:
            previous, descriptor = descriptor, os.open(folder, _PASSING, dir_fd=descriptor)
            os.close(previous)
        yield descriptor, name or os.curdir
    finally:
        os.close(descriptor)


def _inherit(old: int, new: int) -> None:
    if sys.platform == "win32":
        return
    status = os.fstat(old)
    with suppress(PermissionError):
        os.fchown(new, status.st_uid, status.st_gid)
    os.fchmod(new, stat.S_IMODE(status.st_mode))
    if sys.platform == "linux":
        for attribute in os.listxattr(old):
            os.setxattr(new, attribute, os.getxattr(old, attribute))
