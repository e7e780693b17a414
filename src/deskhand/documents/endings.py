"""Line endings, which a model writes as \\n whatever the file has."""

import re

ENDING = re.compile(r"\r\n|\r|\n")


def flatten(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unflattened(text: str, index: int) -> int:
    """Where `flatten(text)[index]` is in `text`."""
    for pair in re.finditer("\r\n", text):
        if pair.start() >= index:
            break
        index += 1
    return index


def prevailing(text: str) -> str | None:
    pairs = text.count("\r\n")
    counts = {"\r\n": pairs, "\n": text.count("\n") - pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None
