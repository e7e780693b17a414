"""An editor made of the library's own client."""

import asyncio
from collections import deque

from acp import PROTOCOL_VERSION, RequestError
from acp import schema as s

NEVER = object()


def text(words):
    return s.TextContentBlock(text=words)


class Editor:
    """Each request takes the next of `answers`. With `NEVER` it stays open, and with none it is an error."""

    def __init__(self, workspace):
        self.cwd, self.updates, self.requests, self.answers = str(workspace), [], [], deque()
        self.withdrawn = asyncio.Event()

    def on_connect(self, agent):
        self.agent = agent

    async def begin(self, servers=(), **abilities):
        abilities = s.ClientCapabilities(**abilities)
        self.greeting = await self.agent.initialize(PROTOCOL_VERSION, client_capabilities=abilities)
        self.opened = await self.agent.new_session(self.cwd, mcp_servers=list(servers))
        self.id = self.opened.session_id
        return self

    async def load(self, task_id):
        self.updates.clear()
        self.id = task_id
        return await self.agent.load_session(self.cwd, task_id, mcp_servers=[])

    async def prompt(self, *blocks):
        blocks = [text(each) if isinstance(each, str) else each for each in blocks or ["Do the job"]]
        return (await self.agent.prompt(self.id, blocks)).stop_reason

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not (found := condition()):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        return found

    def of(self, kind):
        return [update for update in self.updates if update.session_update == kind]

    def said(self, who="agent_message"):
        return "".join(chunk.content.text for chunk in self.of(f"{who}_chunk"))

    def call(self, n):
        """As its updates have left it."""
        updates = [each for each in self.updates if getattr(each, "tool_call_id", "") == f"step-{n}"]
        return {name: value for each in updates for name, value in each.model_dump(exclude_none=True).items()}

    async def session_update(self, session_id, update, **_):
        self.updates.append(update)

    async def request_permission(self, tool_call, options, **_):
        chosen = await self._answer((tool_call, options))
        outcome = s.AllowedOutcome(option_id=chosen) if chosen else s.DeniedOutcome()
        return s.RequestPermissionResponse(outcome=outcome)

    async def create_elicitation(self, mode, **_):
        return await self._answer(mode.requested_schema)

    async def _answer(self, request):
        self.requests.append(request)
        if not self.answers:
            raise RequestError.internal_error()
        if (answer := self.answers.popleft()) is NEVER:
            try:
                await asyncio.Event().wait()
            finally:
                self.withdrawn.set()
        return answer
