"""What a parent gets back from a child that has ended."""

from collections.abc import Iterator
from dataclasses import replace

from deskhand.core.files import FileChange, in_brief, net
from deskhand.core.orders import Report
from deskhand.core.task import Task
from deskhand.core.wording import bracketed, listed


def report_of(child: Task) -> Report:
    files = net(_changes(child))
    lines = [child.reply]
    if child.ending and child.state != "completed":
        lines = [f"[It {'failed' if child.state == 'failed' else 'was stopped'}. {child.ending.reason}]"]
        lines += [f"Its last words: {child.reply}"] if child.reply else []
    if files:
        lines.append(f"[It {listed(in_brief(files), 30)}.]")
    lines += [
        f"[UNVERIFIED: {f.path} {bracketed(f.note)}]" for f in child.deliverables.values() if not f.verified
    ]
    passed = [check.text for check in child.checks.values() if check.passed]
    text = "\n".join(filter(None, lines))
    return Report(
        text, "done" if child.state == "completed" else "failed", files=files, verified=listed(passed)
    )


def _changes(child: Task) -> Iterator[FileChange]:
    for step in child.steps:
        yield from step.held.files if step.held else ()
        confirmed = bool(step.held) or step.by.kind == "user"
        for file in step.ended.files if step.ended else ():
            yield replace(file, lost=False) if confirmed else file
