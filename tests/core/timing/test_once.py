"""What an `at` text means."""

from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from deskhand.core.errors import WrongCall
from deskhand.core.timing.due import times_after, timetable

WEDNESDAY = "2027-03-10T14:00+08:00"

# Each line is a time, and then the texts that mean it when said at WEDNESDAY in Shanghai.
MEANINGS = """
2027-03-10 14:00:01 | now | 现在
2027-03-10 14:00:30 | in 30 seconds | 30秒后
2027-03-10 14:15 | in a quarter of an hour | 一刻钟后 | 十五分钟以后 | 再过15分钟 | +15m
2027-03-10 14:30 | in half an hour | now + 30 minutes | 半小时后 | 半个小时之后 | 半個鐘頭後 | 下午两点半
2027-03-10 15:00 | now + 1 hour | NOW+1HOUR | in an hour | 1 hour from now | now next hour | 3pm | 1500
2027-03-10 15:30 | in 1h30m | in an hour and a half | in 1.5 hours | 一个半小时后 | 1小时30分钟后
2027-03-10 16:00 | teatime | 4 p.m. | 4 o'clock this afternoon | 8:00 UTC | 16点整 | 一百二十分钟后
2027-03-10 16:45 | quarter to 5 pm | 下午四点三刻 | 下午差一刻五点 | 下午5点差15分 | 4.45pm | 445pm
2027-03-10 20:05 | tonight at 8:05 | 今晚八点零五分 | 晚上8点05 | 晚上20:05 | wednesday 20:05
2027-03-11 00:00 | midnight | 12am | tonight at midnight | 今晚12点 | 今天24:00 | 明天凌晨12点 | 今晚零点
2027-03-11 01:00 | 1am tomorrow | 今晚1点 | 凌晨一点 | 1:00 | 明天01点
2027-03-11 09:00 | 明天上午9点 | 明天上午９点 | 明早九点 | 明天 9 点 | tomorrow at 9 | nine tomorrow morning
2027-03-11 09:15 | tomorrow 09:15 | 09:15 tomorrow | 09:15 | 明天０９：１５ | 明天早上九点一刻 | 0915
2027-03-11 12:00 | noon | 12pm | 12 noon tomorrow | 明天中午 | 明天中午12点 | 明天上午12点
2027-03-11 14:00 | tomorrow | now + 1 day | 14:00 | in 24 hours | 明天中午两点
2027-03-12 09:00 | friday 9am | next Fri 9am | the day after tomorrow at 9 | 后天9点 | 周五九点 | 本周五9点
2027-03-13 16:00 | 4pm + 3 days | in three days at 4pm | 三天后下午4点 | 大后天16:00 | 周六十六点
2027-03-13 09:00 | 9am + 3 days | 9am Mar 14 - 1 day
2027-03-14 10:00 | 周日10点 | 这个星期天上午十点 | 礼拜天10时
2027-03-15 09:00 | monday next week 9am | next week on Monday at 9 | 下周一9点 | the 15th at 9am | 15号9点
2027-03-17 14:00 | next week | now + 1 week | next wednesday | 一周后 | 下周
2027-03-17 15:30 | 下周三下午三点半 | 下週三下午３點半 | 下个星期三15:30 | half past 3 pm next week
2027-03-24 09:00 | 下下周三9点 | 两个星期后上午9点
2027-03-31 18:00 | end of the month 6pm | 月底18点 | 本月底下午6点 | 3月底18点
2027-04-01 09:00 | 下个月1号9点 | 1号9点 | 1st of next month 9am | 04/01/2027 9:00
2027-07-31 10:00 | 10am Jul 31 | July 31st, 2027 at 10am | 31 Jul 10:00 | Sat 31 July 10am | Jul 31 1000
2027-07-31 10:00 | 10:00 073127 | 10:00 07312027 | 10:00 07/31/27 | 10:00 31.07.27 | 10:00 27-07-31
2027-07-31 10:00 | 31/7 10:00 | 7/31 10am | 31/07/2027 10:00 | 20270731 10:00 | 2027/7/31 10:00
2027-09-01 10:00 | 2027-09-01 10:00 | 2027-09-01T10:00:00 | 2027-09-01T02:00:00.000Z | 9月1日10点
2027-09-01 10:00 | 2027-08-31T22:00-04:00 | 二〇二七年九月一日上午十点 | 9月1号（周三）10点 | Sep 1 3am UTC+1
2027-09-01 10:00:30 | 2027-09-01 10:00:30 | 2027年9月1日10时0分30秒
2027-09-10 14:00 | now + 6 months | 半年后 | 六个月后
2028-02-29 09:00 | Feb 29 9am | 明年2月底9点
2028-03-01 09:00 | 9am Mar 1 | 明年3月1日9点
"""

