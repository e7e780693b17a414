"""A stated check on a file, which only Deskhand calls. It passes the gate as any read does."""

from deskhand.core.checks import FileCheck, Succeeds, parse_check
from deskhand.core.effects import Effect, Read
from deskhand.core.orders import Expect
from deskhand.harness.tool import Eyes, Hands, Result, Tool


class Check(Tool):
    modes = ()

    check: str

    async def effects(self, eyes: Eyes) -> list[Effect]:
        return [Read(await eyes.computer.resolve(self._parsed().path))]

    async def run(self, hands: Hands) -> Result:
        return Result.of(await hands.perform(Expect(self._parsed())))

    def _parsed(self) -> FileCheck:
        check = parse_check(self.check)
        assert not isinstance(check, Succeeds)
        return check
