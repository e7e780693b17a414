"""One track from the pieces that a page's frames send, each at its own pace and only while it sounds."""

from array import array

from deskhand.core.speech import RATE

LAG = 3 * RATE
"""How long the track is left open for pieces that come late."""
_AHEAD = 30 * RATE
_MOST_AT_ONCE = 100


class Mixer:
    """Times are in samples."""

    def __init__(self) -> None:
        self._taken = 0
        self._open: list[int] = []
        self._ends: dict[str, int] = {}

    def add(self, stretch: str, samples: "array[int]", now: int) -> None:
        """A stretch is what one frame plays between two silences. Its pieces follow without a gap."""
        at = self._ends.get(stretch, -1)
        if at < self._taken:
            at = max(now - len(samples), self._taken)
        if at + len(samples) > now + _AHEAD or (
            stretch not in self._ends and len(self._ends) >= _MOST_AT_ONCE
        ):
            return
        self._ends[stretch] = at + len(samples)
        start, end = at - self._taken, at - self._taken + len(samples)
        self._open += [0] * (end - len(self._open))
        self._open[start:end] = map(sum, zip(self._open[start:end], samples, strict=True))

    def take(self, until: int | None = None) -> bytes:
        """With no `until`, all that there is."""
        count = len(self._open) if until is None else max(until - self._taken, 0)
        mixed, self._open = self._open[:count], self._open[count:]
        self._taken += count
        self._ends = {stretch: end for stretch, end in self._ends.items() if end >= self._taken}
        track = array("h", (max(-32768, min(32767, each)) for each in mixed))
        return track.tobytes().ljust(2 * count, b"\0")
