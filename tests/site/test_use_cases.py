"""Use cases check their actor's role, change only what they are given, and audit in the same transaction."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date
from types import SimpleNamespace

import pytest

from accessctl.actor import COMMAND_LINE, STAFF, Actor, Role
from accessctl.config.hours import Hours
from accessctl.errors import ForbiddenError, NotFoundError, UserError
from accessctl.site import audit
from accessctl.site.enrollment import photos
from accessctl.site.people import erasure, people, pins, rules
from accessctl.site.people.roster import merge
from accessctl.site.people.roster.sheet import read_sheet
from accessctl.site.staff import admins, tokens
from accessctl.site.upkeep import checklist
from accessctl.store import faces
from tests.rigs.stored import dump

PASSWORD = "four plain words here"
DAY = date(2030, 5, 1)


def sheet(text):
    return read_sheet(io.BytesIO(text.encode()), UTC)


@pytest.fixture
def held(site):
    """The ids of one of everything."""
    admins.add(site, COMMAND_LINE, "First", Role.ADMIN, PASSWORD)
    tokens.issue(site, COMMAND_LINE, "Script", Role.VIEWER)
    rules.add_holiday(site, COMMAND_LINE, DAY, "May Day")
    person = people.add(site, COMMAND_LINE, "Ada")
    with site.db.write() as connection:
        face = faces.add(connection, person.id, "digest", b"portrait", "version", b"template")
    return SimpleNamespace(
        person=person.id,
        face=face,
        group=rules.add_group(site, COMMAND_LINE, "Cleaners"),
        rule=rules.schedule(site).rules[0].id,
        admin=admins.add(site, COMMAND_LINE, "Second", Role.ADMIN, PASSWORD).id,
        token=tokens.named(site, "Script").id,
    )


ENROLLER_MAY = {
    "add": lambda s, a, held: people.add(s, a, "Grace", "reception", valid_from=DAY, valid_until=DAY),
    "rename": lambda s, a, held: people.change(s, a, held.person, name="Grace", valid_until=DAY),
    "consent": lambda s, a, held: people.record_consent(s, a, held.person, "reception"),
    "issue a PIN": lambda s, a, held: pins.issue_pin(s, a, held.person),
    "revoke a PIN": lambda s, a, held: pins.revoke_pin(s, a, held.person),
    "remove a photo": lambda s, a, held: photos.remove(s, a, held.person, held.face),
}
ADMIN_MAY = {
    "suspend": lambda s, a, held: people.change(s, a, held.person, suspended=True),
    "join": lambda s, a, held: people.change(s, a, held.person, join=[held.group]),
    "confirm a photo": lambda s, a, held: photos.confirm(s, a, held.person, held.face),
    "erase": lambda s, a, held: erasure.erase(s, a, held.person),
    "import": lambda s, a, held: merge.apply(s, a, sheet("Name,Suspended\nAda,yes\nGrace,no")),
    "add a group": lambda s, a, held: rules.add_group(s, a, "Guards"),
    "delete a group": lambda s, a, held: rules.delete_group(s, a, held.group),
    "add hours": lambda s, a, held: rules.add_rule(
        s, a, held.group, None, Hours.parse("mon 9:00-17:00"), False
    ),
    "add into a group": lambda s, a, held: people.add(s, a, "Grace", groups=["cleaners"]),
    "lapse": lambda s, a, held: people.change(s, a, held.person, lapsed=True),
    "rename a group": lambda s, a, held: rules.rename_group(s, a, held.group, "Caretakers"),
    "change hours": lambda s, a, held: rules.change_rule(s, a, held.rule, on_holidays=False),
    "remove hours": lambda s, a, held: rules.delete_rule(s, a, held.rule),
    "add a holiday": lambda s, a, held: rules.add_holiday(s, a, date(2030, 1, 1), "New Year"),
    "remove a holiday": lambda s, a, held: rules.delete_holiday(s, a, DAY),
    "add an admin": lambda s, a, held: admins.add(s, a, "Third", Role.VIEWER, PASSWORD),
    "set a password": lambda s, a, held: admins.set_password(s, a, held.admin, "some other words"),
    "set a role": lambda s, a, held: admins.set_role(s, a, held.admin, Role.VIEWER),
    "remove an admin": lambda s, a, held: admins.remove(s, a, held.admin),
    "issue a token": lambda s, a, held: tokens.issue(s, a, "Another", Role.VIEWER),
    "offer pairing": lambda s, a, held: tokens.offer_pairing(s, a, "Tablet", "front"),
    "revoke a token": lambda s, a, held: tokens.revoke(s, a, held.token),
    "dismiss the checklist": lambda s, a, held: checklist.dismiss(s, a),
}


@pytest.mark.parametrize("name", ENROLLER_MAY | ADMIN_MAY)
def test_a_change_needs_its_role_and_its_audit_entry(site, held, name):
    use_case, role = (ENROLLER_MAY | ADMIN_MAY)[name], Role.ADMIN if name in ADMIN_MAY else Role.ENROLLER
    before = dump(site)
    for lesser in (Role.KIOSK, *STAFF[: STAFF.index(role)]):
        with pytest.raises(ForbiddenError):
            use_case(site, Actor("Eve", lesser), held)
    with pytest.raises(Exception, match=r"NOT NULL|not-null"):
        use_case(site, Actor(None, role), held)  # An actor without a name cannot be audited.
    assert dump(site) == before
    use_case(site, Actor("Eve", role), held)
    assert audit.latest(site, COMMAND_LINE, 1)[0].actor == "Eve"


def test_changes_at_the_same_time_keep_each_other(site, held):
    changes = [{"valid_until": DAY}, {"name": "Grace"}, {"valid_from": DAY}, {"suspended": True}] * 3
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda given: people.change(site, COMMAND_LINE, held.person, **given), changes))
    person = people.get(site, held.person)
    assert (person.name, person.valid_from, person.valid_until, person.suspended) == ("Grace", DAY, DAY, True)


def test_one_bad_field_changes_nothing(site, held):
    with pytest.raises(NotFoundError):
        people.change(site, COMMAND_LINE, held.person, name="Grace", groups=["no such group"])
    assert people.get(site, held.person).name == "Ada"


@pytest.mark.parametrize("day", [date(27, 1, 31), date(207, 1, 31), date(2207, 1, 31)])
def test_an_absurd_year_is_refused(site, held, day):
    for attempt in (
        lambda: people.add(site, COMMAND_LINE, "Grace", valid_until=day),
        lambda: people.change(site, COMMAND_LINE, held.person, valid_until=day),
        lambda: merge.apply(site, COMMAND_LINE, sheet("Name,Valid until\nAda,2207-01-31")),
    ):
        with pytest.raises(UserError, match="looks mistyped"):
            attempt()
    assert [(person.name, person.valid_until) for person in people.everybody(site)] == [("Ada", None)]


def test_an_admins_tokens_go_with_their_role(site, held):
    second = admins.actor_of(admins.named(site, "Second"))
    for role in (Role.ADMIN, Role.VIEWER):
        tokens.issue(site, second, role, role)
    tokens.pair(site, tokens.offer_pairing(site, second, "Paired", "front"))
    tokens.offer_pairing(site, second, "Offered", "front")

    def left():
        return [token.name for token in tokens.all_tokens(site, COMMAND_LINE)]

    admins.set_role(site, COMMAND_LINE, held.admin, Role.ENROLLER)
    assert left() == ["Script", "viewer", "Paired"]
    admins.remove(site, COMMAND_LINE, held.admin)
    assert left() == ["Script", "Paired"]


def test_failed_sign_ins_are_audited_without_what_was_typed(site, held):
    assert admins.sign_in(site, "first", "a wrong password", "192.0.2.7") is None
    assert admins.sign_in(site, PASSWORD, "", "192.0.2.7") is None
    assert [(one.actor, one.action, one.detail) for one in audit.latest(site, COMMAND_LINE, 2)] == [
        ("192.0.2.7", "failed to sign in", "with an unknown name"),
        ("192.0.2.7", "failed to sign in", "as First"),
    ]


def test_a_very_long_search_finds_nobody(site, held):
    assert people.search(site, "a" * 60_000, None, 10, 0) == ([], 0)
