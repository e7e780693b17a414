"""Working days, by the calendars of the `holidays` library."""

from calendar import monthrange
from datetime import date, timedelta
from functools import cache
from typing import TYPE_CHECKING

from deskhand.core.errors import WrongCall
from deskhand.core.timing.timetable import Days
from deskhand.core.wording import clipped, listed

if TYPE_CHECKING:
    from holidays import HolidayBase

# A country with no make-up day in these years has given them up.
_RECENT = range(2024, 2051)


def calendar_named(name: str) -> str:
    """Its code, as it is stored."""
    if not name.strip():
        raise WrongCall("Working days need a calendar. Give a country's code, such as CN, DE or US-NY.")
    found = _holidays(name.strip().upper())
    return "-".join(filter(None, (found.country, found.subdiv)))


def first_day_from(day: date, days: Days, calendar: str) -> date:
    """The first of those days that is not before `day`."""
    while True:
        working = _working_days(calendar, day.year, day.month)
        for candidate in working[-1:] if days == "last_working" else working:
            if candidate >= day:
                return candidate
        day = (day.replace(day=1) + timedelta(days=31)).replace(day=1)


@cache
def known_until(calendar: str) -> int:
    """The library's last year. Make-up days follow no rule: they are announced a year at a time."""
    holidays = _holidays(calendar)
    if not holidays.has_substituted_holidays:
        return holidays.end_year
    announced = _holidays(calendar, tuple(_RECENT)).weekend_workdays
    return max((day.year for day in announced if day.year in _RECENT), default=holidays.end_year)


@cache
def _working_days(calendar: str, year: int, month: int) -> tuple[date, ...]:
    # A day off in January can be made up for in December, and the reverse.
    holidays = _holidays(calendar, (year - 1, year, year + 1))
    days = (date(year, month, n + 1) for n in range(monthrange(year, month)[1]))
    return tuple(filter(holidays.is_working_day, days))


@cache
def _holidays(calendar: str, years: tuple[int, ...] = ()) -> "HolidayBase":
    import holidays
    from holidays.registry import EntityLoader

    country, _, region = calendar.partition("-")
    if country not in EntityLoader.get_country_codes():
        raise WrongCall(
            f"There is no holiday calendar {clipped(calendar, 20)!r}. "
            "Give a country's code, such as CN, DE or US-NY."
        )
    regions = {name.upper(): name for name in holidays.country_holidays(country).subdivisions}
    if region and region not in regions:
        choice = f", or one of its regions: {listed(list(regions), 60)}" if regions else ""
        raise WrongCall(f"There is no holiday calendar {clipped(calendar, 20)!r}. Give {country}{choice}.")
    return holidays.country_holidays(country, subdiv=regions.get(region), years=years, expand=False)
