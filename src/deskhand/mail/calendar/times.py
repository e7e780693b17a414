"""Dates and times as the model gives and reads them. A date alone is a whole day."""

from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from deskhand.core.errors import WrongCall
from deskhand.core.wording import clipped

DAY = timedelta(days=1)


def zone_named(name: str | None) -> tzinfo:
    """None is this computer's."""
    if not name:
        return _local_zone()
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise WrongCall(f"{clipped(name, 80)!r} is not a time zone, such as Asia/Shanghai.") from None


def parsed(text: str, zone: tzinfo) -> date:
    text = text.strip()
    try:
        when = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
    except ValueError:
        when = date.min
    if not 1900 <= when.year < 3000:
        raise WrongCall(f"{clipped(text, 80)!r} is not a date (2027-03-31) or a time (2027-03-31T09:30).")
    return instant(when, zone).astimezone(zone) if isinstance(when, datetime) else when


def instant(when: date, zone: tzinfo) -> datetime:
    """`zone` is for what has none of its own: a day, or a time that is the same on every clock."""
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def spelled(when: date, zone: tzinfo) -> str:
    if not isinstance(when, datetime):
        return when.isoformat()
    return instant(when, zone).astimezone(zone).isoformat(timespec="seconds" if when.second else "minutes")


def span(start: date, end: date, zone: tzinfo) -> str:
    if not isinstance(start, datetime):
        last = f" to {end - DAY:%a %Y-%m-%d}" if instant(end, zone) > instant(start + DAY, zone) else ""
        return f"{start:%a %Y-%m-%d}{last}, all day"
    first, until = (instant(each, zone).astimezone(zone) for each in (start, end))
    day = "" if first.date() == until.date() else f"{until:%a %Y-%m-%d} "
    return f"{first:%a %Y-%m-%d %H:%M} to {day}{until:%H:%M}"


def _local_zone() -> tzinfo:
    from tzlocal import get_localzone_name

    try:
        return ZoneInfo(get_localzone_name() or "UTC")
    except (KeyError, ValueError):
        raise WrongCall("This computer's time zone has no name. Give `time_zone`.") from None
