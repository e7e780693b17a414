"""Replacing the oldest messages with a summary, the user's own words and the to-do list."""

import re
from collections.abc import Callable, Sequence

from deskhand.agent.context import fixed_tokens
from deskhand.agent.prompting import prompt
from deskhand.core import tokens
from deskhand.core.codec import canonical
from deskhand.core.conversation import Entry
from deskhand.core.events import Compacted
from deskhand.core.messages import Message, ModelRef, Progress, Request, Usage
from deskhand.core.task import Task
from deskhand.models.client import Models
from deskhand.models.errors import ModelError

_INSTRUCTION = re.compile(
    r"\b(?:never|always|must|do not|don['’]t|only|from now on)\b"
    r"|不要|不得|不能|不许|别|禁止|必须|务必|始终|一律|永远|只能",
    re.IGNORECASE,
)
_SENTENCES = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_LONGEST_PASSAGE = 2000


async def compact(
    task: Task, window: int, writers: Sequence[ModelRef], models: Models, on: Callable[[Progress], None]
) -> Compacted | None:
    """None if there is nothing old enough to take out. Each of the `writers` stands in for the one before."""
    history = task.conversation.history
    room = max(tokens.compaction_point(window) - fixed_tokens(task.setup), 400)
    cut = _cut(history, min(room // 4, sum(entry.tokens for entry in history) // 3))
    if not (old := history[1 if task.conversation.summary else 0 : cut]):
        return None
    on(Progress("status", "Shortening the conversation to fit the model's window."))
    summary, usage = await _first_summary(
        old, task.conversation.summary, min(room // 6, 2000), writers, models, on
    )
    said = _kept_words([text for entry in history[:cut] for text in entry.said], summary, room // 2)
    # A quotation counts only where it is found in the user's words, and is then among those.
    summary = (
        "\n".join(line for line in summary.splitlines() if not line.startswith("> ")).strip() or "(none)"
    )
    todos = "".join(f"\n- [{todo.status}] {todo.text}" for todo in task.todos)
    words = "\n".join(f"<user>{text}</user>" for text in said)
    text = prompt("compacted", said=words, summary=summary, todos=todos and f"\nThe to-do list:{todos}")
    return Compacted(cut, text, summary, said, usage)


def _cut(history: list[Entry], kept_tokens: int) -> int:
    """Where the latest messages begin. Never at a result, which stays or goes with its call."""
    cut = len(history)
    for position in reversed(range(len(history))):
        if (kept_tokens := kept_tokens - history[position].tokens) < 0:
            break
        if history[position].message.role != "tool":
            cut = position
    return cut


def _kept_words(said: list[str], summary: str, budget: int) -> tuple[str, ...]:
    """The latest message and all that fit stay whole. Of the others, the sentences that instruct stay."""
    said = list(reversed(dict.fromkeys(reversed(said))))
    whole = set(said[-1:])
    for text in sorted(said[:-1], key=len):
        if (budget := budget - tokens.estimate(text)) >= 0:
            whole.add(text)
    quoted = [line[2:].strip() for line in summary.splitlines() if line.startswith("> ") and line[2:].strip()]
    kept: list[str] = []
    for text in said:
        rules = [sentence for sentence in _SENTENCES.split(text) if _INSTRUCTION.search(sentence)]
        kept += [text] if text in whole else [*rules, *(quote for quote in quoted if quote in text)]
    return tuple(dict.fromkeys(kept))


async def _first_summary(
    old: list[Entry],
    notes: str,
    size: int,
    writers: Sequence[ModelRef],
    models: Models,
    on: Callable[[Progress], None],
) -> tuple[str, Usage]:
    try:
        return await _summary(old, notes, size, writers[0], models, on)
    except ModelError as error:
        if len(writers) == 1:
            raise
        on(Progress("status", f"{writers[0]} could not write the summary, so {writers[1]} does. {error}"))
        return await _first_summary(old, notes, size, writers[1:], models, on)


async def _summary(
    old: list[Entry], notes: str, size: int, writer: ModelRef, models: Models, on: Callable[[Progress], None]
) -> tuple[str, Usage]:
    """Written over as many requests as the writer's own window calls for."""
    size = min(size, writer.window // 8)
    system, usage = prompt("summary", words=size // 2), Usage()
    room = tokens.compaction_point(writer.window) * 3 // 4 - tokens.estimate(system) - size
    passages = [_passage(entry, min(room // 2, _LONGEST_PASSAGE)) for entry in old]
    while passages:
        count = _fitting(passages, room)
        text = f"Notes so far:\n{notes or '(none)'}\n\nThe record:\n" + "\n\n".join(passages[:count])
        request = Request(system, (Message("user", text),), tokens=tokens.estimate(system + text))
        try:
            reply = await models.reply(
                writer, request, lambda event: on(event) if event.kind == "retry" else None
            )
        except ModelError as error:
            if error.kind != "overflow" or count == 1:
                raise
            room = min(room, tokens.estimate(text)) // 2
            continue
        notes, usage = tokens.head(reply.message.text, size * 2), usage + reply.usage
        del passages[:count]
    return notes, usage


def _fitting(passages: list[str], room: int) -> int:
    for count, passage in enumerate(passages):
        if (room := room - tokens.estimate(passage)) < 0:
            return max(count, 1)
    return len(passages)


def _passage(entry: Entry, most: int) -> str:
    message = entry.message
    calls = (f"{call.tool} {canonical(call.arguments).decode()}" for call in message.calls)
    text = "\n".join([f"[{message.role}] {message.text}", *calls])
    if tokens.estimate(text) <= most:
        return text
    return f"{tokens.head(text, most * 2 // 3)}\n[…]\n{tokens.tail(text, most // 3)}"
