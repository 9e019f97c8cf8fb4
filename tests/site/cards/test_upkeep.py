"""Erasure, export, retention and restoring, as they bear on cards and passes."""

import io
import json
import random
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from accessctl.actor import COMMAND_LINE, Actor, Role
from accessctl.errors import ForbiddenError
from accessctl.policy.request import AccessRequest, Way
from accessctl.site.cards import cards, unknown
from accessctl.site.doors import decisions, holding, modes
from accessctl.site.passes import codes, passes
from accessctl.site.passes.passes import Order, PassKind
from accessctl.site.people import erasure, export, people
from accessctl.site.site import Site
from accessctl.site.upkeep import backup, retention
from accessctl.site.upkeep.restore import restore
from accessctl.store import cards as stored_cards
from accessctl.store import people as stored_people
from accessctl.store.schema import PAGE_BYTES
from tests.site.test_erasure import on_disk
from tests.site.test_roster_merging import apply


def holder(site, name, number):
    return cards.give(site, COMMAND_LINE, people.add(site, COMMAND_LINE, name).id, number)


def tap_unknown(site, number):
    decisions.decide(site, AccessRequest("front", Way.CARD, 0, "unknown card", unknown_card=number))


@pytest.mark.sqlite_only
def test_erasure_leaves_no_number_not_even_from_the_tap_that_enrolled_it(site):
    """Many people coming and going, as it is SQLite's rearranging of pages that leaves copies."""
    rng, numbers, gone = random.Random(0), {}, []
    with site.db.write() as connection:
        for index in range(1500):
            person_id = stored_people.add(connection, f"Person {index}")
            numbers[person_id] = str(rng.randrange(10**15, 10 ** rng.randrange(16, 70)))
            stored_cards.add(connection, [(person_id, numbers[person_id])])
            if index > 100 and rng.random() < 0.6:
                gone.append(numbers.pop(leaver := rng.choice(list(numbers))))
                stored_people.delete(connection, leaver)
    tap_unknown(site, "987654321012")
    erasure.erase(site, COMMAND_LINE, holder(site, "Ann", "987654321012").person_id)
    data = on_disk(site)
    assert [number for number in (*gone, "987654321012") if number.encode() in data] == []
    assert all(number.encode() in data for number in numbers.values())


def test_a_roster_that_gives_an_erased_persons_cards_to_others_revives_no_lost_or_banned_one(site, tmp_path):
    roster = "Name,Fob\n{},900000111;900000222\n{},900000333"
    apply(site, roster.format("Ann", "Bo"))
    backup.back_up(site, COMMAND_LINE, saved := tmp_path / "saved.zip")
    cards.revoke(site, COMMAND_LINE, cards.find(site, "900000111").id)
    people.change(site, COMMAND_LINE, people.named(site, "Bo").id, suspended=True)
    erasure.erase(site, COMMAND_LINE, *(person.id for person in people.everybody(site)))
    assert b"900000111" not in on_disk(site)
    for _ in ("as it is", "restored"):
        assert "The card …111 was revoked" in apply(site, roster.format("Anna", "Bob")).notes[0]
        assert [card.number for card in cards.held(site, COMMAND_LINE)] == ["900000222"]
        restore(site, COMMAND_LINE, saved)

    cy = people.add(site, COMMAND_LINE, "Cy")
    with pytest.raises(ForbiddenError, match="revoked"):
        cards.give(site, Actor("Eve", Role.ENROLLER), cy.id, "900000111")
    cards.give(site, COMMAND_LINE, cy.id, "900000111")
    erasure.erase(site, COMMAND_LINE, cy.id)
    assert apply(site, "Name,Fob\nDi,900000111").changes[0].new_cards == ("900000111",)


