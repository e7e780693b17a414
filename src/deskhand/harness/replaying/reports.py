"""What became of every item, in words."""

import re
from collections import Counter

from deskhand.core.replays import Item, ItemState, Replay
from deskhand.core.task import Task
from deskhand.core.wording import as_code, clipped, counted
from deskhand.harness.replaying.standing import leftovers, note_of, states

NAMES: dict[ItemState, str] = {
    "unsettled": "for you to settle",
    "failed": "failed",
    "out_of_scope": "out of scope",
    "running": "under way",
    "pending": "not begun",
    "undone": "undone",
    "done": "done",
    "skipped": "skipped",
}
"""What needs attention comes first, since a notice shows only the start."""


def label(item: Item) -> str:
    return clipped(" ".join(", ".join(f"{k}={clipped(v, 60)}" for k, v in item.values.items()).split()), 200)


def report(task: Task, replay: Replay) -> str:
    batch, found = replay.batch, states(task, replay)
    counts = Counter(found)
    tally = ", ".join(f"{counts[state]:,} {name}" for state, name in NAMES.items() if counts[state])
    order = sorted(range(len(found)), key=lambda n: list(NAMES).index(found[n]))
    parts = [
        f"/{batch.skill}, {counted(len(found), 'item')}: {tally}.",
        "\n".join(_entry(task, replay, n + 1, found[n]) for n in order),
    ]
    if counts["unsettled"]:
        how = f"`deskhand skill settle {task.id} ITEM --done` or `--not-done`"
        parts.append(f"An item that was cut halfway is never repeated by itself. Look, then say: {how}.")
    if replay.proposal and replay.accepted is None:
        parts.append(f"A repair of the skill is proposed. `deskhand skill repair {task.id}` shows it.")
    return "\n\n".join(parts)


def final(task: Task) -> str:
    """The report, if it is the last thing that the task has said."""
    return task.reply if task.replay and task.replay.ended and task.replay.resumable else ""


def with_report(reason: str, task: Task | None) -> str:
    return f"{reason}\n\n{final(task)}" if task and final(task) else reason


def failure(task: Task, replay: Replay) -> str:
    """Why the run does not count as completed, if it does not."""
    found = states(task, replay)
    if replay.stopped and (outcome := replay.attempts[replay.passed].outcome):
        return f"The run stopped at item {replay.passed}. {outcome.note}"
    if unsettled := found.count("unsettled"):
        return f"Items for you to settle: {unsettled:,}."
    return "" if {"done", "skipped"} & {*found} else "No item could be done."


def _entry(task: Task, replay: Replay, n: int, state: ItemState) -> str:
    item, attempt = replay.batch.items[n - 1], replay.attempts.get(n)
    note = note_of(attempt, state)
    if attempt and state == "failed" and leftovers(task, attempt):
        note += " Its changes to files are put back when the task is resumed."
    name = f"Item {n}{f' (row {item.row})' * bool(item.row)} {as_code(label(item))}".rstrip()
    return f"- {name}: {NAMES[state]}. {_inert(note)}".rstrip()


def _inert(note: str) -> str:
    """It quotes values and pages, which must not become links or markup."""
    return re.sub(r"[`*<\[\\]", r"\\\g<0>", " ".join(note.split()))
