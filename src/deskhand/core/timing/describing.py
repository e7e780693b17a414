"""A timetable in words."""

from datetime import datetime
from typing import Literal

from deskhand.core.timing import cron
from deskhand.core.timing.timetable import Timetable
from deskhand.core.timing.zones import zone_named


def in_words(timetable: Timetable, language: Literal["en", "zh"]) -> str:
    if timetable.at is None:
        return f"{cron.parsed(timetable.text).explain()} ({timetable.zone})"
    when = datetime.fromtimestamp(timetable.at, zone_named(timetable.zone))
    return f"{when:%Y-%m-%d %H:%M} ({timetable.zone})"
