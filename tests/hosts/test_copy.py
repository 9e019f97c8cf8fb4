"""What reaches a host's copy, and what stays away from it."""

import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

from accessctl.actor import COMMAND_LINE
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.policy.request import Way
from accessctl.recognition.model import built_in_model
from accessctl.recognition.site_calibration import SiteCalibration
from accessctl.site.cards import cards
from accessctl.site.doors import modes
from accessctl.site.hosts import lease, status, terms
from accessctl.site.models import models
from accessctl.site.people import erasure, people, pins, rules
from accessctl.store import doors, faces
from accessctl.store import passes as pass_queries
from accessctl.store.hosts import client, copy, installing
from tests.hosts.records import add_face, add_pass, allow, templates_at

WITHHELD = {
    "doors": {"is_configured"},
    "groups": {"name", "is_default"},
    "holidays": {"name"},
    "people": {"consent_at", "consent_taken_by", "created_at", "valid_until_set_at", "erasure_announced_at"},
    "names": {"key", "search_key", "member_id", "member_key", "email"},
    "cards": {"created_at"},
    "faces": {"portrait"},
    "passes": {"made_by", "created_at"},
}


def test_a_new_host_admits_nobody_until_it_has_every_template(building):
    ann = building.person("Ann")
    add_face(building.site, ann, b"first")
    host = building.add_host("lab")
    assert host.answer(ann) == Refusal.CUT_OFF
    assert host.answer(way=Way.EXIT) == "allowed"
    host.step_until(lambda: lease.fault(host.site) is None)
    assert templates_at(host, ann) == [b"first"]
    assert host.answer(ann) == "allowed"


def test_each_kind_of_change_reaches_the_door(building, host):
    site, today = building.site, datetime.now(building.site.zone).date()
    ann = building.person("Ann")
    card = cards.give(site, COMMAND_LINE, ann, "1234567")

    def after(change, *arguments, **more):
        change(site, COMMAND_LINE, *arguments, **more)
        building.settle()
        return host.answer(ann, card_id=card.id)

    assert after(people.change, ann, suspended=True) == Refusal.SUSPENDED
    assert after(people.change, ann, suspended=False) == "allowed"
    assert after(people.change, ann, valid_until=today - timedelta(1)) == Refusal.EXPIRED
    assert after(people.change, ann, valid_until=None) == "allowed"
    assert after(modes.set_mode, None, Mode.LOCKDOWN) == Refusal.LOCKDOWN
    assert after(modes.set_mode, None, Mode.NORMAL) == "allowed"
    assert after(rules.change_rule, rules.schedule(site).rules[0].id, on_holidays=False) == "allowed"
    assert after(rules.add_holiday, today, "Closed") == Refusal.HOLIDAY
    assert after(rules.delete_holiday, today) == "allowed"
    assert after(cards.revoke, card.id) == Refusal.REVOKED_CARD


def test_pins_and_cards_that_change_hands_between_two_contacts(building, host):
    site, everybody = building.site, [building.person(f"Member {n}") for n in range(6)]
    for number, person in enumerate(everybody):
        pins.issue_pin(site, COMMAND_LINE, person)
        cards.give(site, COMMAND_LINE, person, f"100{number}")
    building.settle()
    for person in everybody:
        pins.revoke_pin(site, COMMAND_LINE, person)
    for card in cards.held(site, COMMAND_LINE):
        cards.revoke(site, COMMAND_LINE, card.id)
    issued = {person: pins.issue_pin(site, COMMAND_LINE, person) for person in reversed(everybody)}
    cards.give(site, COMMAND_LINE, everybody[1], "1000")
    building.settle()
    assert {pins.holder_of(host.site, pin): pin for pin in issued.values()} == issued
    assert cards.find(host.site, "1000").person_id == everybody[1]


