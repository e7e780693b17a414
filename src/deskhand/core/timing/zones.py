"""Time zones by name, and what a reading of the clock means on the days when clocks change."""

from datetime import datetime, timedelta, tzinfo
from difflib import get_close_matches
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from deskhand.core.errors import WrongCall
from deskhand.core.wording import clipped


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise WrongCall(
            f"{clipped(name, 60)!r} is not a time zone. Give a name such as {_nearest(name[:60])}."
        ) from None


def _nearest(name: str) -> str:
    by_city = {zone.rpartition("/")[2].lower(): zone for zone in sorted(available_timezones())}
    close = get_close_matches(name.rpartition("/")[2].lower(), by_city, n=1, cutoff=0.8)
    return by_city[close[0]] if close else "Asia/Shanghai or America/New_York"


def moment_of(reading: datetime, zone: tzinfo) -> float:
    """As in cron: a time that comes twice is the first, and one that is skipped is the end of the gap."""
    while True:
        moment = reading.replace(tzinfo=zone, fold=0).timestamp()
        if reading_at(moment, zone) == reading:
            return moment
        reading = reading.replace(second=0) + timedelta(minutes=1)


def reading_at(moment: float, zone: tzinfo) -> datetime:
    return datetime.fromtimestamp(moment, zone).replace(tzinfo=None, fold=0)
