import math
from dataclasses import replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessctl.actor import Actor, Role
from accessctl.config.hours import ALWAYS, Hours
from accessctl.policy.decision import Refusal, decide
from accessctl.policy.records import Mode, Moment, Permit, Records, Standing
from accessctl.policy.request import AccessRequest, Way
from accessctl.store.events import Kind

PRAGUE = ZoneInfo("Europe/Prague")
ANY_TIME = Standing([Permit(ALWAYS, True)])
FACE = AccessRequest("front", Way.FACE, math.inf, "recognized", "someone", is_verified=True)
OPENING = AccessRequest("front", Way.HOLD_OPEN, math.inf, "opening hours")
CREDENTIALS = [*sorted(set(Way) - {Way.EXIT, Way.REMOTE, Way.HOLD_OPEN}), "a kind that is added later"]

times = st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1), timezones=st.just(PRAGUE))  # noqa: DTZ001
moments = st.builds(Moment, times, st.just(0), st.booleans())


def at(utc):
    return Moment(datetime.fromisoformat(utc).replace(tzinfo=UTC).astimezone(PRAGUE), 0, True)


NOON = at("2027-01-04 11:00")


def during(hours, on_holidays=False):
    return Standing([Permit(Hours.parse(hours), on_holidays)])


def refusal(standing, now=NOON, request=FACE, mode=Mode.NORMAL, **records):
    decision = decide(request, Records(mode, standing, **records), now)
    return None if decision.allowed else decision.reason


@pytest.mark.parametrize("way", CREDENTIALS)
def test_no_kind_of_credential_skips_a_check(way):
    request = replace(FACE, way=way)
    assert refusal(ANY_TIME, request=request) is None
    for standing, expected in (
        (None, Refusal.ERASED),
        (replace(ANY_TIME, suspended=True), Refusal.SUSPENDED),
        (replace(ANY_TIME, valid_from=date(2027, 1, 5)), Refusal.NOT_YET_VALID),
        (replace(ANY_TIME, valid_until=date(2027, 1, 3)), Refusal.EXPIRED),
        (Standing([]), Refusal.WRONG_DOOR),
        (during("tue 9:00-17:00"), Refusal.OUTSIDE_HOURS),
    ):
        assert refusal(standing, request=request) is expected
    assert refusal(ANY_TIME, request=request, mode=Mode.LOCKDOWN) is Refusal.LOCKDOWN
    assert refusal(ANY_TIME, request=AccessRequest("front", way, math.inf, "forged", "someone")) == "forged"


@pytest.mark.parametrize("way", Way)
def test_every_way_has_a_deadline_a_shadow_mode_and_a_kind_of_log_entry(way):
    request = replace(FACE, way=way, actor=Actor("Ada", Role.ADMIN), deadline=1)
    records = Records(Mode.NORMAL, ANY_TIME, hold_open=[ALWAYS])
    assert decide(request, records, NOON).unlocks
    assert decide(request, records, replace(NOON, monotonic=2)).reason is Refusal.STALE
    shadow = decide(request, replace(records, mode=Mode.SHADOW), NOON)
    assert (shadow.allowed, shadow.unlocks) == (True, False)
    assert decide(request, replace(records, mode=Mode.LOCKDOWN), NOON).allowed == (way is Way.EXIT)
    assert way in list(Kind)


@pytest.mark.parametrize("actor", [None, Actor("Eve", Role.ENROLLER), Actor("Tablet", Role.KIOSK)])
def test_only_an_admin_unlocks_from_afar(actor):
    assert refusal(ANY_TIME, request=replace(FACE, way=Way.REMOTE, actor=actor)) is Refusal.NOT_AN_ADMIN


@given(moments)
def test_a_doubtful_clock_refuses_all_timed_access_and_no_other(now):
    now = replace(now, is_clock_trusted=False)
    timed = [during("mon-sun 0:00-23:59", True), during(str(ALWAYS)), replace(ANY_TIME, valid_until=date.max)]
    assert {refusal(standing, now) for standing in timed} == {Refusal.BAD_CLOCK}
    assert refusal(None, now, OPENING, hold_open=[ALWAYS]) is Refusal.BAD_CLOCK
    assert refusal(ANY_TIME, now) is None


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
    assert (refusal(during("sat 22:00-06:00"), at(utc)) is None) == allowed


def test_validity_is_in_whole_local_days():
    visitor = replace(ANY_TIME, valid_from=date(2027, 1, 5), valid_until=date(2027, 1, 5))
    times = ["2027-01-04 22:59", "2027-01-04 23:00", "2027-01-05 22:59", "2027-01-05 23:00"]
    assert [refusal(visitor, at(time)) for time in times] == [
        Refusal.NOT_YET_VALID,
        None,
        None,
        Refusal.EXPIRED,
    ]


def test_holidays_close_all_but_the_rules_that_allow_them():
    today = [NOON.local.date()]
    assert refusal(during("mon 9:00-17:00"), holidays=today) is Refusal.HOLIDAY
    assert refusal(during("mon 9:00-17:00", on_holidays=True), holidays=today) is None
    assert refusal(None, request=OPENING, hold_open=[ALWAYS], holidays=today) is Refusal.HOLIDAY


@pytest.mark.parametrize("request_", [FACE, OPENING])
def test_a_night_shift_follows_the_day_on_which_it_began(request_):
    nights = during("mon-sun 22:00-06:00")
    records = {"holidays": [date(2027, 1, 5)], "hold_open": [nights.permits[0].hours]}
    times = ["2027-01-04 22:00", "2027-01-05 02:00", "2027-01-05 22:00", "2027-01-06 02:00"]
    refusals = [refusal(nights, at(time), request_, **records) for time in times]
    assert refusals == [None, None, Refusal.HOLIDAY, Refusal.HOLIDAY]
