import pytest

from accessctl.errors import UserError
from accessctl.recognition.match import Match
from accessctl.recognition.recognizer import Recognizer
from accessctl.site.enrollment import enrollment, retraining
from accessctl.site.gallery import LiveGallery
from accessctl.site.people import erasure, people
from accessctl.site.sources import Source
from accessctl.store.schema import templates
from tests.faces import face, photo_path


def enroll(gallery, name, *photos):
    list(enrollment.enroll_many(gallery, [(name, [Source.at(photo_path(*photo)) for photo in photos])]))
    return people.named(gallery.site, name).id


def test_tiny_galleries_retrain(site):
    gallery = LiveGallery(site)
    assert retraining.retrain(gallery).people == 0
    person = enroll(gallery, "A", (5, 1))
    assert "only 1" in retraining.retrain(gallery).weak[person]
    assert retraining.last_report(site).faces == 1


def test_somebody_elses_photo_makes_an_enrollment_weak(enrolled_site):
    gallery = LiveGallery(enrolled_site)
    person = enroll(gallery, "ORL 5", (26, 1))
    assert "unlike the others" in retraining.retrain(gallery).weak[person]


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
    retraining.retrain(gallery, lambda done, total: leavers and erasure.erase(enrolled_site, leavers.pop()))
    assert gallery.match(face(5, 1)).candidate != leaver
