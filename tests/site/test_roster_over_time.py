"""A roster comes every night, while admins rename groups and erase people, and disks fill."""

from datetime import timedelta

import pytest

from accessctl.actor import COMMAND_LINE as ADMIN
from accessctl.actor import Actor, Role
from accessctl.config.hours import ALWAYS
from accessctl.errors import StoreError, UserError
from accessctl.site import audit
from accessctl.site.cards import cards
from accessctl.site.people import erasure, people, rules
from accessctl.site.people.roster import erased, merge
from accessctl.site.upkeep import backup
from accessctl.site.upkeep.restore import restore
from accessctl.store import facts
from tests.site.test_roster_merging import apply, lapsed, members, preview, sheet

PLANS = "ID,Name,Groups\n1,Ann,Full\n2,Bo,Full\n3,Cy,Staff"
ANN = "ID,Name,Status,Fob\n17,Ann Lee,{},4567890"


def actions(site, count):
    return [entry.action for entry in audit.latest(site, ADMIN, count)]


def test_a_renamed_group_answers_to_its_former_names_until_another_takes_one(site):
    apply(site, PLANS)
    rules.rename_group(site, ADMIN, "Full", "Whole")
    rules.rename_group(site, ADMIN, "Whole", "Full members")
    rules.rename_group(site, ADMIN, "Staff", "Team")
    plan = apply(site, PLANS.rpartition("\n")[0], lapse_missing=True, spared_groups=["staff"])
    assert plan.summary == "0 new, 0 changed, 2 unchanged"
    assert plan.notes == ['The group "Full" is now called "Full members".']
    rules.add_group(site, ADMIN, "Full")
    rules.delete_group(site, ADMIN, "Team")
    plan = preview(site, PLANS)
    assert (plan.counts["update"], list(plan.new_groups.values())) == (3, ["Staff"])


def test_deleting_a_group_does_not_send_its_people_to_the_one_that_once_had_its_name(site):
    apply(site, PLANS)
    rules.rename_group(site, ADMIN, "Staff", "Keyholders")
    rules.add_group(site, ADMIN, "Staff")
    apply(site, PLANS)
    rules.delete_group(site, ADMIN, "Staff")
    plan = apply(site, PLANS)
    assert list(plan.new_groups.values()) == ["Staff"]
    assert [change.after.name for change in plan.changes if change.action == "update"] == ["Cy"]
    assert rules.group_named(site, "Keyholders").id not in plan.changes[0].after.group_ids


def test_a_group_that_the_rosters_source_renames_is_asked_about(site):
    apply(site, PLANS)
    rules.add_rule(site, ADMIN, "Full", None, ALWAYS, True)
    renamed = PLANS.replace("Full", "Gold")
    with pytest.raises(UserError, match='"Full" would move to Gold, where no door admits them'):
        apply(site, renamed)
    assert not preview(site, PLANS.replace("Full", "Gold", 1)).problems
    rules.rename_group(site, ADMIN, "Full", "Gold")
    assert apply(site, renamed).counts["keep"] == 3


@pytest.mark.parametrize("text", [ANN.format("Paid"), "Name,Fob\nAnn Lee,4567890"])
def test_somebody_who_was_erased_is_not_added_again_except_by_hand(site, text):
    apply(site, text)
    erasure.erase(site, ADMIN, (ann := people.named(site, "Ann Lee")).id)
    plan = apply(site, text.replace("Ann Lee", "ANN  LEE"))
    assert "erased: line 2" in plan.notes[0] and "1 erased and so left out" in plan.summary
    assert (people.count(site), cards.held(site, ADMIN)) == (0, [])
    people.add(site, ADMIN, "Ann Lee", member_id=ann.member_id)
    assert apply(site, text).counts["update"] == 1


