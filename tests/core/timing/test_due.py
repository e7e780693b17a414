"""When a repeating schedule is due, and how it reads."""

from datetime import datetime
from itertools import islice, takewhile
from random import Random
from zoneinfo import ZoneInfo

import pytest

from deskhand.core.errors import WrongCall
from deskhand.core.timing.calendars import known_until
from deskhand.core.timing.describing import caveats, in_words
from deskhand.core.timing.due import times_after, timetable

NEW_YORK, SHANGHAI = "America/New_York", "Asia/Shanghai"
CHANGES = [
    (NEW_YORK, "2027-03-14"),
    (NEW_YORK, "2027-11-07"),
    ("Europe/Berlin", "2027-10-31"),
    ("America/Havana", "2027-03-14"),
    ("America/Havana", "2027-11-07"),
    ("America/Santiago", "2027-04-04"),
    ("Pacific/Auckland", "2027-09-26"),
]


def moment(text, zone=SHANGHAI):
    given = datetime.fromisoformat(text)
    return given.replace(tzinfo=given.tzinfo or ZoneInfo(zone)).timestamp()


def due(text, after, count=3, zone=SHANGHAI, form="%m-%d", **limits):
    made = timetable("cron", text, zone, now := moment(after, zone), **limits)
    return [
        f"{datetime.fromtimestamp(t, ZoneInfo(zone)):{form}}" for t in islice(times_after(made, now), count)
    ]


def test_one_is_monday_and_both_zero_and_seven_are_sunday():
    assert due("0 9 * * 1-5", "2027-03-06", 6, form="%a") == ["Mon", "Tue", "Wed", "Thu", "Fri", "Mon"]
    for text in ("0 9 * * 0", "0 9 * * 7", "0 9 * * sun", "０ ９ ＊ ＊ ７", "@weekly"):
        assert due(text, "2027-03-06", 2, form="%a %d") == ["Sun 07", "Sun 14"]


def test_a_skipped_time_runs_after_the_gap_and_a_doubled_one_runs_once():
    def two(text, after):
        return due(text, after, 2, NEW_YORK, "%d %H:%M%z")

    assert two("30 2 * * *", "2027-03-14") == ["14 03:00-0400", "15 02:30-0400"]
    assert two("30 1 * * *", "2027-11-07") == ["07 01:30-0400", "08 01:30-0500"]
    assert two("30 1 * * *", "2027-11-07T01:10-05:00") == ["08 01:30-0500", "09 01:30-0500"]
    assert two("30 * * * *", "2027-11-07T01:00") == ["07 01:30-0400", "07 01:30-0500"]


def test_nine_in_shanghai_is_one_in_utc():
    made = timetable("cron", "0 9 * * *", SHANGHAI, now := moment("2027-03-10T00:00Z"))

    assert (made.zone, next(times_after(made, now))) == (SHANGHAI, moment("2027-03-10T01:00Z"))


def test_asking_again_from_any_moment_gives_the_same_times():
    random = Random(3)
    for _ in range(300):
        zone, day = random.choice(CHANGES)
        minute = random.choice(["0", "30", "15,45", "*/20", "0,30"])
        hour = random.choice(["*", "0", "1", "2", "3", "23", "0-3", "*/2", "9"])
        start, end = moment(day, zone) - 86400, moment(day, zone) + 2 * 86400
        made = timetable("cron", f"{minute} {hour} * * *", zone, start)
        times = list(takewhile(end.__gt__, times_after(made, start)))

        assert times == sorted(set(times)) and times[0] > start
        for now in [*times[:-1], *(random.uniform(start, times[-1]) for _ in range(10))]:
            assert next(times_after(made, now)) == next(t for t in times if t > now), (made, now)


def test_working_days_leave_out_holidays_and_take_in_make_up_days():
    assert due("0 9 * * *", "2026-09-30", 5, days="working", calendar="cn") == [
        *("09-30", "10-08", "10-09", "10-10", "10-12")
    ]
    assert due("0 0 * * *", "2027-02-11T12:00", 1, days="working", calendar="US") == ["02-12"]
    assert due("0 0 * * *", "2027-02-11T12:00", 1, days="working", calendar="US-NY") == ["02-16"]
    assert due("0 9 * * *", "2027-03-04T12:00", 1, days="working", calendar="SA", form="%a") == ["Sun"]


