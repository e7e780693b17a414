"""The format of stored events, and how one that is read becomes today's."""

from deskhand.core.codec import Json, exactly
from deskhand.core.events import EVENT_TYPES, Event

VERSION = 1
"""Goes up with each release that changes an event's fields, or what they mean."""


def current(kind: str, version: int, fields: Json) -> Event:
    """Raises ValueError for what is not fully understood: a field left out could be one that forbids.

    Stored events are never rewritten, so this is where the fields of an older version are upgraded.
    """
    if version > VERSION or kind not in EVENT_TYPES:
        raise ValueError(kind)
    return exactly(EVENT_TYPES[kind], fields)
