"""When a grant or a job ends, as people give it."""

import re
from datetime import datetime, timedelta, tzinfo

from deskhand.core.errors import WrongCall
from deskhand.core.wording import clipped

_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def end_meant(text: str, zone: tzinfo | None, now: float) -> float:
    """A span such as `30d`, a time, or a date, which lasts to its midnight. No zone means this computer's."""
    if span := re.fullmatch(r"(\d{1,4})\s*([mhdw])", text.strip().lower()):
        return now + int(span[1]) * _UNITS[span[2]]
    try:
        moment = datetime.fromisoformat(text.strip()) + timedelta(days=1 if len(text.strip()) <= 10 else 0)
        if 1971 <= moment.year <= 2999:
            return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    except (ValueError, OverflowError):
        pass
    raise WrongCall(f"{clipped(text, 60)!r} is not an end. Give a span (8h, 30d) or a date (2027-03-31).")
