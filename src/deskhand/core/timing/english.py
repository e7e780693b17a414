"""Times as the `at` command takes them, and as people write them in English and in figures."""

import re

from deskhand.core.timing.pieces import (
    AFTERNOON,
    NIGHT,
    Clock,
    Date,
    DaysAhead,
    Now,
    Offset,
    PartOfDay,
    Period,
    Piece,
    Rule,
    Shift,
    Unclear,
    Unit,
    Weekday,
    from_now,
    repeats,
)

_SMALL = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split(), 1)} | {"fifteen": 15, "twenty": 20, "thirty": 30}
_AMOUNTS = {**_NUMBERS, "a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "a quarter of an": 0.25}
_UNITS: dict[Unit, str] = {
    "second": "seconds?|secs?|s",
    "minute": "minutes?|mins?|m",
    "hour": "hours?|hrs?|h",
    "day": "days?|d",
    "week": "weeks?|w",
    "month": "months?",
    "year": "years?",
}
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_NAMED = {"noon": 12, "midday": 12, "midnight": 0, "teatime": 16}
_PARTS = {"morning": PartOfDay(0, 11), "afternoon": AFTERNOON, "evening": NIGHT, "night": NIGHT}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}

_END = r"(?![a-z])"
_MONTH = rf"(?P<month>{'|'.join(f'{name}|{name[:3]}' for name in MONTHS).lower()}|sept){_END}\.?"
_WEEKDAY = rf"({'|'.join(f'{name}|{name[:3]}' for name in WEEKDAYS).lower()}|tues|thurs?){_END}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>[12][09]\d\d)(?<!10\d\d)(?![\d:]))?"
_UNIT = f"(?:{'|'.join(_UNITS.values())}){_END}"
_SPAN = rf"(\d+(?:\.\d+)?|(?:{'|'.join(_AMOUNTS)})(?= ))( and a half)? ?({_UNIT})( and a half)?"
_SPANS = rf"(?P<spans>{_SPAN}(?:,? ?(?:and )?{_SPAN})*)(?!\d)"
_HOUR = rf"(?P<hour>\d\d?(?!\d)|(?:{'|'.join(_NUMBERS)}){_END})"
_HALF = rf"(?: ?o'?clock)?(?: ?(?P<half>[ap])\.?m{_END}\.?)?"


def _clock(match: re.Match[str], minute: int = 0, second: int = 0) -> list[Piece]:
    hour = _NUMBERS.get(match["hour"]) or int(match["hour"])
    if not match["half"]:
        digital = match["hour"].startswith("0") or match.groupdict().get("minute")
        return [Clock(hour, minute, second, "digital" if digital else "spoken")]
    if hour > 12 and match["half"] == "a":
        raise Unclear(f"has {hour} with am. Give an hour from 1 to 12.")
    return [Clock(hour if hour > 12 else hour % 12 + 12 * (match["half"] == "p"), minute, second)]


def _digital(match: re.Match[str]) -> list[Piece]:
    return _clock(match, int(match["minute"]), int(match.groupdict().get("second") or 0))


def _near_hour(match: re.Match[str]) -> list[Piece]:
    return _clock(match, {"half past": 30, "quarter past": 15, "quarter to": -15}[match[1]])


def _named_date(match: re.Match[str]) -> list[Piece]:
    month = [name[:3].lower() for name in MONTHS].index(match["month"][:3]) + 1
    return [Date(int(match["year"]) if match["year"] else None, month, int(match["day"]))]


def _date(year: str, month: str, day: str) -> list[Piece]:
    return [Date(int(year) + 2000 * (len(year) == 2), int(month), int(day))]


def _slashed(match: re.Match[str]) -> list[Piece]:
    """With a year the month is first, as `at` has it, unless it cannot be."""
    month, day = (match[2], match[1]) if int(match[1]) > 12 else (match[1], match[2])
    if match[3]:
        return _date(match[3], month, day)
    if int(day) <= 12 and int(day) != int(month):
        raise Unclear("could have the month first or the day. Name the month, as in `Mar 4`.")
    return [Date(None, int(month), int(day))]


