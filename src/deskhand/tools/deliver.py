"""Handing over files."""

import asyncio
from collections.abc import Iterator
from itertools import compress

from pydantic import Field

from deskhand.core.effects import Effect, Read, Write
from deskhand.core.events import Delivered, Event, UserTold
from deskhand.core.files import Deliverable
from deskhand.core.orders import Verify
from deskhand.core.wording import bracketed
from deskhand.harness.tool import Eyes, Hands, Result, Tool

_WITH_FORMULAS = (".xlsx", ".xlsm")
_EXCUSE = "Mend that and deliver again. Only if the user wants it so, give the reason in `intended`."


class Deliver(Tool):
    """Hand finished files to the user. It computes formulas, checks each file and says what to mend."""

    changes = True

    paths: tuple[str, ...] = Field(min_length=1, max_length=200)
    based_on: str | None = Field(None, description="The user's file, if these are changed copies of it")
    intended: str = Field("", max_length=500, description="Why flaws that came back are to stay")

    async def effects(self, eyes: Eyes) -> list[Effect]:
        named = [path for path in self.paths if path.lower().endswith(_WITH_FORMULAS)]
        places, sources, changed = await asyncio.gather(
            eyes.places(self.paths),
            eyes.places([self.based_on] if self.based_on else []),
            asyncio.gather(*map(eyes.computer.changed, named)),
        )
        own = set(compress(named, changed))
        workbooks = (place for path, place in zip(self.paths, places, strict=True) if path in own)
        writes = (Write(place) for place in workbooks if place.undoable and place.zone != "scratch")
        return [*map(Read, places), *writes, *map(Read, sources)]

    async def run(self, hands: Hands) -> Result:
        report = await hands.perform(Verify(self.paths, self.based_on or None, bool(self.intended.strip())))
        if not (files := report.deliverables):
            return Result.of(report)
        lines = [
            f"{'Delivered' if f.verified else 'Not delivered:'} {f.path} {bracketed(f.note)}" for f in files
        ]
        if any(file.excusable and not file.verified for file in files):
            lines.append(_EXCUSE)
        # A mistyped name is the model's to mend, and no concern of the user's.
        present = tuple(file for file in files if file.verified or file.size is not None)
        events: tuple[Event, ...] = (Delivered(present), *self._owning_up(present))
        return Result("\n".join(lines), failed=not all(file.verified for file in files), events=events)

    def _owning_up(self, files: tuple[Deliverable, ...]) -> Iterator[UserTold]:
        reason = f" The agent's reason: {self.intended}" if self.intended else ""
        for file in files:
            if file.verified and file.excused:
                yield UserTold(f"{file.path} was delivered with this: {'; '.join(file.excused)}.{reason}")
