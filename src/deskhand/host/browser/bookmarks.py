"""Where a task's browser was when it closed, so that another process can make the move that was approved."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from deskhand.core.codec import canonical, decode
from deskhand.core.pages import Aim, Move
from deskhand.host.site import Site


@dataclass(frozen=True)
class Bookmark:
    url: str
    site: str
    trail: tuple[tuple[Move, str], ...]
    landmarks: dict[str, str]
    next_ref: int
    aimed: tuple[Move, Aim] | None
    """The move that was judged last, and not made."""


def leave(site: Site, bookmark: Bookmark) -> None:
    with suppress(OSError):  # The model is then told that the browser was closed.
        _file(site).write_bytes(canonical(bookmark))


def left(site: Site) -> Bookmark | None:
    with suppress(OSError, ValueError):
        return decode(Bookmark, _file(site).read_bytes())
    return None


def forget(site: Site) -> None:
    _file(site).unlink(missing_ok=True)


def _file(site: Site) -> Path:
    return Path(site.scenes, "bookmark.json")
