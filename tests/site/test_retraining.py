import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UserError
from accessctl.recognition.match import Match
from accessctl.recognition.recognizer import Recognizer
from accessctl.site import portraits
from accessctl.site.enrollment import photos, retraining
from accessctl.site.enrollment.samples import sample_of
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import erasure, people
from accessctl.store import faces
from accessctl.store.schema import templates
from tests.faces import STRANGER, face


def enroll(gallery, name, *shots):
    """Unscreened, as photos were once enrolled."""
    site = gallery.site
    known = {person.name: person for person in people.everybody(site)}
    person = known.get(name) or people.add(site, COMMAND_LINE, name)
    with site.db.write() as connection:
        for shot in shots:
            sample = sample_of(gallery, portraits.pack(face(*shot)))
            faces.add(connection, person.id, sample.digest, sample.portrait, sample.version, sample.template)
        faces.note_change(connection, person.id)
    return person.id


def doubts(site):
    return {
        person.name: [number for number, photo in enumerate(own, 1) if photo.is_doubtful]
        for person, own in photos.doubtful_records(site)
    }


def test_tiny_galleries_retrain(site):
    gallery = LiveGallery(site)
    assert retraining.retrain(gallery).people == 0
    person = enroll(gallery, "A", (5, 1))
    assert retraining.retrain(gallery).few_photos == [person]
    assert retraining.last_report(site).faces == 1


@pytest.mark.parametrize("intruders", [1, 3])
def test_only_somebody_elses_photos_are_doubted(enrolled_site, intruders):
    gallery = LiveGallery(enrolled_site)
    enroll(gallery, "ORL 5", *((STRANGER, number + 1) for number in range(intruders)))
    retraining.retrain(gallery)
    assert doubts(enrolled_site) == {"ORL 5": list(range(8, 8 + intruders))}


def test_a_record_split_evenly_between_two_people_is_doubted_whole(site):
    gallery = LiveGallery(site)
    enroll(gallery, "Two", (5, 1), (STRANGER, 1), (5, 2), (STRANGER, 2))
    retraining.retrain(gallery)
    assert doubts(site) == {"Two": [1, 2, 3, 4]}


@pytest.mark.parametrize("settle", [photos.confirm, photos.remove])
def test_a_doubt_that_is_settled_does_not_come_back(enrolled_site, settle):
    gallery = LiveGallery(enrolled_site)
    person_id = enroll(gallery, "ORL 5", (STRANGER, 1))
    retraining.retrain(gallery)
    settle(enrolled_site, COMMAND_LINE, person_id, photos.of_person(enrolled_site, person_id)[-1].id)
    assert doubts(enrolled_site) == {}
    retraining.retrain(gallery)
    assert doubts(enrolled_site) == {}


def test_progress_moves_with_each_person(enrolled_site):
    steps = []
    retraining.retrain(LiveGallery(enrolled_site), lambda done, total: steps.append(done / total))
    assert steps == sorted(set(steps)) and len(steps) == 6 and steps[-1] == 1


def test_templates_of_another_model_are_made_again_from_the_faces(enrolled_site):
    before = LiveGallery(enrolled_site).match(face(5, 8))
    with enrolled_site.db.write() as connection:
        connection.execute(templates.update().values(version="older", template=b"of no use"))
    gallery = LiveGallery(enrolled_site)
    assert gallery.match(face(5, 8)) == before
    retraining.retrain(gallery)
    with enrolled_site.db.read() as connection:
        assert {row.version for row in connection.execute(templates.select())} == {
            gallery.edition.model.template_version
        }


def test_a_model_that_fails_its_check_is_not_used(enrolled_site, monkeypatch):
    gallery = LiveGallery(enrolled_site)
    old = gallery.edition
    monkeypatch.setattr(Recognizer, "match_template", lambda *_: Match())
    with pytest.raises(UserError, match="old model stays"):
        retraining.retrain(gallery)
    assert gallery.edition is old


def test_somebody_erased_during_retraining_is_not_in_the_new_model(enrolled_site):
    gallery = LiveGallery(enrolled_site)
    leavers = [leaver := people.named(enrolled_site, "ORL 5").id]
    retraining.retrain(
        gallery, lambda done, total: leavers and erasure.erase(enrolled_site, COMMAND_LINE, leavers.pop())
    )
    assert gallery.match(face(5, 1)).candidate != leaver