def test_passes_and_holds_reach_only_their_doors(building, host):
    other = building.add_host("shop")
    pass_id = add_pass(building.site, "lab")
    with building.site.db.write() as connection:
        doors.put(connection, doors.DoorState("lab", open_until=datetime.now(UTC) + timedelta(hours=1)))
    building.settle()
    assert host.answer(way=Way.PASS, pass_id=pass_id) == host.answer(way=Way.HOLD_OPEN) == "allowed"
    assert other.answer(way=Way.HOLD_OPEN) != "allowed"
    assert not other.holds(b"Vera Visitor")
    with building.site.db.write() as connection:
        pass_queries.revoke(connection, pass_id)
    building.settle()
    assert host.answer(way=Way.PASS, pass_id=pass_id) == Refusal.REVOKED_PASS
    assert building.log("lab")[0].visitor == "Vera Visitor"


def test_people_come_and_go_with_the_rules_of_the_hosts_doors(building):
    site, host = building.site, building.add_host("vault", shares_rules=False)
    staff = rules.add_group(site, COMMAND_LINE, "Staff")
    ann = building.person("Ann Keyholder", groups=["Staff"], email="ann@example.org", member_id="M-70707")
    building.person("Bob Outsider")
    add_face(site, ann, b"the template of Ann")
    building.settle()
    assert not host.holds(b"Ann Keyholder")
    rule = allow(site, staff, "vault")
    building.settle()
    assert host.answer(ann) == "allowed"
    assert host.holds(b"the template of Ann")
    for secret in (b"Bob Outsider", b"ann@example.org", b"M-70707", b"a portrait", b"Staff"):
        assert not host.holds(secret)
    rules.delete_rule(site, COMMAND_LINE, rule)
    building.settle()
    assert host.answer(ann) != "allowed"
    assert not host.holds(b"Ann Keyholder")
    assert not host.holds(b"the template of Ann")
    allow(site, staff, "vault")
    building.settle()
    assert host.answer(ann) == "allowed"
    assert templates_at(host, ann) == [b"the template of Ann"]


def test_every_column_is_either_copied_or_knowingly_withheld(building, host):
    """A new column that decisions read must be added to ``link.changes``."""
    ann = building.person("Ann")
    add_face(building.site, ann, b"first")
    add_pass(building.site, "lab")
    cards.give(building.site, COMMAND_LINE, ann, "1234567")
    rules.add_holiday(building.site, COMMAND_LINE, datetime.now(UTC).date(), "Closed")
    rows = host.due_rows()
    assert rows.keys() == {one.table.name for one in copy.COPIED}
    for table in (one.table for one in copy.COPIED):
        assert set(table.c.keys()) - rows[table.name][0].keys() == WITHHELD.get(table.name, set())


def test_templates_follow_the_servers(building, host):
    site, ann, version = building.site, building.person("Ann"), built_in_model().template_version
    first, second = add_face(site, ann, b"first"), add_face(site, ann, b"the second template")
    building.settle()
    with site.db.write() as connection:
        faces.save_templates(connection, version, {first: b"made again"})
        faces.delete(connection, ann, second)
    building.settle()
    assert templates_at(host, ann) == [b"made again"]
    assert not host.holds(b"the second template")
    with site.db.write() as connection:
        faces.save_templates(connection, "another model", {first: b"unlike"})
    building.settle()
    assert not host.holds(b"unlike")
    terms.publish(site, "another model")
    building.settle()
    assert templates_at(host, ann, "another model") == [b"unlike"]
    assert templates_at(host, ann) == [None]


def test_the_sites_model_files_reach_the_host_and_leave_it(building, host):
    network = hashlib.shake_128(b"weights").digest(2_500_000)
    models.install(building.site, SiteCalibration(source="own people"))
    (building.site.model_folder / "own.onnx").write_bytes(network)
    building.publish()
    building.settle()
    assert models.read_calibration(host.site).source == "own people"
    assert (host.site.model_folder / "own.onnx").read_bytes() == network
    models.remove(building.site, COMMAND_LINE)
    building.publish()
    building.settle()
    assert not list(host.site.model_folder.iterdir())


