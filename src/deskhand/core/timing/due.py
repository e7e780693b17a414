"""Making a timetable from what was typed, and the times that it gives."""

import unicodedata
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache

from deskhand.core.errors import WrongCall
from deskhand.core.timing import calendars, cron
from deskhand.core.timing.once import moment_meant
from deskhand.core.timing.timetable import Days, Kind, Timetable
from deskhand.core.timing.zones import moment_of, zone_named

_LONGEST = 200
# Dates fall on the same days of the week again after 28 years.
_SEARCHED = 29 * 366 * 86400


def timetable(
    kind: Kind, text: str, zone: str, now: float, days: Days = "all", calendar: str = ""
) -> Timetable:
    """One that is due at least once after `now`."""
    if len(text) > _LONGEST:
        raise WrongCall(f"A schedule has at most {_LONGEST} characters.")
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    place = zone_named(zone)
    if kind == "at":
        if days != "all":
            raise WrongCall(
                "Only a cron schedule can be limited to working days. For one time, give its date."
            )
        return Timetable(kind, text, zone, moment_meant(text, place, now))
    made = Timetable(
        kind, text, zone, None, days, "" if days == "all" else calendars.calendar_named(calendar)
    )
    if next(times_after(made, now), None) is None:
        reason = "no date fits it" if days == "all" else "it falls on none of those working days"
        raise WrongCall(f"{text!r} would never be due: {reason}.")
    return made


def times_after(timetable: Timetable, moment: float) -> Iterator[float]:
    """Strictly after it, in order."""
    if timetable.at is not None:
        return iter([timetable.at] if timetable.at > moment else [])
    return _repeating(timetable, moment)


def _repeating(timetable: Timetable, moment: float) -> Iterator[float]:
    while (following := _next(timetable, int(moment))) is not None:
        yield (moment := following)


# Jobs that are due together mostly have the same timetable.
@lru_cache(1024)
def _next(timetable: Timetable, moment: float) -> float | None:
    zone, end = zone_named(timetable.zone), moment + _SEARCHED
    while moment < end and (match := cron.match_after(timetable.text, zone, moment)):
        day = match.date()
        if timetable.days != "all":
            day = calendars.first_day_from(day, timetable.days, timetable.calendar)
        if day == match.date():
            return match.timestamp()
        moment = max(match.timestamp(), moment_of(datetime.combine(day, time()), zone) - 1)
    return None
