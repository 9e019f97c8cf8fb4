"""Links, the queue, and what erasure, retention and a restore do to them."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine

from accessctl.actor import COMMAND_LINE, Actor, Role
from accessctl.errors import ForbiddenError, NotFoundError, UserError
from accessctl.site import log, portraits
from accessctl.site.alerts.kinds import kind_of
from accessctl.site.enrollment import enrollment, plan
from accessctl.site.invitations import answers, links, queue, upkeep
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import erasure, export, people, rules
from accessctl.site.site import Site
from accessctl.site.upkeep import backup, restore
from tests.faces import STRANGER, face
from tests.invitations.invited import ADDRESS, invite, send_selfies
from tests.rigs.stored import stored_bytes

ENROLLER = Actor("Eve", Role.ENROLLER)


def states(site):
    return {one.name: one.state for one in reversed(links.listed(site, COMMAND_LINE, list(links.State))[0])}


def is_on_disk(site, photo):
    piece = portraits.jpeg_of(portraits.pack(face(*photo)))[2000:2064]
    return piece in stored_bytes(site)


def test_selfies_are_no_faces_until_an_admin_approves(site):
    site.config_file.write_text('invitations.consent_text = "The words that Ada was shown."')
    gallery, invitation = LiveGallery(site), send_selfies(site, "Ada", (5, 1), (5, 2), (5, 3), (5, 3))
    gallery.refresh()
    assert not gallery.edition.recognizer.members
    assert (people.named(site, "Ada").faces, people.named(site, "Ada").consent_at) == (0, None)
    assert [kind_of(event) for event in log.everything(site, log.EVERYTHING)] == ["invitation"]
    for refused in (queue.selfies, queue.reject, lambda _, *rest: queue.approve(gallery, *rest)):
        with pytest.raises(ForbiddenError):
            refused(site, ENROLLER, invitation)

    queue.approve(gallery, COMMAND_LINE, invitation)
    ada, answered = people.named(site, "Ada"), links.latest_of(site, "Ada")
    assert gallery.edition.recognizer.match(face(5, 3)).person == ada.id
    assert (ada.faces, ada.consent_at, ada.consent_taken_by) == (
        3,
        answered.answered_at,
        queue.CONSENT_TAKEN_BY,
    )
    assert (answered.state, answered.selfies, answered.consent_text) == (
        "approved",
        0,
        "The words that Ada was shown.",
    )
    with pytest.raises(UserError, match="is approved"):
        queue.approve(gallery, COMMAND_LINE, invitation)


def test_a_link_works_once_even_if_it_is_sent_twice_at_once(site):
    _, secret = invite(site, "Ada")
    assert answers.opened_by(site, secret) == answers.opened_by(site, secret)
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(answers.agree, site, secret, [bytes([number])]) for number in range(4)]
    assert sum(one.exception() is None for one in tries) == links.latest_of(site, "Ada").selfies == 1
    assert secret.encode() not in stored_bytes(site)


def test_a_link_ends_when_it_expires_is_replaced_revoked_or_declined(site):
    made = {name: invite(site, name) for name in ("Replaced", "Revoked", "Declined", "Erased", "Late")}
    invite(site, "Replaced")
    links.revoke(site, ENROLLER, made["Revoked"][0])
    answers.decline(site, made["Declined"][1])
    erasure.erase(site, COMMAND_LINE, people.named(site, "Erased").id)
    _, late = made.pop("Late")
    for secret in ("", "é" * 32, *(secret for _, secret in made.values())):
        with pytest.raises(ForbiddenError):
            answers.agree(site, secret, [b"selfie"])
    with time_machine.travel(datetime.now(UTC) + timedelta(days=6.9)):
        assert answers.opened_by(site, late).name == "Late"
    with time_machine.travel(datetime.now(UTC) + timedelta(days=7.1)), pytest.raises(ForbiddenError):
        answers.opened_by(site, late)


@pytest.mark.parametrize(
    ("name", "photos", "doubt", "vouched"),
    [
        ("Twin", [(5, 8), (5, 9)], "this is ORL 5", {"look_alike": True}),
        ("ORL 5", [(5, 8), (STRANGER, 1)], "Selfie 2: this does not look like", {"same_person": True}),
        ("Newcomer", [(11, 1), (11, 2), (11, 3), (STRANGER, 1)], "Selfie 4", {"same_person": True}),
    ],
)
def test_one_doubtful_selfie_stops_the_approval(enrolled_site, name, photos, doubt, vouched):
    site, gallery = enrolled_site, LiveGallery(enrolled_site)
    invitation = send_selfies(site, name, *photos)
    before = people.named(site, name)
    with pytest.raises(queue.DoubtError, match=doubt):
        queue.approve(gallery, COMMAND_LINE, invitation)
    assert (people.named(site, name), states(site)) == (before, {name: "waiting"})
    queue.approve(gallery, COMMAND_LINE, invitation, **vouched)
    assert people.named(site, name).faces == before.faces + len(photos)


def test_selfies_that_are_rejected_during_their_approval_are_not_enrolled(site, monkeypatch):
    invitation, screen = send_selfies(site, "Ada", (5, 1)), enrollment.screen
    monkeypatch.setattr(
        enrollment, "screen", lambda *given: queue.reject(site, COMMAND_LINE, invitation) or screen(*given)
    )
    with pytest.raises(UserError, match="is rejected"):
        queue.approve(LiveGallery(site), COMMAND_LINE, invitation)
    assert people.named(site, "Ada").faces == 0


def test_everybody_without_photos_is_invited_once(enrolled_site, monkeypatch):
    site = enrolled_site
    monkeypatch.setattr(links, "MAX_AT_ONCE", 2)
    rules.add_group(site, COMMAND_LINE, "Night owls")
    for name in ("Ada", "Bea", "Cem"):
        people.add(site, COMMAND_LINE, name, email=f"{name}@example.org")
    people.add(site, COMMAND_LINE, "Owl", groups=["Night owls"])
    people.add(site, COMMAND_LINE, "Expired", valid_until=date(2020, 1, 1))
    people.change(site, COMMAND_LINE, people.add(site, COMMAND_LINE, "Banned").id, suspended=True)
    answers.decline(site, invite(site, "Unwilling")[1])
    send_selfies(site, "Waiting", (11, 1))

    def batch(group=None):
        made = links.invite_unenrolled(site, ENROLLER, ADDRESS, group)
        return [link.name for link in made.links], made.remaining

    assert [batch("night owls"), batch(), batch(), batch()] == [
        (["Owl"], 0),
        (["Ada", "Bea"], 1),
        (["Cem"], 0),
        ([], 0),
    ]


@pytest.mark.parametrize(
    ("who", "days", "cause"),
    [
        (["Ada", "Nobody"], None, "Nobody is called"),
        (["Ada", "Bea"], None, "await approval"),
        (["Ada"], 0, "1 to 90"),
    ],
)
def test_nobody_is_invited_if_anything_is_wrong(site, who, days, cause):
    people.add(site, COMMAND_LINE, "Ada")
    send_selfies(site, "Bea", (5, 1))
    with pytest.raises(UserError, match=cause):
        links.invite(site, COMMAND_LINE, ADDRESS, who, days)
    assert list(states(site)) == ["Bea"]


def test_selfies_are_exported_and_leave_no_trace_once_erased_or_rejected(site):
    send_selfies(site, "Ada", (5, 1))
    rejected, ada = send_selfies(site, "Bea", (6, 1)), people.named(site, "Ada")
    with zipfile.ZipFile(io.BytesIO(b"".join(export.as_zip(site, COMMAND_LINE, ada.id)))) as archive:
        assert archive.read("selfies/1.jpg") == portraits.jpeg_of(portraits.pack(face(5, 1)))
        assert (
            "do not have to agree"
            in json.loads(archive.read("person.json"))["invitations"][0]["consent_text"]
        )
    assert is_on_disk(site, (5, 1)) and is_on_disk(site, (6, 1))
    queue.reject(site, COMMAND_LINE, rejected)
    assert not is_on_disk(site, (6, 1))
    erasure.erase(site, COMMAND_LINE, ada.id)
    assert not is_on_disk(site, (5, 1))
    with pytest.raises(NotFoundError):
        links.latest_of(site, ada.id)


def test_selfies_that_nobody_looks_at_are_deleted_and_only_answers_are_kept(site):
    send_selfies(site, "Forgotten", (5, 1))
    invite(site, "Silent")
    answers.decline(site, invite(site, "Unwilling")[1])

    def after(days):
        with time_machine.travel(datetime.now(UTC) + timedelta(days)), closing(Site(site.folder)) as later:
            upkeep.expire(later)
            return states(later)

    assert after(29) == {"Forgotten": "waiting", "Silent": "expired", "Unwilling": "declined"}
    assert (after(31)["Forgotten"], links.latest_of(site, "Forgotten").selfies) == ("expired", 0)
    assert after(100) == {"Unwilling": "declined"}


def test_a_folder_leaves_out_whoever_said_no_even_after_a_restore(site, tmp_path):
    def problems():
        return [batch.problem for batch in plan.plan_files(site, ENROLLER, ["Ada.jpg", "Bo.jpg"]).batches]

    _, secret = invite(site, "Ada")
    people.add(site, COMMAND_LINE, "Bo")
    backup.back_up(site, COMMAND_LINE, tmp_path / "backup.zip")
    answers.decline(site, secret)
    answers.decline(site, invite(site, "Bo")[1])
    assert all("said no" in problem for problem in problems())
    restore.restore(site, COMMAND_LINE, tmp_path / "backup.zip")
    assert states(site) == {"Ada": "declined", "Bo": "declined"}
    people.record_consent(site, ENROLLER, people.named(site, "Ada").id, "Eve")
    assert [bool(problem) for problem in problems()] == [False, True]


def test_a_restore_keeps_the_queue_and_revives_no_link_or_rejected_selfie(site, tmp_path):
    made = {name: invite(site, name) for name in ("Unused", "Used")}
    send_selfies(site, "Waiting", (5, 1))
    rejected = send_selfies(site, "Rejected", (6, 1))
    backup.back_up(site, COMMAND_LINE, tmp_path / "backup.zip")
    answers.agree(site, made["Used"][1], [b"selfie"])
    queue.reject(site, COMMAND_LINE, rejected)
    assert "were revoked: 1" in restore.restore(site, COMMAND_LINE, tmp_path / "backup.zip").remarks[-1]
    assert states(site) == {"Unused": "open", "Used": "revoked", "Waiting": "waiting", "Rejected": "rejected"}
    assert is_on_disk(site, (5, 1)) and not is_on_disk(site, (6, 1))