def test_a_restore_keeps_a_revocation_whose_holder_is_newer_than_the_backup(site, tmp_path):
    people.add(site, COMMAND_LINE, "Bo")
    backup.back_up(site, COMMAND_LINE, saved := tmp_path / "saved.zip")
    cards.revoke(site, COMMAND_LINE, holder(site, "Ann", "900000111").id)
    restore(site, COMMAND_LINE, saved)
    assert apply(site, "Name,Fob\nAnn,900000111").counts["add"] == 1
    assert cards.held(site, COMMAND_LINE) == []


def test_erasing_a_pass_deletes_the_pictures_that_may_be_of_its_visitor(site):
    site.config_file.write_text("retention.stranger_picture_hours = 1")
    made, _ = passes.issue(site, COMMAND_LINE, Order("Petra", ["front"], PassKind.QR, "2d"))
    decisions.decide(site, AccessRequest("front", Way.FACE, 0, "unknown"), portrait=lambda: b"her face")
    assert b"her face" in on_disk(site)
    passes.erase(site, COMMAND_LINE, made.id)
    assert b"her face" not in on_disk(site)


def test_the_export_has_their_cards(site):
    card, _ = holder(site, "Ann", "4567890"), holder(site, "Bob", "5")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(export.as_zip(site, COMMAND_LINE, card.person_id))))
    assert [one["number"] for one in json.loads(archive.read("person.json"))["cards"]] == ["4567890"]


def test_the_number_of_an_unknown_card_is_kept_for_a_week(site):
    tap_unknown(site, "987654321012")
    for days, is_kept in ((6, True), (8, False)):
        with time_machine.travel(datetime.now(UTC) + timedelta(days=days)):
            retention.expire_pictures(site)
        assert bool(unknown.tapped(site, COMMAND_LINE)) == (b"987654321012" in on_disk(site)) == is_kept


def test_a_restore_brings_back_nothing_that_was_revoked_erased_or_ended(site, tmp_path):
    kept, lost, passed_on = (holder(site, name, number) for name, number in zip("ABC", "123", strict=True))
    made = [passes.issue(site, COMMAND_LINE, Order(name, ["front"], PassKind.QR, "2d")) for name in "XYZ"]
    holding.hold_open(site, COMMAND_LINE, "front", "2h")
    backup.back_up(site, COMMAND_LINE, saved := tmp_path / "saved.zip")

    newer = cards.give(site, COMMAND_LINE, kept.person_id, "4")
    for card in (lost, passed_on, newer):
        cards.revoke(site, COMMAND_LINE, card.id)
    holder(site, "D", "3")
    passes.revoke(site, COMMAND_LINE, made[1][0].id)
    passes.erase(site, COMMAND_LINE, made[2][0].id)
    holding.end_hold(site, COMMAND_LINE, "front")
    assert not restore(site, COMMAND_LINE, saved).locked_down

    states = {card.number: bool(card.revoked_at) for card in cards.held(site, COMMAND_LINE)}
    assert states == {"1": False, "2": True, "3": True, "4": True}
    states = {one.name: passes.state_of(one) for one in passes.everything(site, COMMAND_LINE)}
    assert states == {"X": "valid", "Y": "revoked"}
    assert codes.pass_of_qr(site, made[0][1]) == made[0][0].id
    assert not modes.state_of(site, "front").is_held

    with closing(Site(tmp_path / "new machine")) as other:
        restore(other, COMMAND_LINE, saved)
        assert len(cards.held(other, COMMAND_LINE)) == 3 and not modes.state_of(other, "front").is_held


@pytest.mark.sqlite_only
def test_if_revocations_cannot_be_read_a_restore_locks_down(site, tmp_path):
    card = holder(site, "Ann", "1")
    backup.back_up(site, COMMAND_LINE, saved := tmp_path / "saved.zip")
    cards.revoke(site, COMMAND_LINE, card.id)
    site.close()
    with closing(sqlite3.connect(site.database_file)) as database:
        [page] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'cards'").fetchone()
    with site.database_file.open("r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(b"\xff" * PAGE_BYTES)
    result = restore(site, COMMAND_LINE, saved)
    assert result.locked_down and "revoked cards" in result.remarks[0]
