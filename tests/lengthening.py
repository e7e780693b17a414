from deskhand.core import events as e
from deskhand.core.messages import Message, Usage
from deskhand.desk.desk import Desk


async def lengthen(task_id, turns):
    """Adds turns of two messages each, `Question N` and `Answer N`, faster than a model could."""
    async with Desk("test") as desk:
        log = await desk.open(task_id)
        events = []
        for n in range(1, turns + 1):
            events += [e.MessageSent(f"Question {n}"), e.TurnStarted(log.task.setup.model)]
            reply = Message("assistant", f"Answer **{n}**")
            seen = log.task.seq + len(events)
            events += [e.ModelReplied(reply, Usage(10, 0, 5), seen, 10), e.TurnEnded("completed")]
        await log.append(*events)
        return {each.event.text: each.seq for each in log.records if isinstance(each.event, e.MessageSent)}