def test_the_servers_time_zone_and_periods_hold_at_the_host(building, host):
    building.configure('time_zone = "Pacific/Auckland"\n[retention]\nmember_picture_days = 0')
    building.settle()
    for _ in ("running", "started again"):
        assert str(host.site.zone) == "Pacific/Auckland"
        assert host.site.settings.retention.member_picture_days == 0
        assert list(host.site.settings.doors) == ["lab"]
        host.restart()


def test_an_erasure_leaves_nothing_at_a_host_that_was_away(building, host):
    ann = building.person("Ann Erasable")
    people.change(building.site, COMMAND_LINE, ann, suspended=True)
    add_face(building.site, ann, b"the template of Ann")
    cards.give(building.site, COMMAND_LINE, ann, "918273645")
    building.settle()
    host.network.cut()
    host.ask(ann, portrait=b"the picture of Ann")
    secrets = (b"Ann Erasable", b"the template of Ann", b"918273645", b"the picture of Ann")
    assert all(map(host.holds, secrets))
    erasure.erase(building.site, COMMAND_LINE, ann)
    host.network.heal()
    building.settle()
    assert not any(map(host.holds, secrets))
    [late] = building.log("lab")
    assert (late.reason, late.recognized, late.person_id, late.has_picture) == (
        "suspended",
        True,
        None,
        False,
    )


def test_the_server_knows_which_hosts_lack_a_change(building, host):
    away, ann, bob = building.add_host("shop"), building.person("Ann"), building.person("Bob")
    building.settle()
    assert status.lacking(building.site) == []
    people.change(building.site, COMMAND_LINE, ann, suspended=True)
    building.settle(host)
    assert [one.name for one in status.lacking(building.site, ann)] == ["shop"]
    assert status.lacking(building.site, bob) == []
    assert building.status_of(away).behind_since is not None
    assert building.status_of(host).behind_since is None


def test_a_change_that_commits_late_is_not_missed(building, host):
    """The later change must wait for the earlier one, even when both are made behind accessctl's back."""
    ann, bob = building.person("Ann"), building.person("Bob")
    building.settle()
    suspend = "UPDATE people SET suspended = true WHERE id = %s"
    with building.site.db.address.connect() as slow, building.site.db.address.connect() as quick:
        slow.execute("BEGIN")
        slow.execute(suspend, [ann])
        quick.execute("SET lock_timeout = 50")
        with pytest.raises(Exception, match="lock timeout"):
            quick.execute(suspend, [bob])
        building.settle()
        slow.execute("COMMIT")
    building.settle()
    assert host.answer(ann) == Refusal.SUSPENDED


def test_truncating_a_table_is_a_change_too(building, host):
    ann = building.person("Ann")
    building.settle()
    with building.site.db.write() as connection:
        connection.execute(text("TRUNCATE memberships"))
    building.settle()
    assert host.answer(ann) != "allowed"


def test_a_host_of_another_release_copies_nothing_but_a_lockdown(building, host, monkeypatch):
    ann = building.person("Ann")
    with monkeypatch.context() as older:
        for module in (installing, client):
            older.setattr(module, "release", lambda: "0.0.1")
        host.restart()
        modes.set_mode(building.site, COMMAND_LINE, None, Mode.LOCKDOWN)
        host.await_fault("This host runs accessctl 0.0.1, and the server")
    assert people.count(host.site) == 0
    assert host.answer(ann) == Refusal.LOCKDOWN
    assert "0.0.1" in building.status_of(host).fault
    modes.set_mode(building.site, COMMAND_LINE, None, Mode.NORMAL)
    building.settle()
    assert host.answer(ann) == "allowed"
    assert building.status_of(host).fault is None


def test_a_rule_outlives_the_group_that_it_was_moved_from(building, host):
    staff = rules.add_group(building.site, COMMAND_LINE, "Staff")
    ann = building.person("Ann", groups=["Staff"])
    with building.site.db.write() as connection:
        connection.execute(text("UPDATE rules SET group_id = :staff"), {"staff": staff})
    building.settle()
    assert host.answer(ann) == "allowed"
