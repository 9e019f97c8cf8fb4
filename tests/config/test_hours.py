from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessctl.config.hours import Hours

MONDAY = datetime(2027, 1, 4, tzinfo=ZoneInfo("UTC"))
any_hours = (
    st.tuples(st.frozensets(st.integers(0, 6), min_size=1), st.integers(0, 1439), st.integers(0, 1440))
    .filter(lambda parts: parts[1] != parts[2])
    .map(lambda parts: Hours(*parts))
)


@given(any_hours)
def test_hours_read_back_as_written(hours):
    assert Hours.parse(str(hours)) == hours


@given(any_hours, st.integers(0, 7 * 1440 - 1))
def test_hours_are_a_span_from_each_starting_day(hours, minute):
    length = (hours.end - hours.start) % 1440 or 1440
    expected = any((minute - day * 1440 - hours.start) % (7 * 1440) < length for day in hours.days)
    assert bool(hours.began_on(MONDAY + timedelta(minutes=minute))) == expected


@pytest.mark.parametrize(
    "text", ["Fri-Mon 9:00-17:30", "friday – monday 09.00 – 17.30", "fri, sat-sun,mon 9:00-17:30"]
)
def test_spellings(text):
    assert Hours.parse(text) == Hours(frozenset({4, 5, 6, 0}), 540, 1050)


@pytest.mark.parametrize(
    "text", ["", "mon", "mo 9:00-10:00", "mon 9:00-9:00", "mon 25:00-26:00", "mon, 1:00-2:00"]
)
def test_nonsense_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        Hours.parse(text)
