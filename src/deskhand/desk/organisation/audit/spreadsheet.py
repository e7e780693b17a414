"""Findings as CSV, in which no cell can be taken for a formula."""

import csv
import io
import re
from datetime import UTC, datetime

from deskhand.core.events import Actor
from deskhand.desk.organisation.audit.search import AuditPage, Finding
from deskhand.store.words import storable

_COLUMNS = (
    "time", "kind", "person", "asked_through", "identity", "device", "login", "tool", "subject", "objects",
    "outcome", "rules", "approver", "approved_through", "verified", "why", "account", "task", "step", "title",
    "deleted_by_owner",
)  # fmt: skip
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
_LONGEST_CELL = 32_000


def as_csv(page: AuditPage) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    gaps = ({"kind": "gap", "subject": each} for each in page.gaps)
    writer.writerows([_cell(gap.get(name, "")) for name in _COLUMNS] for gap in gaps)
    writer.writerows([*map(_cell, _row(each))] for each in page.findings)
    return text.getvalue().encode("utf-8-sig")


def through(actor: Actor | None) -> str:
    return " ".join(filter(None, (actor.channel, actor.device, actor.token))) if actor else ""


def _row(finding: Finding) -> tuple[str, ...]:
    x, more = finding.action, [f"and {finding.more_objects} more"] * bool(finding.more_objects)
    objects = [*(f"{each.kind}: {each.name}" for each in x.objects), *more]
    return (
        datetime.fromtimestamp(x.at, UTC).isoformat(timespec="milliseconds"),
        *(x.kind, x.asked_by.name, through(x.asked_by), x.identity, x.device, x.login, x.tool, x.subject),
        *("\n".join(objects), x.outcome, "\n".join(x.rules)),
        *(x.approver.name if x.approver else "", through(x.approver), x.verified, x.why),
        *(finding.account, x.task, str(x.step or ""), x.title, "yes" * finding.hidden),
    )


def _cell(text: str) -> str:
    """Where semicolons part the cells, a spreadsheet begins a new one after each, and after a line's end."""
    return _FORMULA.sub(r"\1'", storable(text)[:_LONGEST_CELL])
