"""An import finds the right people, changes what its preview showed, and lifts no ban."""

import io
from datetime import UTC, date

import pytest

from accessctl.actor import COMMAND_LINE as ADMIN
from accessctl.errors import UserError
from accessctl.site import audit
from accessctl.site.cards import cards
from accessctl.site.people import erasure, people, rules
from accessctl.site.people.roster import merge
from accessctl.site.people.roster.plan import Options
from accessctl.site.people.roster.sheet import read_sheet
from tests.rigs.stored import stored_bytes

CLEAN = "Name,Groups,Valid until,Suspended\nZoë Å,Staff,2027-03-31,no\nB B,,2027-02-01,yes\n"


def sheet(text):
    return read_sheet(io.BytesIO(text.encode()), UTC)


def preview(site, text, **options):
    return merge.preview(site, ADMIN, sheet(text), Options(**options))


def apply(site, text, previewed=None, **options):
    return merge.apply(site, ADMIN, sheet(text), Options(**options), previewed)


def members(count):
    return "Member ID,Name,Groups\n" + "".join(f"{n},Person {n},Members\n" for n in range(count))


def lapsed(site):
    return [person.name for person in people.everybody(site) if person.lapsed]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("C,,March 2027,", "not a date"),
        ("C,,31/02/2027,", "not a date"),
        (",Staff,,", "empty"),
        ("-----", "hardly a name"),
        ("Balance: 12.50", "hardly a name"),
        ("b b,,,no", "also on line 3"),
        ("C, D,Staff,2027-01-01,no", "more cells"),
        ('"C,,,\nD,,,', "quotation mark"),
        ("\nConfidential", "stands alone"),
    ],
)
def test_one_bad_line_imports_nothing(site, line, cause):
    with pytest.raises(UserError, match=f"Line [45].*{cause}"):
        apply(site, CLEAN + line)
    assert (people.everybody(site), len(rules.groups(site))) == ([], 1)


def test_importing_adds_and_updates_but_empty_cells_loosen_nothing(site):
    assert list(preview(site, CLEAN).new_groups.values()) == ["Staff"]
    assert not people.everybody(site)
    assert apply(site, CLEAN).summary == "2 new, 0 changed, 0 unchanged"
    assert apply(site, CLEAN).summary == "0 new, 0 changed, 2 unchanged"
    plan = apply(site, 'Name,Groups,Until,Suspended\nb b,,,\nZOË Å,"staff, Night",2028-01-01 18:00,')
    assert list(map(str, plan.changes[0].differences)) == [
        "groups: Staff → Night, Staff",
        "last day: 2027-03-31 → 2028-01-01 18:00",
    ]
    kept, changed = people.search(site, "", None, 9, 0)[0]
    assert (kept.lapsed, kept.valid_until, kept.group_names) == (True, date(2027, 2, 1), ["Members"])
    assert (changed.name, changed.valid_until_time.hour, changed.group_names) == (
        "Zoë Å",
        18,
        ["Night", "Staff"],
    )


def test_namesakes_stay_two_and_spellings_stay_one(site):
    apply(site, "Member ID,Name,Status\n1,Jo Ng,Paid\n2,Jo Ng,Lapsed\n,D'Arcy,Paid\n,D’Arcy\u200b,Paid")
    assert sorted((one.label, one.lapsed) for one in people.everybody(site)) == [
        ("D'Arcy", False),
        ("Jo Ng (1)", False),
        ("Jo Ng (2)", True),
    ]
    assert (
        "Several people are called Jo Ng"
        in preview(site, "Name,Status\nJo Ng,Paid", accept_doubts=True).problems[0]
    )


def test_people_on_record_get_their_ids_by_name_or_among_namesakes_by_email(site):
    ann, jo = people.add(site, ADMIN, "Ann"), people.add(site, ADMIN, "Jo Ng", email="JO@example.org")
    assert "could be either" in preview(site, "ID,Name\n1,Ann\n2,Jo Ng\n3,Jo Ng").problems[0]
    apply(site, "ID,Name,Email\n001,Ann,\n2,Jo Ng,other@example.org\n3,Jo Ng,jo@example.org")
    assert [people.named(site, member_id).id for member_id in ("001", "3")] == [ann.id, jo.id]
    assert apply(site, "ID,Name\n1,Ann").summary == "0 new, 0 changed, 1 unchanged"
    apply(site, "ID,Name\n3,Jo Miller")
    apply(site, "ID,Status\n3,Lapsed")
    assert (lapsed(site), people.count(site)) == (["Jo Miller"], 3)


