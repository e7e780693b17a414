"""Typed values to and from canonical JSON."""

import json
from collections.abc import Hashable
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

T = TypeVar("T")
Json = dict[str, Any]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def canonical(data: Any) -> bytes:
    """The one spelling of JSON data that is stored and hashed. Dataclasses become objects."""
    text = json.dumps(data, ensure_ascii=False, sort_keys=True, separators=(",", ":"), default=vars)
    # A file name that is not UTF-8 holds lone surrogates; this writes them as JSON's own escapes.
    return text.encode("utf-8", "backslashreplace")


def decode(kind: type[T], data: bytes | str) -> T:
    return cast(T, _adapter(cast(Hashable, kind)).validate_python(json.loads(data)))
