"""Transcribing what a recording has gained, from where any process last left off."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from filelock import Timeout

from deskhand.blobs.recordings import Recordings
from deskhand.core.errors import DeskhandError, NotFound
from deskhand.core.recordings import Recording
from deskhand.core.speech import BYTES_A_SECOND
from deskhand.models.speech.transcriber import Transcriber

_AT_ONCE = 30 * BYTES_A_SECOND

logger = logging.getLogger(__name__)


async def catch_up(
    store: Recordings, speech: Transcriber, id: str, on: Callable[[Recording], None] = lambda _: None
) -> None:
    """Does nothing while someone else is at it. A failure is noted in the recording."""
    with suppress(Timeout, NotFound, FileNotFoundError), store.transcribing(id):
        found = await asyncio.to_thread(store.get, id)
        if found.settled or found.heard >= found.size:
            return
        start, ended = found.heard / BYTES_A_SECOND, bool(found.end)
        try:
            async for heard in speech.follow(_unheard(store, found), start=start, ended=ended):
                reached = round(heard.reached * BYTES_A_SECOND)
                on(await asyncio.to_thread(store.extend, id, heard.segments, reached))
        except Exception as error:  # Unnoted, it would be tried for ever while a task waits.
            if not isinstance(error, DeskhandError | OSError):
                logger.exception("Transcribing recording %s met a fault in Deskhand.", id)
            # One that has ended meanwhile is owed another try.
            if ended or not (await asyncio.to_thread(store.get, id)).end:
                await asyncio.to_thread(store.fail, id, str(error) or type(error).__name__)


async def _unheard(store: Recordings, recording: Recording) -> AsyncIterator[bytes]:
    def read(offset: int) -> bytes:
        with store.sound(recording.id).open("rb") as file:
            file.seek(offset)
            if len(data := file.read(wanted := min(_AT_ONCE, recording.size - offset))) < wanted:
                raise DeskhandError("A part of the recording's sound is missing from the disk.")
            return data

    for offset in range(recording.heard, recording.size, _AT_ONCE):
        yield await asyncio.to_thread(read, offset)