def _weekday(match: re.Match[str]) -> list[Piece]:
    return [Weekday([name[:3].lower() for name in WEEKDAYS].index(match[2][:3]), match[1] == "next ")]


def _unit(word: str) -> Unit:
    return next(unit for unit, form in _UNITS.items() if re.fullmatch(form, word))


def _shifts(match: re.Match[str], sign: int = 1) -> list[Shift]:
    return [
        Shift(sign * ((_AMOUNTS.get(amount) or float(amount)) + 0.5 * bool(half or late_half)), _unit(unit))
        for amount, half, unit, late_half in re.findall(_SPAN, match["spans"])
    ]


def _offset(match: re.Match[str]) -> list[Piece]:
    return [Offset(int(f"{match[1]}1") * (int(match[2]) * 60 + int(match[3] or 0)))]


RULES: list[Rule] = [
    (rf"[ ,()]+|(?:at|on|the|of){_END}|(?<=\d)t(?=\d)|\.$", lambda _: []),
    (rf"(?:every|each|daily|hourly|weekly|monthly){_END}", repeats),
    (rf"now{_END}", lambda _: [Now()]),
    (rf"(?:12 ?)?(noon|midday|midnight){_END}|(teatime)", lambda m: [Clock(_NAMED[m[1] or m[2]])]),
    (_HOUR + _HALF, _clock),
    (rf"{_HOUR}[:.h'](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?!\d){_HALF}", _digital),
    (rf"(?P<hour>\d\d?)(?P<minute>\d\d)(?!\d){_HALF}", _digital),
    (rf"(?:a )?(half past|quarter past|quarter to) {_HOUR}{_HALF}", _near_hour),
    (rf"(?:in the )?({'|'.join(_PARTS)}){_END}", lambda m: [_PARTS[m[1]]]),
    (r"this (morning|afternoon|evening)|tonight", lambda m: [DaysAhead(0), _PARTS[m[1] or "night"]]),
    ("|".join(_DAYS), lambda m: [DaysAhead(_DAYS[m[0]])]),
    (rf"(next |this |){_WEEKDAY}", _weekday),
    (rf"{_MONTH} ?{_DAY}(?![\d:]| ?[ap]\.?m){_YEAR}", _named_date),
    (rf"{_DAY} ?(?:of )?{_MONTH}{_YEAR}", _named_date),
    (r"(\d\d?)(?:st|nd|rd|th)", lambda m: [Date(None, None, int(m[1]))]),
    (r"end of (?:the )?month|end of(?= (?:this|next) month)", lambda _: [Date(None, None, None)]),
    (r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)", lambda m: _date(m[1], m[3], m[4])),
    (r"(\d\d)-(\d\d)-(\d\d)(?!\d)", lambda m: _date(m[1], m[2], m[3])),
    (r"(\d\d?)\.(\d\d?)\.(\d{4}|\d\d)(?!\d)", lambda m: _date(m[3], m[2], m[1])),
    (r"(\d\d?)/(\d\d?)(?:/(\d{4}|\d\d))?(?!\d)", _slashed),
    (r"(2\d{3})(\d\d)(\d\d)(?!\d)", lambda m: _date(m[1], m[2], m[3])),
    (r"([01]\d)(\d\d)(\d{4}|\d\d)(?!\d)", lambda m: _date(m[3], m[1], m[2])),
    (rf"(this|next) (week|month|year){_END}", lambda m: [Period(_unit(m[2]), int(m[1] == "next"))]),
    (rf"next (minute|hour|day){_END}", lambda m: [Shift(1, _unit(m[1]))]),
    (rf"([+-]) ?{_SPANS}", lambda m: _shifts(m, int(f"{m[1]}1"))),
    (rf"(?:in|after) {_SPANS}", lambda m: from_now(_shifts(m))),
    (rf"{_SPANS} (from now|later|ago)", lambda m: from_now(_shifts(m, -1 if m[0].endswith("ago") else 1))),
    (rf"(?:utc|gmt|z){_END}", lambda _: [Offset(0)]),
    (r"(?:utc|gmt) ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?(?!\d| ?" + _UNIT + ")", _offset),
    (r"([+-])(0\d|1[0-4]):?([0-5]\d)(?!\d)", _offset),
]
