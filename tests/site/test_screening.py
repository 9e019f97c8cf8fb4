"""One record holds one person, by whichever way its photos come."""

import cv2
import numpy as np
import pytest

from accessctl.actor import COMMAND_LINE, Actor, Role
from accessctl.demo.visitors import visitor
from accessctl.errors import ForbiddenError, NotFoundError, UserError
from accessctl.policy.request import AccessRequest, Way
from accessctl.site import audit, portraits
from accessctl.site.doors import decisions
from accessctl.site.enrollment import capture, enrollment, folders, photos, retraining
from accessctl.site.enrollment.samples import examine
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.models.identification import identify
from accessctl.site.people import erasure, people
from accessctl.site.portraits import pack
from accessctl.site.sources import Source
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.quality import Flaw
from tests.faces import STRANGER, face, photo_path
from tests.media import scene, standing, write_clip


def sources(*shots):
    return [Source.at(photo_path(*shot)) for shot in shots]


def enroll(gallery, name, files, **assurances):
    return list(
        folders.enroll_many(gallery, COMMAND_LINE, [(name, files)], assurances=Assurances(**assurances))
    )


def who(gallery, person, number):
    return identify(gallery, *sources((person, number))).person


@pytest.fixture
def gallery(enrolled_site):
    return LiveGallery(enrolled_site)


@pytest.fixture
def member(enrolled_site):
    person = people.named(enrolled_site, "ORL 5")
    people.record_consent(enrolled_site, COMMAND_LINE, person.id, "reception")
    return person


def test_a_strangers_photos_among_a_members_are_refused(gallery):
    receipts = enroll(gallery, "ORL 5", sources((STRANGER, 1), (5, 8), (STRANGER, 2), (STRANGER, 3)))
    assert [receipt.accepted for receipt in receipts] == [False, True, False, False]
    assert receipts[0].unlike_others and who(gallery, STRANGER, 1) is None


@pytest.mark.parametrize("place", [0, 2, 4])
def test_most_of_a_first_batch_decides_who_it_is(site, place):
    shots = [(5, number) for number in range(1, 5)]
    shots.insert(place, (STRANGER, 1))
    receipts = enroll(LiveGallery(site), "New", sources(*shots))
    assert [receipt.accepted for receipt in receipts] == [person == 5 for person, _ in shots]


def test_a_first_batch_split_evenly_adds_nobody(site):
    receipts = enroll(LiveGallery(site), "New", sources((5, 1), (STRANGER, 1), (5, 2), (STRANGER, 2)))
    assert all(receipt.unlike_others and "different people" in receipt.reason for receipt in receipts)
    assert people.everybody(site) == []


def test_a_clip_that_cuts_to_somebody_else_enrolls_one_person(site, tmp_path):
    gallery = LiveGallery(site)
    clip = write_clip(tmp_path / "cut.mp4", standing(5, 60) + standing(STRANGER, 15))
    assert enroll(gallery, "New", [Source.at(clip)])[0].accepted
    assert (who(gallery, 5, 8), who(gallery, STRANGER, 8)) == ("New", None)


def test_two_first_uploads_at_once_cannot_mix_two_people(site, monkeypatch):
    gallery, person = LiveGallery(site), people.add(site, COMMAND_LINE, "New", consent_taken_by="reception")
    first, second = ([examine(gallery, source)] for source in sources((5, 1), (STRANGER, 1)))
    screen = enrollment.screen

    def overtaken(*arguments):
        screened = screen(*arguments)
        monkeypatch.setattr(enrollment, "screen", screen)
        enrollment.enroll(gallery, COMMAND_LINE, person.id, first)
        return screened

    monkeypatch.setattr(enrollment, "screen", overtaken)
    assert enrollment.enroll(gallery, COMMAND_LINE, person.id, second)[0].unlike_others


def test_only_an_admin_can_confirm_a_refused_photo(gallery, member):
    files, confirmed = [examine(gallery, *sources((STRANGER, 1)))], Assurances(same_person=True)
    with pytest.raises(ForbiddenError):
        enrollment.enroll(gallery, Actor("Eve", Role.ENROLLER), member.id, files, confirmed)
    assert enrollment.enroll(gallery, COMMAND_LINE, member.id, files, confirmed)[0].accepted
    assert "confirmed" in audit.latest(gallery.site, COMMAND_LINE, 1)[0].detail
    retraining.retrain(gallery)
    assert photos.doubtful_records(gallery.site) == []


