"""Taking a file's sound into a recording."""

import asyncio

from deskhand.blobs.recordings import Recordings
from deskhand.core.effects import Read
from deskhand.core.errors import DeskhandError
from deskhand.core.orders import Report, TakeSound
from deskhand.core.speech import BYTES_A_SECOND
from deskhand.host.permit import Permit
from deskhand.host.site import Site
from deskhand.host.sound import Sound


def store_of(site: Site) -> Recordings:
    return Recordings(site.folders.recordings, site.settings.recordings.longest_hours)


async def take_sound(permit: Permit, action: TakeSound, halt: asyncio.Event) -> Report:
    site, place = permit.site, await asyncio.to_thread(permit.require, Read, action.path)
    store, sound, size = store_of(site), Sound(site, place.path, action.path), 0
    feed = (await asyncio.to_thread(store.take, action.recording)).feed
    async for samples in sound:
        if halt.is_set():
            raise DeskhandError("It was stopped, and nothing was kept.")
        if max(sound.seconds * BYTES_A_SECOND, size + len(samples)) >= store.largest:
            hours = site.settings.recordings.longest_hours
            raise DeskhandError(
                f"{action.path} is longer than {hours:g} hours, which is the limit. Split it."
            )
        await asyncio.to_thread(store.add, action.recording, feed, size, samples)
        size += len(samples)
    await asyncio.to_thread(store.end, action.recording, "whole")
    return Report()