@pytest.mark.parametrize(
    ("line", "doubt"),
    [
        ("1,Tom Fox,", "would be renamed Tom Fox and keep their photos"),
        ("1,Ann Roe,", "would be renamed Ann Roe"),
        ("01,Tom Fox,", "nearly that of Ann Lee"),
        ("9,Ann Lee,ann@example.org", "may be Ann Lee"),
        (',"Roe, Änn",', "may be Ann Roe"),
        ("9,Bo Ban,", "who is suspended"),
        ("9,Robert B,bo@example.org", "who is suspended"),
        ("1,Ann Lee,\n,Ann Lee,", "second person of that name"),
    ],
)
def test_a_doubt_about_who_is_who_is_asked_about(site, line, doubt):
    apply(site, "ID,Name,Email\n1,Ann Lee,ann@example.org\n2,Ann Roe,\n3,Bo Ban,bo@example.org")
    people.change(site, ADMIN, people.named(site, "3").id, suspended=True)
    with pytest.raises(UserError, match=doubt):
        apply(site, f"ID,Name,Email\n{line}")
    plan = apply(site, f"ID,Name,Email\n{line}", accept_doubts=True)
    assert plan.counts["add"] + plan.counts["update"] == 1


@pytest.mark.parametrize("text", ["Name,Status\nAnn,Active", "Name,Suspended\nAnn,no", "Name\nAnn"])
def test_no_import_lifts_a_ban(site, text):
    people.change(site, ADMIN, (person := people.add(site, ADMIN, "Ann")).id, suspended=True, lapsed=True)
    assert "Ann stays suspended" in apply(site, text, lapse_missing=True).notes[0]
    person = people.get(site, person.id)
    assert (person.suspended, person.lapsed) == (True, False)


def test_the_missing_lapse_unless_the_file_seems_cut_short(site):
    apply(site, members(30))
    rules.add_group(site, ADMIN, "Staff")
    people.add(site, ADMIN, "Cleaner", groups=["Staff"])
    whole = {"lapse_missing": True, "spared_groups": ["staff"]}
    apply(site, members(20))
    for text, cause in (
        (members(26), "4 of the 30 current members are missing"),
        (members(30)[:-10], "fewer cells"),
    ):
        with pytest.raises(UserError, match=cause):
            apply(site, text, **whole)
    with pytest.raises(UserError, match="allow 4 lapses"):
        apply(site, members(26), max_lapses=3, **whole)
    assert lapsed(site) == []
    apply(site, members(28), **whole)
    assert lapsed(site) == ["Person 28", "Person 29"]
    assert apply(site, members(10), max_lapses=18, **whole).counts["lapse"] == 18
    apply(site, members(30), lapse_missing=True)
    assert lapsed(site) == ["Cleaner"]


def test_only_what_was_previewed_is_imported(site):
    apply(site, CLEAN)
    text = "Name,Until,Card\nB B,2030-01-31,1000111"
    fingerprint = preview(site, text).fingerprint
    for edited in (text.replace("2030", "2031"), text.replace("1000111", "2000111")):
        with pytest.raises(UserError, match="changed since the preview"):
            apply(site, edited, fingerprint)
    people.change(site, ADMIN, people.named(site, "B B").id, valid_until=date(2028, 1, 1))
    with pytest.raises(UserError, match="changed since the preview"):
        apply(site, text, fingerprint)
    assert apply(site, text, preview(site, text).fingerprint).counts["update"] == 1


def test_a_change_during_an_import_is_not_written_over(site, monkeypatch):
    monkeypatch.setattr(merge, "_BATCH", 2)
    plan = preview(site, members(5))
    merge.carry_out(site, ADMIN, plan)
    with pytest.raises(UserError, match=r"Nothing was imported\. Somebody changed"):
        merge.carry_out(site, ADMIN, plan)
    plan = preview(site, text := members(5).replace("Members", "Night"), accept_doubts=True)
    erasure.erase(site, ADMIN, max(person.id for person in people.everybody(site)))
    with pytest.raises(UserError, match="Only 4 of the 5 changes"):
        merge.carry_out(site, ADMIN, plan)
    assert apply(site, text).summary == "0 new, 0 changed, 4 unchanged, 1 erased and so left out"


def test_cards_are_given_but_never_revived_moved_or_taken(site):
    apply(site, text := "Name,Fob\nAnn,0001000111; 69:45906\nBo,")
    ann = people.named(site, "Ann")
    assert [card.number for card in cards.held(site, ADMIN, ann.id)] == ["1000111", "4567890"]
    cards.revoke(site, ADMIN, cards.find(site, "1000111").id)
    assert apply(site, text).notes == ["Line 2: The card …111 was revoked, and stays so."]
    assert cards.find(site, "1000111").revoked_at
    assert "belongs to Ann" in preview(site, "Name,Fob\nBo,4567890").problems[0]
    assert "also on line 2" in preview(site, "Name,Fob\nBo,777777\nCy,777777").problems[0]
    assert "keeps an older card" in apply(site, "Name,Fob\nAnn,888888").notes[0]


def test_the_audit_log_says_what_changed_but_holds_nothing_that_erasure_would_miss(site):
    apply(site, "ID,Name,Email\nmark1,Ann mark2,mark3@example.org")
    apply(site, "ID,Name,Email,Status\nmark1,Ann mark4,mark5@example.org,Lapsed")
    assert audit.latest(site, ADMIN, 2)[1].detail == "name; email; membership: current → lapsed"
    erasure.erase(site, ADMIN, people.named(site, "mark1").id)
    assert not any(b"mark%d" % n in stored_bytes(site) for n in range(1, 6))
