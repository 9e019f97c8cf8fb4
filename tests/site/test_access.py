"""What is shown of a person's access is what the door decides."""

import random
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from accessctl.actor import COMMAND_LINE as ADMIN
from accessctl.config.hours import Hours
from accessctl.errors import NotFoundError, UserError
from accessctl.policy.clock import ClockWatch
from accessctl.policy.request import AccessRequest, Way
from accessctl.site.cards import cards
from accessctl.site.doors import decisions
from accessctl.site.people import access, people, pins, rules

MONDAY = datetime(2030, 1, 7, tzinfo=UTC)
EVENINGS = Hours.parse("mon-fri 18:00-21:00")

some_hours = st.builds(
    lambda days, ends: Hours(days, 180 * ends[0], 180 * ends[1]),
    st.frozensets(st.integers(0, 6), min_size=1),
    st.tuples(st.integers(0, 7), st.integers(1, 8)).filter(lambda ends: ends[0] != ends[1]),
)


@pytest.fixture
def site(site):
    site.config_file.write_text('time_zone = "UTC"\n[doors.front]\n[doors.lab]\n')
    return site


def test_it_agrees_with_the_door(site):
    chance = random.Random(1)
    rules.share_rules(site, ADMIN, "lab", False)
    for name, door, hours in (("A", None, "mon-fri 18:00-21:00"), ("B", "lab", "sat,sun 20:00-09:00")):
        rules.add_rule(site, ADMIN, rules.add_group(site, ADMIN, name), door, Hours.parse(hours), True)
    for number in range(16):
        person = people.add(site, ADMIN, str(number), groups=chance.sample(["A", "B", "Members"], number % 3))
        day = date(2030, 1, 10)
        change = chance.choice([{}, {}, {"lapsed": True}, {"valid_from": day}, {"valid_until": day}])
        people.change(site, ADMIN, person.id, **change)
    answers = set()
    for hours in range(1, 7 * 24, 19):
        with time_machine.travel(now := MONDAY + timedelta(hours=hours), tick=False):
            site.clock = ClockWatch()  # Or the jump would make it distrust the clock.
            for one in access.of_people(site, people.everybody(site)):
                for door in site.door_ids:
                    is_open = any(window.hours.began_on(now) for window in one.doors.get(door, ()))
                    request = AccessRequest(door, Way.FACE, float("inf"), "", one.person.id, True)
                    answers.add(answer := decisions.would_unlock(site, request))
                    assert answer == (is_open and not one.obstacle)
    assert answers == {True, False}


def test_nobody_is_active_who_lacks_what_their_doors_take(site):
    site.config_file.write_text('[doors.front]\nentry = "card_and_pin"\n[doors.lab]\n')
    person = people.add(site, ADMIN, "Ann")
    pins.issue_pin(site, ADMIN, person.id)

    def status():
        found = access.of_person(site, people.get(site, person.id))
        return found.status, list(found.lacking)

    assert status() == ("needs card", ["front", "lab"])
    card = cards.give(site, ADMIN, person.id, "4567890")
    assert status() == ("active", ["lab"])
    cards.revoke(site, ADMIN, card.id)
    assert status() == ("needs card", ["front", "lab"])


def test_hours_that_another_group_overrides_are_pointed_out(site):
    rules.add_rule(site, ADMIN, rules.add_group(site, ADMIN, "Cleaners"), None, EVENINGS, False)
    person = people.change(site, ADMIN, people.add(site, ADMIN, "Ann").id, join=["cleaners"])
    ((narrow, wide),) = access.of_person(site, person).overridden
    assert (narrow, wide) == ("Cleaners", "Members")
    assert not access.of_person(site, people.add(site, ADMIN, "Bo", groups=["Cleaners"])).overridden


@given(some_hours, some_hours)
def test_covering_is_including_every_moment(one, other):
    moments = [MONDAY + timedelta(hours=hours) for hours in range(0, 7 * 24, 3)]
    assert one.covers(other) == all(one.began_on(moment) for moment in moments if other.began_on(moment))
    assert Hours.parse_typed(one.as_typed()) == one


def test_rules_are_edited_and_nothing_is_saved_twice_or_replaced(site):
    rule = rules.add_rule(site, ADMIN, "members", "lab", EVENINGS, False)
    with pytest.raises(UserError, match="already there"):
        rules.add_rule(site, ADMIN, "Members", "lab", EVENINGS, False)
    with pytest.raises(NotFoundError, match="no door"):
        rules.change_rule(site, ADMIN, rule, door="attic", on_holidays=True)
    assert rules.change_rule(site, ADMIN, rule[:8], door="front") == rules.get_rule(site, rule)
    assert [(one.door, one.on_holidays) for one in rules.schedule(site).rules] == [
        (None, True),
        ("front", False),
    ]

    rules.add_group(site, ADMIN, "Staff")
    with pytest.raises(UserError, match="already a group called Staff"):
        rules.rename_group(site, ADMIN, "Members", "staff")
    assert rules.rename_group(site, ADMIN, "Members", "Makers").is_default

    rules.add_holiday(site, ADMIN, day := date(2030, 5, 1), "May Day")
    with pytest.raises(UserError, match="already a holiday: May Day"):
        rules.add_holiday(site, ADMIN, day, "Stocktaking")
    assert rules.schedule(site).holidays == {day: "May Day"}
