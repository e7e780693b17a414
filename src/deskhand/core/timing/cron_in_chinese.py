"""A cron expression in Chinese, from the values that `cronsim` found. It has the English itself."""

from collections.abc import Callable, Iterable
from itertools import groupby

from cronsim import CronSim

from deskhand.core.timing.chinese import WEEKDAYS

_MOST_TIMES = 6


def days_of(cron: CronSim) -> str:
    """Empty for every day."""
    dates, weekdays = _dates(cron), _weekdays(cron)
    months = _runs(cron.months, "{}月".format) if len(cron.months) < 12 else ""
    if not (dates and weekdays) and not cron.day_and:
        dates = weekdays = ""
    month = f"每年{months}" if months else "每月"
    if dates and weekdays:
        return f"{month}{dates}（须是{weekdays}）" if cron.day_and else f"{month}的{dates}以及{weekdays}"
    if dates or any(isinstance(each, tuple) for each in cron.weekdays if weekdays):
        return month + (dates or weekdays)
    if months:
        return f"{month}的每{weekdays or '天'}"
    return weekdays and f"每{weekdays}"


def times_of(cron: CronSim) -> str:
    hours, minutes = sorted(cron.hours), sorted(cron.minutes)
    if len(hours) * len(minutes) <= _MOST_TIMES:
        return "、".join(f"{hour:02}:{minute:02}" for hour in hours for minute in minutes)
    if step := _step(minutes, 60):
        within = "每分钟" if step == 1 else f"每 {step} 分钟"
    else:
        within = "每小时整点" if minutes == [0] else f"每小时的第 {_runs(minutes, str)} 分"
    if len(hours) == 24:
        return within
    if len(minutes) == 1 and (step := _step(hours, 24)):
        return f"从 00:{minutes[0]:02} 起每 {step} 小时"
    if hours == list(range(hours[0], hours[-1] + 1)):
        return f"{hours[0]:02}:{minutes[0]:02} 至 {hours[-1]:02}:{minutes[-1]:02} {within}"
    return f"{_runs(hours, '{}点'.format)}，{within}"


def _dates(cron: CronSim) -> str:
    numbers = [day for day in cron.days if day > 0]
    if len(numbers) == 31:
        return ""
    last = {CronSim.LAST: "最后一天", CronSim.LAST_WEEKDAY: "最后一个非周末的日子"}
    return _joined(_runs(numbers, "{}日".format), *(name for day, name in last.items() if day in cron.days))


def _weekdays(cron: CronSim) -> str:
    weekly = {(day - 1) % 7 for day in cron.weekdays if isinstance(day, int)}
    if len(weekly) == 7:
        return ""
    monthly = sorted({(each[1], (each[0] - 1) % 7) for each in cron.weekdays if isinstance(each, tuple)})
    return _joined(
        _runs(weekly, lambda day: f"周{WEEKDAYS[day]}"),
        *(f"{'最后一' if nth == CronSim.LAST else f'第{nth}'}个周{WEEKDAYS[day]}" for nth, day in monthly),
    )


def _step(values: list[int], whole: int) -> int:
    """0 unless they are evenly spaced all the way round, which `*/7` is not."""
    step = whole // len(values)
    return step if len(values) > 1 and values == list(range(0, whole, step)) and not whole % step else 0


def _runs(values: Iterable[int], name: Callable[[int], str]) -> str:
    parts = []
    for _, pairs in groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
        run = [name(value) for _, value in pairs]
        parts += [f"{run[0]}至{run[-1]}"] if len(run) > 2 else run
    return _joined(*parts)


def _joined(*parts: str) -> str:
    return "、".join(filter(None, parts))
