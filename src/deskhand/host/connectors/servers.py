"""The servers that one task uses. Each starts when it is first needed, and again after it has ended."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

import mcp_types as types
from mcp import Client

from deskhand.core.codec import Json
from deskhand.core.connectors import Connector, Offered, Survey
from deskhand.core.effects import Authenticate
from deskhand.core.errors import DeskhandError
from deskhand.core.orders import Report
from deskhand.core.rules import Rule
from deskhand.host.connectors import contents, listing
from deskhand.host.connectors.forms import MOST_FIELDS, Form
from deskhand.host.connectors.link import Link, lost
from deskhand.host.connectors.needs import DOWNLOADERS
from deskhand.host.connectors.oauth import Account
from deskhand.host.connectors.removing import Removal
from deskhand.host.site import Site

START_SECONDS = 30.0
DOWNLOAD_SECONDS = 180.0
IDLE_SECONDS = 900.0
RETRY_SECONDS = 60.0
"""A server that hung is left alone for so long, so that each call does not wait for it anew."""


@dataclass(eq=False)
class Call:
    """A request that a server has. It goes on between steps, while the user is asked."""

    report: "asyncio.Task[Report]"
    forms: "asyncio.Queue[tuple[Form, asyncio.Future[Json | None]]]" = field(default_factory=asyncio.Queue)
    asking: bool = False
    screened: bool = False
    """Fields are removed from its result, so the words of a question could not be checked."""


class Server:
    def __init__(self, site: Site, connector: Connector) -> None:
        self.connector = connector
        self.tools: dict[str, Offered] = {}
        self.restarted = False
        """It ended, with whatever it held in memory, and no result has said so yet."""
        self._site = site
        self._link = Link(site, connector, self._elicit)
        self._client: Client | None = None
        self._calls: list[Call] = []
        self._turn = asyncio.Lock()
        self._hung: tuple[float, Survey] = (0, Survey())
        self._last = self._besides = Survey()
        self._idle: asyncio.Task[None] | None = None

    async def survey(self, *, contents: bool) -> Survey:
        async with self._turn:
            if time.monotonic() < self._hung[0]:
                return self._hung[1]
            if any(call.asking for call in self._calls):  # A simple server hears nothing but the answer then.
                return self._last
            was_open = self._client is not None
            if (found := await self._survey(contents)).problem and was_open:
                self.restarted = True
                found = await self._survey(contents)
            return found

    def call(
        self, tool: Offered, arguments: Json, removing: Sequence[Rule] = (), use: Authenticate | None = None
    ) -> Call:
        removal = Removal(removing) if removing else None
        call = Call(asyncio.create_task(self._request(tool, arguments, removal, use)), screened=bool(removal))
        self._calls.append(call)
        call.report.add_done_callback(lambda _: self._calls.remove(call))
        return call

    @asynccontextmanager
    async def signing_in(self) -> AsyncIterator[Account]:
        try:
            yield await self._link.account()
        except Exception as error:
            raise DeskhandError(self._link.trouble(error)) from None

    def stay_open(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.create_task(self._close_when_idle())

    async def close(self) -> None:
        if self._idle and self._idle is not asyncio.current_task():
            self._idle.cancel()
        for call in (calls := list(self._calls)):
            call.report.cancel()
        await asyncio.gather(*(call.report for call in calls), return_exceptions=True)
        await self._disconnect()

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        self.restarted = self._client is not None
        await self.close()

    async def _disconnect(self) -> None:
        opened, self._client = self._client, None
        await self._link.close(at_once=opened is None)

    async def _survey(self, contents: bool) -> Survey:
        program = os.path.basename(self.connector.command[0]) if self.connector.command else ""
        seconds = DOWNLOAD_SECONDS if program in DOWNLOADERS and not self._client else START_SECONDS
        self.stay_open()
        try:
            async with asyncio.timeout(seconds) as limit:
                if not self._client:
                    await self._disconnect()
                    self._link = Link(self._site, self.connector, self._elicit)
                    self._client = await self._link.open()
                    contents = True
                if contents:
                    self._besides = await listing.besides_tools(self._client, self.connector.name)
                found = await listing.survey(self._client, self.connector.name, self._besides)
        except Exception as error:
            await self._disconnect()
            cause = DeskhandError(f"It did not answer in {seconds:g} s.") if limit.expired() else error
            failed = Survey(problem=self._link.trouble(cause), wants_sign_in=self._link.wants_sign_in(cause))
            if limit.expired():
                self._hung = (time.monotonic() + RETRY_SECONDS, failed)
            return failed
        self.tools = {tool.name: tool for tool in found.tools}
        left_out = self._link.mender.left_out | found.left_out
        self._last = replace(found, left_out=left_out, contents=self._link.secrets.hide(found.contents))
        return self._last

    async def _request(
        self, tool: Offered, arguments: Json, removal: Removal | None, use: Authenticate | None
    ) -> Report:
        if not (signer := self._link.signer):
            return await self._answer(tool, arguments, removal)
        try:
            if not use or use.name != self.connector.credential:
                raise DeskhandError("Its credential was not checked for this call. Call it again.")
            await signer.begin(tool.name, use)
        except DeskhandError as error:
            return Report(f"The connector {self.connector.name} was not called. {error}", "failed")
        try:
            return await self._answer(tool, arguments, removal)
        finally:
            signer.end(tool.name)

    async def _answer(self, tool: Offered, arguments: Json, removal: Removal | None) -> Report:
        link, name = self._link, self.connector.name
        try:
            if not self._client:
                raise DeskhandError("It ended before it was called. Call it again.")
            report = await contents.request(self._client, tool, arguments, removal)
        except Exception as error:
            # An error can quote the record that it is about.
            quotes = removal and not link.wants_sign_in(error)
            trouble = "What it said is withheld." if quotes else link.trouble(error)
            if lost(error):
                await self._disconnect()
                told = f"The connector {name} broke off during a call. {trouble}"
                return Report(f"{told} It starts again at the next call.", "unknown", warning=told)
            told = f"The connector {name} did not carry out the call. {trouble}"
            return Report(told, "failed", warning=told if link.wants_sign_in(error) else "")
        advice = link.advice(report.text if report.outcome == "failed" else "")
        warning = advice and f"The connector {name} may lack something. {advice}"
        text = link.secrets.hide(report.text)
        return replace(report, text=text + (warning and f"\n[{warning}]"), warning=warning)

    async def _elicit(self, params: types.ElicitRequestParams) -> types.ElicitResult:
        secrets = self._link.secrets
        message = secrets.hide(params.message)
        if isinstance(params, types.ElicitRequestURLParams):
            url = secrets.hide(params.url)
            form = Form(f"{message[:2000]}\nOpen this address yourself, if you trust it: {url[:2000]}")
        else:
            form = Form.of(message, secrets.hide_in(params.requested_schema))
        # A request from the server does not say which call it is for. Only calls that read run together.
        call = min(self._calls, key=lambda each: each.asking, default=None)
        if not call or any(each.screened for each in self._calls) or len(form.fields) > MOST_FIELDS:
            return types.ElicitResult(action="cancel")
        answer: asyncio.Future[Json | None] = asyncio.get_running_loop().create_future()
        call.forms.put_nowait((form, answer))
        call.asking = True
        try:
            content = await answer
        finally:
            call.asking = False
        if content is None:
            return types.ElicitResult(action="decline")
        wants_content = isinstance(params, types.ElicitRequestFormParams)
        return types.ElicitResult(action="accept", content=content if wants_content else None)
