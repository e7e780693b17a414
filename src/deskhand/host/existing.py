"""Opening a file that a tool was asked about, with a message for each way in which that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from deskhand.core.errors import DeskhandError
from deskhand.host.names import missing
from deskhand.host.opening import cause, opened
from deskhand.host.site import Site


@contextmanager
def existing(site: Site, path: str) -> Iterator[BinaryIO]:
    try:
        with opened(path) as file:
            yield file
    except FileNotFoundError:
        raise missing(site, path) from None
    except OSError as error:
        raise DeskhandError(f"{site.shown(path)} could not be read: {cause(error)}.") from None