def test_a_roster_without_ids_does_not_bring_back_somebody_who_had_one(site):
    people.add(site, ADMIN, "Ann Lee", member_id="17")
    assert apply(site, text := "Name,Fob\nAnn Lee,4567890").counts["update"] == 1
    erasure.erase(site, ADMIN, people.named(site, "17").id)
    assert "1 erased and so left out" in apply(site, text).summary
    assert (people.count(site), cards.held(site, ADMIN)) == (0, [])


def test_restoring_a_backup_from_before_somebody_joined_does_not_forget_their_erasure(site, tmp_path):
    backup.back_up(site, ADMIN, saved := tmp_path / "saved.zip")
    apply(site, ANN.format("Paid"))
    erasure.erase(site, ADMIN, people.named(site, "17").id)
    restore(site, ADMIN, saved)
    assert apply(site, ANN.format("Paid")).counts["add"] == 0


def test_an_erased_persons_id_or_name_alone_bars_nobody_else(site):
    apply(site, ANN.format("Paid"))
    erasure.erase(site, ADMIN, people.named(site, "17").id)
    assert apply(site, "ID,Name\n17,Bo Chen\n18,Ann Lee").counts["add"] == 2


@pytest.mark.parametrize("is_suspended", [False, True])
def test_a_leaver_who_was_erased_comes_back_by_paying_unless_they_were_suspended(site, is_suspended):
    apply(site, ANN.format("Lapsed"))
    people.change(site, ADMIN, ann := people.named(site, "17").id, suspended=is_suspended)
    erasure.erase(site, ADMIN, ann)
    assert apply(site, ANN.format("Lapsed")).counts["add"] == 0
    assert apply(site, ANN.format("Paid")).counts["add"] == (not is_suspended)


def test_a_mark_is_kept_only_where_rosters_are_used_and_not_for_ever(site, monkeypatch):
    def marks():
        with site.db.read() as connection:
            return facts.starting(connection, "roster_erased")

    erasure.erase(site, ADMIN, people.add(site, ADMIN, "Bo").id)
    assert not marks()
    apply(site, ANN.format("Paid"))
    erasure.erase(site, ADMIN, people.named(site, "17").id)
    erasure.finish_erasures(site)
    assert len(marks()) == 2
    monkeypatch.setattr(erased, "KEPT_FOR", timedelta(days=-1))
    erasure.finish_erasures(site)
    assert not marks()


@pytest.mark.parametrize("failure", [StoreError("The disk is full."), KeyboardInterrupt()])
def test_an_import_that_fails_part_way_says_so_and_has_shut_out_the_leavers_first(site, monkeypatch, failure):
    apply(site, members(4))
    monkeypatch.setattr(merge, "_BATCH", 2)
    text = "ID,Name,Status\n" + "".join(
        f"{n},Person {n},{'No' if n in (1, 3) else 'Yes'}\n" for n in range(8)
    )
    outcomes, give = iter([None, failure]), cards.give_in_bulk

    def fail_the_second_time(*arguments):
        if outcome := next(outcomes, None):
            raise outcome
        return give(*arguments)

    monkeypatch.setattr(cards, "give_in_bulk", fail_the_second_time)
    with pytest.raises(UserError, match=r"Only 2 of the 6 changes were imported\. .* again"):
        apply(site, text)
    assert (lapsed(site), people.count(site)) == (["Person 1", "Person 3"], 4)
    assert merge.unfinished(site) == "2 of its 6 changes"
    assert actions(site, 3) == ["changed by a roster"] * 2 + ["began to import a roster"]
    assert apply(site, text).summary == "4 new, 0 changed, 4 unchanged"
    assert (merge.unfinished(site), actions(site, 1)) == (None, ["imported a roster"])


def test_whatever_a_sync_token_is_shown_is_audited(site):
    billing = Actor("billing", Role.SYNC)
    merge.preview(site, billing, sheet(PLANS))
    with pytest.raises(UserError):
        merge.apply(site, billing, sheet("ID\n99"))
    assert actions(site, 2) == ["sent a roster that was refused", "previewed a roster"]
