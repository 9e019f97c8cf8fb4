import random
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine

from accessctl.actor import COMMAND_LINE, Actor, Role
from accessctl.errors import ForbiddenError, UserError
from accessctl.policy.request import AccessRequest, Way
from accessctl.site import audit, log
from accessctl.site.doors import decisions, times
from accessctl.site.passes import codes, passes
from accessctl.site.passes.passes import Order, PassKind
from accessctl.site.people import pins
from accessctl.site.site import Site
from accessctl.site.upkeep import retention
from accessctl.store import passes as stored_passes
from accessctl.store.credential_schema import visitors
from tests.site.test_erasure import on_disk

PRAGUE = ZoneInfo("Europe/Prague")
ORDER = Order("Petra Plumber", ["front"], PassKind.QR, "2h")


def issue(site, **changes):
    return passes.issue(site, COMMAND_LINE, replace(ORDER, **changes))


def use(site, made):
    return decisions.decide(site, AccessRequest("front", Way.PASS, 1e99, "pass", None, True, pass_id=made.id))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": " "}, "name cannot be empty"),
        ({"doors": []}, "at least one door"),
        ({"doors": ["roof"]}, "no door"),
        ({"doors": ["front", "shed"]}, "Shed has no camera"),
        ({"until": "2020-01-01"}, "already passed"),
        ({"until": "31/01/2031"}, "not a time"),
        ({"until": "0027-01-31 10:00"}, "not a time"),
        ({"until": "9999-12-31"}, "not a time"),
        ({"until": "9999d"}, "a year at most"),
        ({"start": "2099-01-02", "until": "2099-01-01 10:00"}, "not after the start"),
        ({"start": "2099-01-02"}, "within a year"),
        ({"hours": "mon-fri 9:00-5:00"}, "all night"),
    ],
)
def test_a_mistake_names_its_cause_and_makes_nothing(site, changes, cause):
    site.config_file.write_text('[doors.front]\n[doors.shed]\nentry = "pin"')
    with pytest.raises(UserError, match=cause):
        issue(site, **changes)
    assert passes.everything(site, COMMAND_LINE) == []


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("2027-07-01 8:00", "17:30", ("07-01 06:00", "07-01 15:30")),
        ("2027-07-01", "2027-07-02", ("06-30 22:00", "07-02 22:00")),
        (" 2027-07-01T08:00Z ", "90M", ("07-01 08:00", "07-01 09:30")),
        # The clocks go back at 03:00, so these times come twice. The pass gets the shorter reading.
        ("2027-10-31 02:30", "2027-10-31 04:00", ("10-31 01:30", "10-31 03:00")),
        ("2027-10-31 00:00", "2027-10-31 02:30", ("10-30 22:00", "10-31 00:30")),
    ],
)
def test_times_are_read_on_the_sites_clock(start, end, expected):
    begins = times.read_start(start, PRAGUE)
    assert tuple(f"{t:%m-%d %H:%M}" for t in (begins, times.read_end(end, PRAGUE, begins))) == expected


def test_only_an_admin_makes_one_since_it_can_name_any_door(site):
    with pytest.raises(ForbiddenError):
        passes.issue(site, Actor("e", Role.ENROLLER), ORDER)


def test_a_code_names_its_pass_only_and_is_not_stored(site):
    (first, pin), (second, text) = issue(site, kind=PassKind.PIN), issue(site)
    assert (codes.pass_of_pin(site, pin), codes.pass_of_qr(site, text)) == (first.id, second.id)
    assert (pins.holder_of(site, pin), codes.pass_of_qr(site, pin), codes.pass_of_pin(site, text)) == (
        None,
    ) * 3
    assert text.encode() not in on_disk(site) and pin.encode() not in on_disk(site)
    with pytest.raises(UserError, match="several passes"):
        passes.named(site, COMMAND_LINE, "petra plumber")
    assert passes.named(site, COMMAND_LINE, second.id[:8]) == second


@pytest.mark.sqlite_only
def test_erasure_leaves_no_name_in_any_file(site):
    """Many passes coming and going, as it is SQLite's rearranging of pages that leaves copies."""
    rng, (made, _), kept, gone = random.Random(1), issue(site), [], []
    with site.db.write() as connection:
        for number in range(1500):
            kept.append(replace(made, id=str(number), name=rng.randbytes(8).hex() + "x" * rng.randrange(150)))
            stored_passes.add(connection, kept[-1], qr_digest=str(number))
            if number > 100 and rng.random() < 0.6:
                gone.append(kept.pop(rng.randrange(len(kept))))
                connection.execute(visitors.delete().where(visitors.c.pass_id == gone[-1].id))
    assert use(site, made).visitor == made.name
    assert passes.export(site, COMMAND_LINE, made.id)["log"][0]["visitor"] == made.name
    passes.erase(site, COMMAND_LINE, made.id)
    data = on_disk(site)
    assert [one for one in (made, *gone) if one.name[:16].encode() in data] == []
    assert all(one.name.encode() in data for one in kept)
    [event] = log.latest(site, log.EVERYTHING, 5)
    assert (event.allowed, event.visitor, event.pass_id) == (True, None, None)
    assert use(site, made).reason == "unknown pass"


def test_a_pass_is_deleted_some_days_after_its_end(site):
    site.config_file.write_text("retention.pass_days = 1")
    ended, current = issue(site)[0], issue(site, until="5d")[0]
    for hours, kept in ((25, [current, ended]), (27, [current])):
        with (
            time_machine.travel(datetime.now(UTC) + timedelta(hours=hours)),
            closing(Site(site.folder)) as later,
        ):
            retention.expire_records(later)
        assert passes.everything(site, COMMAND_LINE) == kept
    assert audit.latest(site, COMMAND_LINE, 1)[0].action == "deleted old passes"