REFUSALS = """
has passed | today 9am | 2020-01-01 10:00 | yesterday | 2 hours ago | now - 1 hour | 本周一9点 | Mar 10 9am
could be 03:00 or 15:00 | tomorrow at 3 | 明天三点
could be 08:30 or 20:30 | 八点半 | half past eight
names no hour | tomorrow morning | 明天下午 | tonight
month first or the day | 3/4 10:00
more than one | 9am 10am | tomorrow Jul 31 | in 1 hour 15 | today tomorrow | monday next month
2027-07-31 is a Saturday | Friday Jul 31 10am
date that does not exist | Feb 30 | 2027-02-29 10:00 | 13月1日9点 | 下个月31号9点 | 0号9点
time of day that does not exist | 25:00 | 9:60 | 24:01
not in that part of the day | 上午15点 | 9am tonight
13 with am | 13am
Use cron | every day at 9 | 每天9点
not understood from 'est' | 9am EST
not understood | soon | 农历八月十五 | 9-10am | 0 9 * * * | 一百五分钟后 | 2 hours | in 1h15
Give whole days | 半个月后 | in 1.5 days
100 years | now + 101 years | now + 99999999999999999999 days | 9999-12-31 23:59
names no time | | at
"""


def rows(table):
    cells = ([cell.strip() for cell in line.split("|")] for line in table.strip().splitlines())
    return [(text, first) for first, *texts in cells for text in texts]


def meant(text, now=WEDNESDAY, zone="Asia/Shanghai"):
    made = timetable("at", text, zone, datetime.fromisoformat(now).timestamp())
    return datetime.fromtimestamp(made.at, ZoneInfo(zone)).isoformat(" ")


def outcome(text):
    try:
        return meant(text).removesuffix("+08:00").removesuffix(":00")
    except WrongCall as refusal:
        return str(refusal)


def test_it_takes_what_the_at_command_takes_and_what_people_type():
    assert [(text, outcome(text)) for text, time in rows(MEANINGS) if outcome(text) != time] == []


def test_what_is_unclear_or_past_is_refused_with_the_cause():
    assert [(text, outcome(text)) for text, cause in rows(REFUSALS) if cause not in outcome(text)] == []
    assert "at most 200" in outcome("1" * 100_000)


@pytest.mark.parametrize(
    ("now", "text", "expected"),
    [
        ("2027-03-13T12:00-05:00", "tomorrow 2:30", "2027-03-14 03:00:00-04:00"),
        ("2027-03-13T12:00-05:00", "now + 1 day", "2027-03-14 12:00:00-04:00"),
        ("2027-03-13T12:00-05:00", "now + 24 hours", "2027-03-14 13:00:00-04:00"),
        ("2027-11-06T12:00-04:00", "tomorrow 1:30", "2027-11-07 01:30:00-04:00"),
        ("2027-11-06T12:00-04:00", "2027-11-07 01:30 -05:00", "2027-11-07 01:30:00-05:00"),
        ("2027-11-07T01:30-04:00", "now + 1 hour", "2027-11-07 01:30:00-05:00"),
        ("2027-11-07T01:10-05:00", "in 10 minutes", "2027-11-07 01:20:00-05:00"),
        ("2027-01-31T09:00-05:00", "next month", "2027-02-28 09:00:00-05:00"),
        ("2027-01-31T00:30-05:00", "1 at night", "2027-01-31 01:00:00-05:00"),
        ("2027-01-31T09:00-05:00", "北京时间明天9点", "2027-01-31 20:00:00-05:00"),
    ],
)
def test_changes_of_the_clocks_and_the_ends_of_days_and_months(now, text, expected):
    assert meant(text, now, "America/New_York") == expected


def test_it_is_due_once_at_what_it_meant_when_it_was_saved():
    made = timetable("at", "in 1 hour", "UTC", 1_800_000_000.7)

    assert list(times_after(made, 1_800_003_000)) == [1_800_003_600]
    assert list(times_after(made, 1_800_003_600)) == []


def test_any_time_written_out_is_read_back():
    random = Random(1)
    for _ in range(200):
        when = datetime.fromisoformat(WEDNESDAY) + timedelta(minutes=random.randrange(1, 5_000_000))
        part = "上午" if when.hour < 12 else "下午"
        texts = [f"{when:%Y-%m-%d %H:%M}", f"{when:%I:%M %p %b %d %Y}", f"{when:%A, %d %B %Y at %H%M}"]
        if 0 < when.hour < 20:
            texts.append(f"{when.year}年{when.month}月{when.day}日{part}{when:%I}点{when.minute}分")
        assert {meant(text) for text in texts} == {when.isoformat(" ")}, texts


def test_any_jumble_is_a_time_to_come_or_a_refusal():
    random, texts = Random(2), [text for text, _ in rows(MEANINGS) + rows(REFUSALS)]
    taken = 0
    for _ in range(3000):
        first, second = random.sample(texts, 2)
        text = first[: random.randint(0, 20)] + random.choice(["", " "]) + second[-random.randint(0, 20) :]
        if not (said := outcome(text)).startswith(("'", '"')):
            taken += 1
            assert said > "2027-03-10 14:00", text
    assert taken > 100
