"""The kinds of value in a column, in words."""

from collections import Counter
from collections.abc import Mapping


def described(kinds: Counter[str], rows: int, places: Mapping[str, str]) -> str:
    """Such as `number`, or `998 number, 1 text (row 7), 1 empty`. `places` has one for each kind."""
    if not kinds:
        return "empty"
    (usual, count), *others = kinds.most_common()
    if not others and count >= rows:
        return usual
    rare = [f"{times:,} {kind} ({'as in ' * (times > 1)}{places[kind]})" for kind, times in others]
    empty = [f"{rows - kinds.total():,} empty"] * (rows > kinds.total())
    return ", ".join([f"{count:,} {usual}", *rare, *empty])
