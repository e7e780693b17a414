"""This computer's time zone."""

import time
from zoneinfo import ZoneInfoNotFoundError

from deskhand.core.errors import WrongCall


def local_zone() -> str:
    """By name, since an offset does not say when the clocks change."""
    import tzlocal

    try:
        name = tzlocal.get_localzone_name()
    except (ZoneInfoNotFoundError, ValueError, OSError):
        name = None
    if name:
        return name
    if not time.timezone and not time.daylight:
        return "UTC"
    raise WrongCall("This computer's time zone has no name. Give one, such as Asia/Shanghai.")
