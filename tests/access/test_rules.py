from dataclasses import replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessctl.access.rules import Mode, Moment, Permit, Refusal, Standing, find_refusal, is_held_open
from accessctl.config.hours import ALWAYS, Hours

PRAGUE = ZoneInfo("Europe/Prague")
ANY_TIME = Standing([Permit(ALWAYS, True)])
moments = st.builds(Moment, st.datetimes(timezones=st.just(PRAGUE)), st.booleans(), st.booleans())


def at(utc, **others):
    return Moment(datetime.fromisoformat(utc).replace(tzinfo=UTC).astimezone(PRAGUE), **others)


def during(hours, on_holidays=False):
    return Standing([Permit(Hours.parse(hours), on_holidays)])


@given(moments)
def test_standing_and_lockdown_decide_whatever_the_time(now):
    assert find_refusal(ANY_TIME, Mode.NORMAL, now) is None
    assert find_refusal(ANY_TIME, Mode.LOCKDOWN, now) is Refusal.LOCKDOWN
    assert find_refusal(replace(ANY_TIME, suspended=True), Mode.NORMAL, now) is Refusal.SUSPENDED
    assert find_refusal(Standing([]), Mode.NORMAL, now) is Refusal.WRONG_DOOR
    assert find_refusal(None, Mode.NORMAL, now) is Refusal.ERASED


@given(moments)
def test_a_doubtful_clock_refuses_all_timed_access(now):
    now = replace(now, clock_trusted=False)
    timed = [during("mon-sun 0:00-23:59", True), during(str(ALWAYS)), replace(ANY_TIME, valid_until=date.max)]
    assert {find_refusal(standing, Mode.NORMAL, now) for standing in timed} == {Refusal.BAD_CLOCK}
    assert not is_held_open([ALWAYS], Mode.NORMAL, now)


@pytest.mark.parametrize(
    ("utc", "allowed"),
    [
        ("2027-03-27 20:59", False),
        ("2027-03-27 21:00", True),
        ("2027-03-28 03:59", True),  # The night that is an hour short.
        ("2027-03-28 04:00", False),
        ("2027-10-30 20:00", True),
        ("2027-10-31 04:59", True),  # The night that is an hour long.
        ("2027-10-31 05:00", False),
    ],
)
def test_overnight_hours_follow_daylight_saving(utc, allowed):
    assert (find_refusal(during("sat 22:00-06:00"), Mode.NORMAL, at(utc)) is None) == allowed


def test_validity_is_in_whole_local_days():
    visitor = replace(ANY_TIME, valid_from=date(2027, 1, 5), valid_until=date(2027, 1, 5))
    times = ["2027-01-04 22:59", "2027-01-04 23:00", "2027-01-05 22:59", "2027-01-05 23:00"]
    refusals = [find_refusal(visitor, Mode.NORMAL, at(time)) for time in times]
    assert refusals == [Refusal.NOT_YET_VALID, None, None, Refusal.EXPIRED]


def test_holidays_close_all_but_the_rules_that_allow_them():
    holiday = at("2027-01-04 12:00", holiday=True)
    assert find_refusal(during("mon 9:00-17:00"), Mode.NORMAL, holiday) is Refusal.HOLIDAY
    assert find_refusal(during("mon 9:00-17:00", on_holidays=True), Mode.NORMAL, holiday) is None
    assert not is_held_open([ALWAYS], Mode.NORMAL, holiday)


def test_only_a_normal_door_is_held_open():
    assert [mode for mode in Mode if is_held_open([ALWAYS], mode, at("2027-01-04 12:00"))] == [Mode.NORMAL]
