"""The parts of a Linux system that every sandbox sees."""

import glob
import os
import stat
import sys
import time
from collections.abc import Iterator
from functools import cache, lru_cache

from deskhand.documents.font_files import user_folders
from deskhand.host.shell.installation import installed_folders, office_folders
from deskhand.host.shell.layout import Access

_FOLDERS = (
    *("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", "/nix/store"),
    *("/var/cache/fontconfig", "/var/lib/ca-certificates"),
)
_SETTINGS = ("/etc", "/usr/local/etc")
_RESCAN_SECONDS = 30


def system_layers() -> dict[str, Access]:
    system: dict[str, Access] = dict.fromkeys(
        (*_folders(), *filter(_still_there, user_folders())), "readable"
    )
    # These would otherwise come into view with a confinement that lists the root folder.
    system |= dict.fromkeys(filter(os.path.isdir, ("/run", "/sys", "/tmp")), "hidden")
    if _is_root():
        system |= dict.fromkeys(_secrets(), "hidden")
    return system


def not_for_accounts() -> list[str]:
    """What the sandbox shows of the system only because it is the user's own, or may be."""
    services = () if _is_root() else map(os.path.realpath, glob.glob("/opt/*"))
    needed = (*office_folders(), *installed_folders(), *_folders())
    return [*_secrets(), *(path for path in services if path not in needed and os.path.exists(path))]


def _secrets() -> Iterator[str]:
    return filter(os.path.exists, _recent_secrets(int(time.monotonic() / _RESCAN_SECONDS)))


@cache
def system_links() -> dict[str, str]:
    """The links that lead to the system's folders and to Python, with their targets."""
    links: dict[str, str] = {}
    pending = [*_FOLDERS, sys.executable, sys.prefix, sys.base_prefix]
    while pending:
        folder, name = os.path.split(path := pending.pop())
        if folder != path:
            pending.append(folder)
        place = os.path.join(os.path.realpath(folder), name)
        if place not in links and os.path.islink(place):
            links[place] = os.readlink(place)
            pending.append(os.path.join(os.path.dirname(place), links[place]))
    return links


def private_files(folder: str) -> Iterator[str]:
    """What root could read there, as its owner or by its group, and an ordinary user could not."""
    try:
        entries = [(each.path, each.stat()) for each in os.scandir(folder) if not each.is_symlink()]
    except OSError:
        return
    for path, status in entries:
        if not status.st_mode & stat.S_IROTH:
            if status.st_size and _is_ours(status):
                yield path
        elif stat.S_ISDIR(status.st_mode):
            yield from private_files(path)


def _is_ours(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() or status.st_gid in (os.getegid(), *os.getgroups())


@lru_cache(maxsize=1)
def _recent_secrets(period: int) -> tuple[str, ...]:
    return tuple(path for folder in _SETTINGS for path in private_files(os.path.realpath(folder)))


@cache
def _folders() -> tuple[str, ...]:
    # Services keep their secrets in /opt, which is too large to search for what only root may read.
    folders = (*_FOLDERS, *office_folders()) if _is_root() else (*_FOLDERS, "/opt")
    return tuple(os.path.realpath(folder) for folder in folders if os.path.isdir(folder))


def _still_there(folder: str) -> bool:
    return os.path.isdir(folder) and os.path.realpath(folder) == folder


def _is_root() -> bool:
    return os.geteuid() == 0
