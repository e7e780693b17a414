"""This process's links to other computers, each made when it is first needed."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from deskhand.computers import ssh, switchboard
from deskhand.computers.cloud import Cloud
from deskhand.computers.line import Line
from deskhand.computers.link import Link
from deskhand.computers.protocol import Greeting, Leaving, Welcome
from deskhand.computers.sightings import Sighting, Sightings
from deskhand.core.computers import Absence, Away, Enrolled
from deskhand.core.errors import NotFound
from deskhand.settings.folders import Folders
from deskhand.store.computers import Roster


class Links:
    def __init__(self, roster: Roster, folders: Folders, on_change: Callable[[], None]) -> None:
        self.sightings = Sightings(folders)
        self.serving = False
        """Joined computers come to this process."""
        self._roster, self._folders, self._on_change = roster, folders, on_change
        self._links: dict[str, Link] = {}
        self._dialling: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def enrolled(self, name: str) -> Enrolled:
        if computer := (await self._roster.current()).get(name):
            return computer
        if any(each.computer.name == name for each in await self._roster.all()):
            raise Away(Absence(name, "revoked"))
        raise NotFound(f"There is no computer {name}. `deskhand device list` shows them.")

    def held(self, computer: Enrolled) -> Link | None:
        link = self._links.get(computer.id)
        return link if link and not link.absence else None

    async def reach(self, name: str) -> Link:
        """Raises `Away`. The roster is read each time, so that a revocation holds from the next call."""
        computer = await self.enrolled(name)
        async with self._dialling[computer.id]:
            return self.held(computer) or await self._dial(computer)

    async def last_greeting(self, name: str) -> Greeting | None:
        computer = (await self._roster.current()).get(name)
        if computer and (link := self._links.get(computer.id)):
            return link.greeting
        return self.sightings.last(computer).greeting if computer else None

    async def take(self, computer: Enrolled, line: Line) -> None:
        """Hold the link of one that has come by itself, until it ends."""
        try:
            link = await Link.over(computer.name, line)
        except Away as away:
            self._missed(computer, away.absence)
            return
        old = self.held(computer)
        self.keep(computer, link)
        line.send(Welcome())
        try:
            if old:
                await old.close()
            await asyncio.wait([link.listening])
        finally:
            await link.close()

    async def drop_revoked(self) -> None:
        current = {each.id for each in (await self._roster.current()).values()}
        for link in [self._links.pop(each) for each in self._links.keys() - current]:
            link.line.send(Leaving("revoked"))
            await link.close(Absence(link.name, "revoked"))

    async def close(self) -> None:
        await asyncio.gather(*(link.close() for link in self._links.values()))

    async def _dial(self, computer: Enrolled) -> Link:
        if computer.kind == "joined":
            if self.serving:
                raise Away(self.sightings.last(computer).absence)
            link = self._links[computer.id] = await switchboard.ask_for(self._folders, computer.name)
            return link
        try:
            dialled = await (
                Cloud(computer, self._folders).dial() if computer.container else ssh.dial(computer)
            )
        except Away as away:
            raise Away(self._missed(computer, away.absence)) from None
        self.keep(computer, dialled)
        return dialled

    def _missed(self, computer: Enrolled, absence: Absence) -> Absence:
        last = self.sightings.last(computer)
        absence = replace(absence, heard=last.absence.heard)
        self.sightings.note(computer, replace(last, absence=absence))
        return absence

    def keep(self, computer: Enrolled, link: Link) -> None:
        def note(_: object = None) -> None:
            if self._links.get(computer.id) is link:
                self.sightings.note(computer, Sighting(link.greeting, link.absence or Absence(link.name)))
                self._on_change()

        self._links[computer.id] = link
        link.line.on_beat = lambda: self.sightings.heard(computer)
        link.listening.add_done_callback(note)
        note()
