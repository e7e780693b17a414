"""Handing over files."""

from pydantic import Field

from deskhand.computers.computer import Computer
from deskhand.core.effects import Effect, Read
from deskhand.core.events import Delivered
from deskhand.core.orders import Verify
from deskhand.harness.tool import Hands, Result, Tool


class Deliver(Tool):
    """Check that the finished files open, and hand them to the user."""

    paths: tuple[str, ...] = Field(min_length=1, max_length=200)

    async def effects(self, computer: Computer) -> list[Effect]:
        return [Read(await computer.resolve(path)) for path in self.paths]

    async def run(self, hands: Hands) -> Result:
        report = await hands.perform(Verify(self.paths))
        if not (files := report.deliverables):
            return Result.of(report)
        lines = [
            f"{'Delivered' if file.verified else 'Not delivered:'} {file.path} ({file.note})"
            for file in files
        ]
        sound = all(file.verified for file in files)
        # A mistyped name is the model's to mend, and no concern of the user's.
        present = tuple(file for file in files if file.verified or file.size is not None)
        return Result("\n".join(lines), failed=not sound, events=(Delivered(present),))