def test_a_guided_capture_refuses_somebody_else(gallery, member):
    assert capture.add_portrait(gallery, COMMAND_LINE, member.id, pack(face(STRANGER, 1))).unlike_others
    assert capture.add_portrait(gallery, COMMAND_LINE, member.id, pack(face(5, 8))).accepted


def refused_attempt(site, seen, reason="unknown"):
    site.config_file.write_text("retention.stranger_picture_hours = 1")
    vars(site).pop("settings", None)
    claim = AccessRequest("front", Way.FACE, 0, reason)
    return decisions.decide(site, claim, portrait=lambda: portraits.pack(seen)).number


def test_an_attempt_of_somebody_else_is_added_only_when_confirmed(gallery, member):
    number = refused_attempt(gallery.site, face(STRANGER, 1))
    with pytest.raises(UserError, match="does not look like"):
        capture.adopt(gallery, COMMAND_LINE, member.id, number)
    capture.adopt(gallery, COMMAND_LINE, member.id, number, same_person=True)
    assert people.get(gallery.site, member.id).faces == 8


@pytest.mark.parametrize(
    ("seen", "reason", "message"),
    [
        (lambda: Face(face(5, 8).image // 12, face(5, 8).landmarks), "unknown", "too dark"),
        (lambda: face(5, 8), str(Flaw.CUT_OFF), "cut off"),
        (lambda: find_faces(scene((visitor(5)[::-1, ::-1], 200, 100)))[0], "unknown", "upside down"),
    ],
)
def test_a_poor_attempt_is_not_added_even_when_confirmed(gallery, member, seen, reason, message):
    number = refused_attempt(gallery.site, seen(), reason)
    with pytest.raises(UserError, match=message):
        capture.adopt(gallery, COMMAND_LINE, member.id, number, same_person=True)


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("kind", ["photo", "clip"])
def test_what_was_saved_turned_is_enrolled_upright(site, tmp_path, turns, kind):
    gallery, frames = LiveGallery(site), [np.rot90(frame, turns).copy() for frame in standing(5, 12)]
    if kind == "photo":
        cv2.imwrite(str(path := tmp_path / "turned.png"), frames[0])
    else:
        path = write_clip(tmp_path / "turned.mp4", frames)
    assert enroll(gallery, "New", [Source.at(path)])[0].accepted
    assert who(gallery, 5, 8) == "New"


def test_somebody_erased_during_an_upload_is_not_made_again(gallery, member):
    site, leavers = gallery.site, [member.id]

    def erase(done, total):
        if leavers:
            erasure.erase(site, COMMAND_LINE, leavers.pop())

    (receipt,) = folders.enroll_many(gallery, COMMAND_LINE, [("ORL 5", sources((5, 8)))], erase)
    assert not receipt.accepted and "erased" in receipt.reason
    with pytest.raises(NotFoundError):
        enrollment.enroll(gallery, COMMAND_LINE, member.id, [examine(gallery, *sources((5, 8)))])
    assert [person.name for person in people.everybody(site)] == ["ORL 10", "ORL 6"]


@pytest.mark.parametrize("folder", ["Jose_Garcia", "García, José", "josegarcia", "José Garcya"])
def test_a_folder_spelled_a_little_differently_makes_no_second_record(site, folder):
    people.change(site, COMMAND_LINE, people.add(site, COMMAND_LINE, "José García").id, suspended=True)
    (receipt,) = enroll(LiveGallery(site), folder, sources((5, 1)))
    assert not receipt.accepted and "José García" in receipt.reason
    assert people.count(site) == 1


@pytest.mark.parametrize(
    ("known", "suspended", "new"), [("Visitor 11", True, "Visitor 12"), ("Anna Lee", False, "Anne Lee")]
)
def test_other_people_with_similar_names_are_added(site, known, suspended, new):
    people.change(site, COMMAND_LINE, people.add(site, COMMAND_LINE, known).id, suspended=suspended)
    assert enroll(LiveGallery(site), new, sources((5, 1)))[0].accepted


def test_the_poorer_photos_of_a_member_make_no_second_record(gallery, monkeypatch):
    recognizer, files = gallery.edition.recognizer, sources((5, 8), (5, 9))
    missed, recognize = examine(gallery, files[1]).samples[0].template, recognizer.already_enrolled_as
    monkeypatch.setattr(
        recognizer, "already_enrolled_as", lambda face: None if face == missed else recognize(face)
    )
    assert [receipt.resembles for receipt in enroll(gallery, "Another name", files)] == ["ORL 5"] * 2
