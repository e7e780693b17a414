"""A file's name that is not UTF-8 holds lone surrogates, which no response can."""

from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

T = TypeVar("T")


def encodable(response: T) -> T:
    """With `?` for each of them, through dataclasses, lists and tuples."""
    value: Any = response
    if isinstance(value, str):
        value = value.encode(errors="replace").decode()
    elif isinstance(value, list | tuple):
        value = type(value)(map(encodable, value))
    elif is_dataclass(value) and not isinstance(value, type):
        value = replace(value, **{name: encodable(each) for name, each in vars(value).items()})
    return value  # type: ignore[no-any-return]
