import time
from datetime import date

import pytest

from fusty.text.dates import BadDateError, date_or_none, months_before, parse_date


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-24",
        "2026/3/24",
        "2026.03.24",
        "20260324",
        "2026-03-24 23:59",
        "24.03.2026",
        "3/24/2026",
        "24 March 2026",
        "24-Mar-2026",
        "Tuesday, 24th March 2026",
        "March 24, 2026",
        "Tue, Mar. 24th, 2026",
        "  **2026-03-24** (roughly)",
        "[2026-03-24]",
    ],
)
def test_a_date_is_read_however_it_is_written(text):
    assert parse_date(text) == date(2026, 3, 24)


def test_equal_day_and_month_are_not_ambiguous():
    assert parse_date("04/04/2026") == date(2026, 4, 4)


@pytest.mark.parametrize(("zone", "day"), [("UTC", 24), ("JST-9", 25)])
def test_a_timestamp_with_a_zone_gives_the_local_day(monkeypatch, zone, day):
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    assert parse_date("2026-03-24T23:30:00Z") == date(2026, 3, day)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("01/12/2026", "is ambiguous: the day or the month could come first"),
        ("2026-02-30", "is not a day in the calendar"),
        ("13/13/2026", "is not a day in the calendar"),
        ("4 Smarch 2026", "is not a day in the calendar"),
        ("2026-03-245", "is not a date"),
        ("soon", "is not a date"),
        ("", "is not a date"),
    ],
)
def test_a_bad_date_is_refused_with_the_reason(text, fault):
    with pytest.raises(BadDateError) as refusal:
        parse_date(text)
    assert str(refusal.value) == f'"{text}" {fault}'


def test_a_date_that_may_be_missing_is_none_when_it_is_bad():
    assert [date_or_none("2026-03-24"), date_or_none("2026-02-30")] == [date(2026, 3, 24), None]


@pytest.mark.parametrize(
    ("day", "months", "expected"),
    [
        (date(2026, 3, 15), 3, date(2025, 12, 15)),
        (date(2026, 5, 31), 1, date(2026, 4, 30)),
        (date(2026, 3, 31), 1, date(2026, 2, 28)),
        (date(2024, 3, 31), 1, date(2024, 2, 29)),
        (date.max, 0, date.max),
        (date(2026, 3, 15), 10**9, date.min),
    ],
)
def test_months_are_counted_back_by_the_calendar(day, months, expected):
    assert months_before(day, months) == expected
