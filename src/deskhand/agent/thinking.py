"""Getting the model's next reply on record: compacting first, and falling back where that helps."""

from dataclasses import dataclass, replace

from deskhand.agent import context
from deskhand.agent.compaction import compact
from deskhand.core import tokens
from deskhand.core.errors import DeskhandError
from deskhand.core.events import SYSTEM, Actor, Compacted, Event, ModelChanged, ModelReplied, UserTold
from deskhand.core.messages import ModelRef, Request
from deskhand.core.task import Turn
from deskhand.models.client import Models
from deskhand.models.errors import ModelError
from deskhand.store.tasklog import TaskLog

_MOST_COMPACTIONS = 3
_NO_ROOM = (
    "The conversation does not fit the window of {} ({:,} tokens), and cannot be made shorter. "
    "Choose a model with a larger window, or start a new task with a shorter message."
)


@dataclass
class Thinker:
    log: TaskLog
    models: Models
    fallback: ModelRef | None = None
    summariser: ModelRef | None = None
    _compactions: int = 0
    """Since the last reply."""

    async def think(self, turn: Turn) -> list[Event]:
        """What to record next. It appends nothing itself, so it can be cancelled at any point."""
        task, seen = self.log.task, self.log.task.seq
        request = context.build(task)
        crowded = request.tokens + task.conversation.correction >= tokens.compaction_point(turn.model.window)
        try:
            if crowded and (compacted := await self._make_room(turn.model, request)):
                return [compacted]
            reply = await self.models.reply(turn.model, request, self.log.stream)
        except ModelError as error:
            return await self._instead(error, turn.model, request)
        self._compactions = 0
        warnings = [*reply.warnings]
        if reply.cut and not reply.message.calls:
            warnings.append("The reply was cut off at the model's output limit.")
        told = (UserTold(text) for text in warnings if text not in task.warnings)
        return [ModelReplied(reply.message, reply.usage, seen, request.tokens), *told]

    async def compacted(self, model: ModelRef) -> Compacted | None:
        writers = list(dict.fromkeys(filter(None, (self.summariser, model))))
        return await compact(self.log.task, model.window, writers, self.models, self.log.stream)

    async def _instead(self, error: ModelError, model: ModelRef, request: Request) -> list[Event]:
        if error.kind == "overflow":
            narrower = replace(model, window=min(model.window, error.window or model.window))
            if compacted := await self._make_room(narrower, request):
                return [compacted] if narrower == model else [ModelChanged(narrower), compacted]
            raise NoRoom(_NO_ROOM.format(model, narrower.window))
        if error.kind == "filtered" or not self.fallback or str(self.fallback) == str(model):
            raise error
        return [ModelChanged(self.fallback), UserTold(f"Going on with {self.fallback}. {error}")]

    async def _make_room(self, model: ModelRef, request: Request) -> Compacted | None:
        if self._compactions == _MOST_COMPACTIONS:
            raise NoRoom(_NO_ROOM.format(model, model.window))
        if not (compacted := await self.compacted(model)):
            return None
        self._compactions += 1
        removed = sum(entry.tokens for entry in self.log.task.conversation.history[: compacted.cut])
        size = request.tokens - removed + tokens.estimate(compacted.text)
        if size >= max(request.tokens, tokens.compaction_point(model.window)):
            raise NoRoom(_NO_ROOM.format(model, model.window))
        return compacted


class NoRoom(DeskhandError):
    pass


def actor_of(events: list[Event], turn: Turn) -> Actor:
    return Actor("model", str(turn.model)) if isinstance(events[0], ModelReplied) else SYSTEM
