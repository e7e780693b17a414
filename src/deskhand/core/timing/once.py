"""The one moment that an `at` text means."""

from datetime import datetime
from zoneinfo import ZoneInfo

from deskhand.core.errors import WrongCall
from deskhand.core.timing.zones import moment_of


def moment_meant(text: str, zone: ZoneInfo, now: float) -> float:
    try:
        reading = datetime.fromisoformat(text)
    except ValueError:
        raise WrongCall(f"{text!r} is not a time. Write it as in `2027-09-01 10:00`.") from None
    moment = reading.timestamp() if reading.tzinfo else moment_of(reading, zone)
    if moment <= now:
        raise WrongCall(f"{text!r} has passed.")
    return moment
