"""An event's long strings, kept as blobs so that they can be erased while the event stays readable.

Where they belong is noted beside the data and never in it, so no text or argument can pass for a blob.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from deskhand.core.codec import Json, canonical
from deskhand.core.errors import DeskhandError
from deskhand.store.chain import digest_of
from deskhand.store.placing import Blobs

LONG = 32 * 1024

Location = list[str | int]
Payloads = list[tuple[Location, str]]
"""Where each long string belongs in the data, and its digest."""
MEMORIES: tuple[Location, ...] = (["memory"], ["setup", "memory"])
"""These count as long at any length, since the user may delete them."""
_HAS_A_MEMORY = re.compile(b'"memory":"[^"]')


def take_out(data: bytes, blobs: Blobs) -> tuple[bytes, Payloads]:
    """Leaves null in the place of each long string."""
    if len(data) <= LONG and not _HAS_A_MEMORY.search(data):
        return data, []
    fields, payloads = json.loads(data), []
    for location in _long_strings(fields):
        payloads.append((location, blobs.put(canonical(_swap(fields, location, None)))))
    return canonical(fields), payloads


def put_back(fields: Json, payloads: Payloads, blobs: Blobs, *, missing: str | None) -> bool:
    """False if any was erased. `missing` then stands in its place."""
    whole = True
    for location, digest in payloads:
        blob = blobs.get(digest)
        _swap(fields, location, json.loads(blob) if blob else missing)
        whole &= bool(blob)
    return whole


def check_out(fields: Json, payloads: Payloads) -> int:
    """Take them out of an exported event again, checking each. Gives how many had been erased."""
    texts = [(_swap(fields, location, None), digest) for location, digest in payloads]
    if any(text is not None and digest_of(canonical(text)) != digest for text, digest in texts):
        raise DeskhandError("a payload is not the one that it names")
    return sum(text is None for text, _ in texts)


def _long_strings(fields: Json) -> Iterator[Location]:
    # Not recursive, since a model decides how deep its arguments are.
    ahead: list[tuple[Location, Any]] = [([], fields)]
    while ahead:
        location, value = ahead.pop()
        if isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            ahead += [([*location, key], child) for key, child in children]
        elif isinstance(value, str) and _is_long(location, value):
            yield location


def _is_long(location: Location, text: str) -> bool:
    return bool(text) if location in MEMORIES else len(text) > LONG and not _is_a_rule(location)


def _is_a_rule(location: Location) -> bool:
    """With a marker for its pattern, a rule would allow something else."""
    return location[-1] == "pattern" and "arguments" not in location


def _swap(holder: Any, location: Location, new: str | None) -> Any:
    *way, last = location
    for key in way:
        holder = holder[key]
    old, holder[last] = holder[last], new
    return old
