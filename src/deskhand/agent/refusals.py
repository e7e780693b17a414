"""Finding the connector's tool for whose sake a provider refuses every request."""

import re
from collections.abc import Awaitable, Callable

from deskhand.core.connectors import connector_in
from deskhand.core.events import Event, ModelTold, ToolLeftOut, UserTold
from deskhand.core.messages import Message, Request, ToolSpec
from deskhand.models.errors import ModelError

_ABOUT_A_TOOL = re.compile(r"schema|tool|function|parameters", re.IGNORECASE)
_POSITION = re.compile(r"(?:function_declarations|tools(?!\[0\]\.function_declarations))[.\[](\d+)")

Ask = Callable[[Request], Awaitable[object]]


async def leave_out(error: ModelError, tools: tuple[ToolSpec, ...], ask: Ask) -> list[Event]:
    """Nothing, if no such tool is to blame."""
    suspects = [spec for spec in tools if connector_in(spec.name)]
    if error.kind != "refused" or not suspects:
        return []
    if not (spec := _named(error.said, tools, suspects)) and _ABOUT_A_TOOL.search(error.said):
        spec = await _by_halves(suspects, ask)
    if not spec:
        return []
    told = (
        f"The tool {spec.name} is left out of this task, since the model's provider refuses its definition."
    )
    return [ToolLeftOut(spec.name), UserTold(told), ModelTold(told)]


def _named(said: str, tools: tuple[ToolSpec, ...], suspects: list[ToolSpec]) -> ToolSpec | None:
    words = set(re.findall(r"[\w-]+", said))
    placed = [tools[n] for n in map(int, _POSITION.findall(said)) if n < len(tools)]
    return next((spec for spec in suspects if spec.name in words or spec in placed), None)


async def _by_halves(suspects: list[ToolSpec], ask: Ask) -> ToolSpec | None:
    """With requests that hold nothing but some of the tools."""

    async def refused(some: list[ToolSpec]) -> bool:
        try:
            await ask(Request("Answer in one word.", (Message("user", "Say OK."),), tuple(some)))
        except ModelError as error:
            return error.kind == "refused"
        return False

    while len(suspects) > 1:
        half = len(suspects) // 2
        suspects = suspects[:half] if await refused(suspects[:half]) else suspects[half:]
    return suspects[0] if await refused(suspects) else None
