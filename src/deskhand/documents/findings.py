"""What a check finds in a file, and the verdict on that."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Flaw:
    place: str
    what: str
    excusable: bool = False
    """The user may want it so, as with the placeholders of a template."""


@dataclass(frozen=True)
class Inspection:
    summary: str
    """What the file is and holds."""
    checked: tuple[str, ...] = ()
    """What was looked for."""
    flaws: tuple[Flaw, ...] = ()
    notes: tuple[str, ...] = ()
    parts: dict[str, int] = field(default_factory=dict)
    """How many it has of each thing that libraries drop, such as charts."""


@dataclass(frozen=True)
class Finding:
    ok: bool
    note: str
    excused: tuple[str, ...] = ()


def judge(
    found: Inspection, original: Inspection | None = None, *, in_place: bool = False, excuse: bool = False
) -> Finding:
    faults = [f"{flaw.place}: {flaw.what}" if flaw.place else flaw.what for flaw in found.flaws]
    return Finding(not faults, "; ".join(faults) or found.summary)
