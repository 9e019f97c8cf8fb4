from datetime import date, datetime, time

import pytest

from accessctl.actor import COMMAND_LINE as ADMIN
from accessctl.errors import NotFoundError, UserError
from accessctl.site.people import erasure, people
from accessctl.site.people.identity import AmbiguousError
from tests.rigs.stored import stored_bytes


def test_namesakes_are_told_apart_by_id(site):
    plain = people.add(site, ADMIN, "John Smith")
    numbered = people.add(site, ADMIN, "john smith", member_id="M-42")
    with pytest.raises(AmbiguousError, match=f"Give the ID instead: {plain.id} .* M-42 for john smith"):
        people.named(site, "John Smith")
    assert people.named(site, plain.id).id == plain.id
    for text in ("m-42", "John Smith (M-42)", numbered.id):
        assert people.named(site, text).id == numbered.id
    with pytest.raises(NotFoundError):
        people.named(site, "Mary Jones (M-42)")


def test_one_persons_id_that_is_anothers_name_is_not_guessed(site):
    holder = people.add(site, ADMIN, "Ann", member_id="17")
    people.add(site, ADMIN, "17")
    with pytest.raises(AmbiguousError, match=holder.id):
        people.named(site, "17")


def test_a_second_record_of_somebody_is_refused(site):
    people.add(site, ADMIN, "Ann Lee", member_id="a1")
    with pytest.raises(UserError, match="give them a member ID"):
        people.add(site, ADMIN, "Ann\u200b Lee")
    with pytest.raises(UserError, match="already belongs to Ann Lee"):
        people.add(site, ADMIN, "Bo", member_id=" A1")
    other = people.add(site, ADMIN, "Ann Lee", member_id="a2")
    with pytest.raises(UserError, match="already called"):
        people.change(site, ADMIN, other.id, member_id=None)


@pytest.mark.parametrize("email", ["ann", "a@b", "a@b.org, c@d.org", "a@b.org\nBcc: c", "a" * 250 + "@b.org"])
def test_what_is_not_one_email_address_adds_nobody(site, email):
    with pytest.raises(UserError, match="email address"):
        people.add(site, ADMIN, "Ann", email=email)
    assert people.count(site) == 0


def test_search_and_order_ignore_accents(site):
    for name in ("Tom", "Šárka Nováková", "Søren", "Łukasz", "Mia"):
        people.add(site, ADMIN, name, member_id=f"n{len(name)}{name[0]}", email=f"{len(name)}@Example.org")
    assert [one.name[:3] for one in people.everybody(site)] == ["Łuk", "Mia", "Šár", "Sør", "Tom"]
    for text, name in {
        "novak SAR": "Šárka Nováková",
        "soren": "Søren",
        "n3t": "Tom",
        "6@ex": "Łukasz",
    }.items():
        assert [one.name for one in people.search(site, text, None, 9, 0)[0]] == [name]


def test_renewing_a_membership_lifts_no_ban(site):
    person = people.add(site, ADMIN, "Ann")
    people.change(site, ADMIN, person.id, suspended=True, lapsed=True)
    renewed = people.change(site, ADMIN, person.id, lapsed=False)
    assert (renewed.suspended, renewed.lapsed) == (True, False)


def test_access_ends_at_its_time_which_belongs_to_its_day(site):
    person, day = people.add(site, ADMIN, "Ann"), date(2027, 1, 31)
    standing = people.change(site, ADMIN, person.id, valid_until=day, valid_until_time=time(13)).standing()
    assert not standing.has_ended(datetime.combine(day, time(12, 59)))
    assert standing.has_ended(datetime.combine(day, time(13)))
    assert people.change(site, ADMIN, person.id, name="Anne").valid_until_time == time(13)
    assert people.change(site, ADMIN, person.id, valid_until=date(2027, 3, 1)).valid_until_time is None


def test_erasure_leaves_no_member_id_or_email_address(site):
    person = people.add(site, ADMIN, "Ann", member_id="first-mark", email="second-mark@example.org")
    people.change(site, ADMIN, person.id, member_id="third-mark", email="fourth-mark@example.org")
    erasure.erase(site, ADMIN, person.id)
    assert not any(b"-mark" in file.read_bytes() for file in site.gallery_folder.iterdir())
    assert b"-mark" not in stored_bytes(site)
