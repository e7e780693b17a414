"""Times as people write them in Chinese."""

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

WEEKDAYS = "一二三四五六日"
SIMPLIFIED = str.maketrans("點時後週禮個鐘號兩這現過鍾裡頭", "点时后周礼个钟号两这现过钟里头")

_FIGURES = str.maketrans("〇零一二两三四五六七八九", "001223456789")
_MORNING = PartOfDay(1, 12)
_PARTS = {
    "凌晨": PartOfDay(0, 6),
    **dict.fromkeys(("早上", "早晨", "清晨", "上午", "早"), _MORNING),
    "中午": PartOfDay(11, 14),
    "下午": AFTERNOON,
    "傍晚": PartOfDay(16, 20),
    **dict.fromkeys(("晚上", "晚间", "夜里", "夜间", "深夜", "半夜", "午夜", "晚", "夜"), NIGHT),
}
_AHEAD = {"前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_PERIODS = {"上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_UNITS: dict[str, Unit] = {
    **dict.fromkeys(("秒钟", "秒"), "second"),
    **dict.fromkeys(("分钟", "分", "刻钟"), "minute"),
    **dict.fromkeys(("小时", "钟头"), "hour"),
    **dict.fromkeys(("天", "日"), "day"),
    **dict.fromkeys(("周", "星期", "礼拜"), "week"),
    "月": "month",
    "年": "year",
}

_N = r"(?:\d++|[〇零一二两三四五六七八九十百]++)"
_WEEK = "(?:周|星期|礼拜)"
_PERIOD = "(下下|[上这本下])个?"
_WEEKDAY = rf"([{WEEKDAYS}天]|[1-7](?![\d:点时]))"
_SPAN = rf"(\d++\.\d++|{_N}|(?=半)) ?个?(半?)个?({'|'.join(_UNITS)})"
_SPANS = rf"(?P<spans>(?:{_SPAN} ?)+)"


def _number(text: str) -> int:
    figures = text.translate(_FIGURES)
    if figures.isdecimal():
        return int(figures)
    # 一百五 is left out: it is said for 150, and reads as 105.
    if not (match := re.fullmatch(r"(?:(\d)百(?![1-9]$)0?)?(?:(\d?)(十))?(\d?)", figures)):
        raise Unclear(f"has {text}, which is not understood as a number. Write it in figures.")
    return int(match[1] or 0) * 100 + int(match[2] or bool(match[3])) * 10 + int(match[4] or 0)


def _minutes(text: str | None) -> int:
    named = {"半": 30, "一刻": 15, "1刻": 15, "三刻": 45, "3刻": 45, "整": 0, "钟": 0}
    return 0 if not text else named[text] if text in named else _number(text.rstrip(" 分"))


def _clock(match: re.Match[str]) -> list[Piece]:
    minute = _minutes(match["past"]) - _minutes(match["before"] or match["to"])
    hour, second = _number(match["hour"]), _number(match["second"] or "0")
    return [Clock(hour, minute, second, "digital" if match["hour"].startswith("0") else "spoken")]


def _date(match: re.Match[str]) -> list[Piece]:
    year, month, day = (_number(match[n]) if match[n] else None for n in (1, 2, 3))
    return [Date(year + 2000 if year is not None and year < 100 else year, month, day)]


def _weekday(name: str) -> Weekday:
    return Weekday(int(name) - 1 if name.isdecimal() else WEEKDAYS.index(name.replace("天", "日")))


def _shifts(match: re.Match[str]) -> list[Piece]:
    shifts = []
    for amount, half, unit in re.findall(_SPAN, match["spans"]):
        count = (float(amount) if "." in amount else _number(amount or "0")) + 0.5 * bool(half)
        shifts.append(Shift(count * (15 if unit == "刻钟" else 1), _UNITS[unit]))
    return from_now(shifts)


_MINUTES = rf"[一三13]刻|{_N} ?分"

RULES: list[Rule] = [
    ("[的在于、。]", lambda _: []),
    ("每", repeats),
    ("现在|马上|立即|立刻", lambda _: [Now()]),
    ("北京时间", lambda _: [Offset(8 * 60)]),
    ("正午|中午$", lambda _: [Clock(12)]),
    ("午夜$", lambda _: [Clock(24)]),
    ("|".join(_PARTS), lambda m: [_PARTS[m[0]]]),
    ("(大后|[前昨今明后])[天日]", lambda m: [DaysAhead(_AHEAD[m[1]])]),
    ("([昨今明])(早上|晚上|[早晚夜])", lambda m: [DaysAhead(_AHEAD[m[1]]), _PARTS[m[2]]]),
    ("([去今明后])年", lambda m: [Period("year", _AHEAD[m[1]])]),
    (f"{_PERIOD}月", lambda m: [Period("month", _PERIODS[m[1]])]),
    (f"{_PERIOD}月?月[底末]", lambda m: [Period("month", _PERIODS[m[1]]), Date(None, None, None)]),
    (f"{_PERIOD}{_WEEK}", lambda m: [Period("week", _PERIODS[m[1]])]),
    (f"{_PERIOD}{_WEEK}{_WEEKDAY}", lambda m: [Period("week", _PERIODS[m[1]]), _weekday(m[2])]),
    (f"{_WEEK}{_WEEKDAY}", lambda m: [_weekday(m[1])]),
    (f"(?:(?:({_N}) ?年 ?)?({_N}) ?月 ?)?(?:({_N}) ?[日号]|月?(?<=月)[底末])", _date),
    (
        rf"(?:差(?P<before>{_MINUTES}))?(?P<hour>{_N}) ?[点时]"
        rf"(?:差(?P<to>{_MINUTES})| ?(?P<past>[半整钟]|{_MINUTES}|{_N}(?![月日号年:/-])))?"
        rf"(?: ?(?P<second>{_N})秒)?",
        _clock,
    ),
    (f"过?{_SPANS}[之以]?后", _shifts),
    (f"再?过 ?{_SPANS}", _shifts),
]
