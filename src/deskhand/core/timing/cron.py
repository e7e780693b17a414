"""Cron expressions. Only `cronsim` parses them."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from deskhand.core.errors import WrongCall

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FORM = "Give five fields: minute, hour, day of month, month and day of week, as in `0 9 * * 1-5`."


def parsed(text: str, start: datetime = datetime(2000, 1, 1, tzinfo=UTC)) -> CronSim:
    expression = _NICKNAMES.get(text.lower(), text)
    # cronsim would read a sixth field as seconds, where other programs read a year.
    if len(expression.split()) != 5:
        raise WrongCall(f"{text!r} is not a cron expression. {_FORM}")
    try:
        return CronSim(expression, start)
    except CronSimError as error:
        raise WrongCall(f"{text!r} is not a cron expression: {str(error).lower()}. {_FORM}") from None


def match_after(text: str, zone: ZoneInfo, moment: float) -> datetime | None:
    matches = parsed(text, datetime.fromtimestamp(moment, zone))
    # Started in an hour that comes twice, cronsim can answer with a time in the first of the two.
    return next((match for match in matches if match.timestamp() > moment), None)
