import io
import shutil

import cv2
import pytest
from PIL import Image

from accessctl.actor import COMMAND_LINE
from accessctl.demo.visitors import visitor
from accessctl.site.enrollment import enrollment, folders, photos
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.models.identification import identify
from accessctl.site.people import erasure, people
from accessctl.site.sources import Source
from accessctl.store import faces
from accessctl.vision.finder import find_faces
from tests.faces import PEOPLE, photo_path
from tests.media import scene, standing, write_clip


def enroll(gallery, name, *paths, **options):
    return list(
        folders.enroll_many(gallery, COMMAND_LINE, [(name, [Source.at(path) for path in paths])], **options)
    )


def who(gallery, person, number=8):
    return identify(gallery, Source.at(photo_path(person, number))).person


def test_with_nobody_or_one_photo_enrolled_strangers_are_unknown(site):
    gallery = LiveGallery(site)
    assert identify(gallery, Source.at(photo_path(5, 1))).reason == "unknown"
    enroll(gallery, "김민준", photo_path(5, 1))
    assert [who(gallery, person, 1) for person in PEOPLE] == ["김민준"] + [None] * (len(PEOPLE) - 1)


def test_members_are_known_from_other_photos(enrolled_site):
    gallery = LiveGallery(enrolled_site)
    assert [who(gallery, person) for person in (5, 6, 10, 26, 27)] == ["ORL 5", "ORL 6", "ORL 10", None, None]


def test_each_bad_file_is_named_and_the_good_ones_are_kept(site, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), scene())
    cv2.imwrite(str(tmp_path / "pair.png"), scene((visitor(5), 20, 100), (visitor(6), 380, 100)))
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "notes.jpg").write_text("not a picture")
    shutil.copy(photo_path(5, 1), tmp_path / "misnamed.mp4")
    expected = {
        "wall.png": "no face",
        "pair.png": "two faces",
        "empty.jpg": "empty",
        "notes.jpg": "not a JPEG",
    }
    expected |= {"absent.jpg": "no such file", "misnamed.mp4": "enrolled"}
    receipts = enroll(LiveGallery(site), "A", *(tmp_path / name for name in expected))
    assert all(words in receipt.reason for words, receipt in zip(expected.values(), receipts, strict=True))
    assert people.named(site, "a").faces == 1


def test_nobody_is_created_from_bad_files_alone(site, tmp_path):
    assert not enroll(LiveGallery(site), "A", tmp_path / "absent.jpg")[0].accepted
    assert people.everybody(site) == []


def test_a_member_cannot_be_enrolled_under_another_name_unless_the_admin_insists(enrolled_site):
    gallery = LiveGallery(enrolled_site)
    (receipt,) = enroll(gallery, "Twin", photo_path(5, 8))
    assert (receipt.accepted, receipt.resembles) == (False, "ORL 5")
    assert enroll(gallery, "Twin", photo_path(5, 8), assurances=Assurances(look_alike=True))[0].accepted


def test_the_same_photo_twice_is_kept_once(enrolled_site):
    (receipt,) = enroll(LiveGallery(enrolled_site), "orl  5", photo_path(5, 1))
    assert (receipt.accepted, receipt.faces_added) == (True, 0)
    assert people.named(enrolled_site, "ORL 5").faces == 7


def test_faces_past_the_limit_are_refused(enrolled_site, monkeypatch):
    monkeypatch.setattr(enrollment, "MAX_FACES", 8)
    receipts = enroll(LiveGallery(enrolled_site), "ORL 5", photo_path(5, 8), photo_path(5, 9))
    assert [receipt.accepted for receipt in receipts] == [True, False]


def test_a_clip_enrolls(site, tmp_path):
    gallery = LiveGallery(site)
    assert enroll(gallery, "A", write_clip(tmp_path / "a.mov", standing(5, 40)))[0].faces_added > 1
    assert who(gallery, 5) == "A"


def test_a_sideways_phone_photo_is_identified(enrolled_site):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    large = Image.fromarray(scene((visitor(6), 100, 150), size=(450, 600))).resize((3000, 4000))
    large.transpose(Image.Transpose.ROTATE_90).save(file, "JPEG", exif=exif)
    assert identify(LiveGallery(enrolled_site), Source("IMG.HEIC", file)).person == "ORL 6"


def test_a_folder_of_people_passes_over_clutter(site, tmp_path):
    folder = tmp_path / "people"
    for name in ("Zoë/2026", "Nobody", ".Trash"):
        (folder / name).mkdir(parents=True)
    shutil.copy(photo_path(5, 1), folder / "Zoë/2026/1.PGM")
    for clutter in (".DS_Store", "Thumbs.db", "._1.PGM", "1.AAE"):
        (folder / "Zoë" / clutter).write_text("clutter")
    receipts = folders.enroll_many(LiveGallery(site), COMMAND_LINE, folders.people_in(folder))
    assert [(receipt.name, receipt.accepted) for receipt in receipts] == [("Nobody", False), ("Zoë", True)]


@pytest.mark.parametrize("remove", ["erase", "photos"])
def test_another_gallery_follows_changes(enrolled_site, remove):
    running = LiveGallery(enrolled_site)
    enroll(LiveGallery(enrolled_site), "New", *(photo_path(11, number) for number in range(1, 8)))
    leaver = people.named(enrolled_site, "ORL 5")
    if remove == "erase":
        erasure.erase(enrolled_site, COMMAND_LINE, leaver.id)
    else:
        with enrolled_site.db.read() as connection:
            stored = faces.of_person(connection, leaver.id)
        for face in stored:
            photos.remove(enrolled_site, COMMAND_LINE, leaver.id, face.id)
    running.refresh()
    assert who(running, 11, 1) == "New"
    assert running.match(find_faces(visitor(5))[0]).candidate != leaver.id
