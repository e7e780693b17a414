"""The sound of an audio or video file, a stretch at a time."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import av

from deskhand.core.errors import DeskhandError
from deskhand.core.speech import BYTES_A_SECOND, RATE

# FFmpeg also knows playlists and scripts, which name other files.
_CONTAINERS = "aac,aiff,amr,asf,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav"
_LEAD_SECONDS = 1
"""A decoder needs some packets before it sounds right."""
_LONGEST_GAP = 600


def stretch(name: str, file: BinaryIO, start: int, seconds: int) -> tuple[bytes, float]:
    """Shorter than asked for only at the end. With it comes the whole length, or 0 if none is stated."""
    file.seek(0)
    try:
        container = av.open(file, "r", options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore")
    except (av.FFmpegError, OSError):
        raise DeskhandError(
            f"{name} could not be opened as sound or video. It is damaged, or was cut off before its index "
            "was written."
        ) from None
    with container:
        if not container.streams.audio:
            raise DeskhandError(f"{name} has no sound.")
        return _sound(name, container, start, seconds), max(container.duration or 0, 0) / av.time_base


def _sound(name: str, container: Any, start: int, seconds: int) -> bytes:
    sound, origin, decoder = bytearray(), None, _Decoder()
    for at, packet in _timed(container):
        if at < start - _LEAD_SECONDS:
            continue
        origin = min(at, start) if origin is None else origin
        if (gap := min(at, start + seconds) - origin - len(sound) / BYTES_A_SECOND) > 0.5:
            sound += bytes(2 * round(gap * RATE))
        sound += decoder.decode(packet)
        if len(sound) >= (start + seconds - origin) * BYTES_A_SECOND + 2:
            break
    if not (start or decoder.worked):
        raise DeskhandError(f"{name} has no sound that can be decoded.")
    skipped = 2 * round((start - (origin or 0)) * RATE)
    return bytes(sound[skipped : skipped + seconds * BYTES_A_SECOND])


def _timed(container: Any) -> Iterator[tuple[float, Any]]:
    """From the very start, since a recording that was cut off has no index to seek by. Damage ends it."""
    at, shift = 0.0, None
    with suppress(av.FFmpegError):
        for packet in container.demux(container.streams.best("audio") or container.streams.audio[0]):
            if packet.pts is not None:
                stated = float(packet.pts * packet.time_base)
                if shift is None or not -1 < stated + shift - at < _LONGEST_GAP:
                    shift = at - stated  # Recordings that were joined each count from their own start.
                at = stated + shift
            yield at, packet
            at += float((packet.duration or 0) * (packet.time_base or 0))


class _Decoder:
    def __init__(self) -> None:
        self.worked = False
        self._resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}

    def decode(self, packet: Any) -> bytes:
        sound = b""
        with suppress(av.FFmpegError):
            for frame in packet.decode():
                self.worked, frame.pts = True, None
                if (kind := (frame.format.name, frame.layout.name, frame.rate)) not in self._resamplers:
                    self._resamplers[kind] = av.AudioResampler("s16", "mono", RATE)
                for each in self._resamplers[kind].resample(frame):
                    sound += bytes(each.planes[0])[: 2 * each.samples]
        return sound