def test_the_last_working_day_of_each_month():
    limits = {"days": "last_working"}

    assert due("0 17 * * *", "2026-01-01", **limits, calendar="CN") == ["01-30", "02-28", "03-31"]
    assert due("0 17 * * *", "2027-05-01", 1, **limits, calendar="US") == ["05-28"]
    assert due("* * * * *", "2027-05-28T23:58", 2, form="%m-%d %H:%M", **limits, calendar="US") == [
        *("05-28 23:59", "06-30 00:00")
    ]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({"text": "61 * * * *"}, "bad minute"),
        ({"text": "0 0 30 2 *"}, "bad day-of-month"),
        ({"text": "0 0 9 * * *"}, "five fields"),
        ({"text": "0 0 */31 2 1#5"}, "never be due"),
        ({"text": "0 9 * * 0", "days": "working", "calendar": "US"}, "none of those working days"),
        ({"zone": "shanghai"}, "such as Asia/Shanghai."),
        ({"zone": "Europe/Berln"}, "such as Europe/Berlin."),
        ({"zone": "../x"}, "not a time zone"),
        ({"zone": "Asia"}, "not a time zone"),
        ({"zone": ""}, "not a time zone"),
        ({"days": "working"}, "need a calendar"),
        ({"days": "working", "calendar": "utils"}, "no holiday calendar"),
        ({"days": "working", "calendar": "US-XX"}, "NY"),
        ({"kind": "at", "text": "noon", "days": "working", "calendar": "CN"}, "Only a cron"),
    ],
)
def test_a_wrong_schedule_is_refused_with_the_cause(call, cause):
    with pytest.raises(WrongCall, match=cause):
        timetable(**{"kind": "cron", "text": "0 9 * * *", "zone": "UTC", "now": 1.8e9, **call})


def warnings(text, year, days="working", calendar="CN"):
    made = timetable("cron", text, SHANGHAI, now := moment(f"{year}-01-05"), days, calendar)
    return " ".join(caveats(made, list(islice(times_after(made, now), 3)), "en"))


def test_it_says_when_a_year_is_not_in_the_calendar_yet():
    year = known_until("CN")

    assert 2026 <= year < 2050 and warnings("0 9 * * *", year) == ""
    assert f"only to the end of {year}" in warnings("0 9 * * *", year + 1)
    assert warnings("0 9 * * *", year + 1, calendar="US") == ""
    made = timetable("cron", "0 9 * * *", SHANGHAI, 1.8e9, "working", "CN")
    assert in_words(made, "zh") == f"工作日 09:00（Asia/Shanghai；CN 节假日，数据截至 {year} 年底）"


def test_it_says_when_the_expression_leaves_out_days_that_were_probably_meant():
    assert "leaves out 2026-02-14" in warnings("0 9 * * 1-5", 2026)
    assert "leaves out 2026-05-29" in warnings("0 9 L * *", 2026, "last_working")
    assert warnings("0 9 * * 1", 2026) == warnings("0 9 * * 1-5", 2026, calendar="US") == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 9 * * 1-5", "每周一至周五 09:00"),
        ("0 9,18 * * 6,0", "每周六、周日 09:00、18:00"),
        ("*/5 * * * *", "每 5 分钟"),
        ("*/25 * * * *", "每小时的第 0、25、50 分"),
        ("@hourly", "每小时整点"),
        ("30 */2 * * *", "每天 从 00:30 起每 2 小时"),
        ("*/15 9-17 * * *", "每天 09:00 至 17:45 每 15 分钟"),
        ("0 9 1,L * *", "每月1日、最后一天 09:00"),
        ("0 9 * * 1#2", "每月第2个周一 09:00"),
        ("0 9 1 1,7 *", "每年1月、7月1日 09:00"),
        ("0 9 * 6-8 5", "每年6月至8月的每周五 09:00"),
        ("0 9 1 * 1", "每月的1日以及周一 09:00"),
        ("0 9 1-31 * 1", "每天 09:00"),
        ("0 9 */15 * 1", "每月1日、16日、31日（须是周一） 09:00"),
    ],
)
def test_cron_in_chinese(text, words):
    assert in_words(timetable("cron", text, "UTC", 1.8e9), "zh") == f"{words}（UTC）"


def test_in_english_and_once():
    last = timetable("cron", "0 9 * * *", "UTC", 1.8e9, "last_working", "de")
    once = timetable("at", "9月1日10点", SHANGHAI, 1.8e9)

    assert in_words(last, "en") == "At 09:00, only on the month's last working day (UTC; holidays of DE)"
    assert in_words(once, "en") == "Once, at 10:00 on Wednesday 1 September 2027 (Asia/Shanghai)"
    assert in_words(once, "zh") == "2027年9月1日 周三 10:00，仅一次（Asia/Shanghai）"


def test_any_expression_has_words_or_is_refused():
    random, taken = Random(4), 0
    terms = ["*", "*", "*", "1", "7", "0", "1-5", "*/2", "2/3", "1-7/2", "L", "LW", "5L", "1#2", "MON", "L-3"]
    terms += ["JAN", "*/2/2", "1#2/2", "5L/2", "1-1", "L/2", "²L", "1,1#2/2"]
    for _ in range(6000):
        fields = ["*"] * 5
        for place in random.sample(range(5), 2):
            fields[place] = ",".join(random.choices(terms, k=random.choice([1, 1, 2])))
        try:
            made = timetable("cron", " ".join(fields), "UTC", 1.8e9)
        except WrongCall:
            continue
        taken += 1
        assert in_words(made, "en").endswith(" (UTC)") and in_words(made, "zh").endswith("（UTC）")
    assert taken > 500
