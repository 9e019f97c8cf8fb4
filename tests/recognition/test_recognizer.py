import gc
import threading
import weakref
from dataclasses import replace

import cv2
import numpy as np
import pytest

from accessctl.recognition.fallback import MIN_PEOPLE
from accessctl.recognition.match import Occlusion
from accessctl.recognition.member import Member
from accessctl.recognition.recognizer import PRIMARY
from accessctl.vision.disguises import draw_mask, draw_scarf, draw_sunglasses
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from tests.faces import PEOPLE, face
from tests.recognition.galleries import ENROLLED, LATER, accepted, probe, probes, recognizer, templates

DISGUISES = [(draw_scarf, Occlusion.LOWER), (draw_mask, Occlusion.LOWER), (draw_sunglasses, Occlusion.EYES)]


def test_members_are_recognized_in_other_photos():
    assert accepted(recognizer(PEOPLE), probes(PEOPLE, LATER)) >= 0.85


@pytest.mark.parametrize(("draw", "occlusion"), DISGUISES)
def test_members_are_recognized_in_disguise_and_the_occlusion_is_named(draw, occlusion):
    shown = probes(PEOPLE, [6, 7], draw)
    door = recognizer(PEOPLE)
    assert np.mean([door.match_probe(one).candidate == person for person, one in shown]) >= 0.9
    assert accepted(door, shown) >= (0.6 if occlusion is Occlusion.EYES else 0.3)
    assert np.mean([one.occlusion is occlusion for _, one in shown]) >= 0.85


@pytest.mark.parametrize("size", [1, 2, 6])
@pytest.mark.parametrize("numbers", [range(1, 2), ENROLLED])
def test_no_stranger_is_accepted(size, numbers):
    for start in range(0, len(PEOPLE), size):
        members = PEOPLE[start : start + size]
        door = recognizer(members, numbers)
        strangers = probes(set(PEOPLE) - set(members), LATER)
        assert [door.match_probe(one).person for _, one in strangers] == [None] * len(strangers)


@pytest.mark.parametrize("draw", [draw_scarf, draw_sunglasses])
def test_enrolling_in_a_disguise_admits_nobody_else_who_wears_it(draw):
    for member in PEOPLE:
        door = recognizer([member], [6], draw)
        assert not any(door.match_probe(one).person for _, one in probes(set(PEOPLE) - {member}, [7], draw))


def test_somebody_who_enrolled_in_a_mask_is_known_without_it():
    assert accepted(recognizer(PEOPLE, [6, 7], draw_mask), probes(PEOPLE, [6])) >= 0.3


def test_with_eyes_and_mouth_covered_nobody_is_named():
    match = recognizer([5]).match_probe(replace(probe(5, 1), occlusion=Occlusion.BOTH))
    assert (match.person, match.candidate, match.occlusion) == (None, None, Occlusion.BOTH)


def test_textures_under_a_members_landmarks_are_refused():
    door, own, rng = recognizer(PEOPLE), face(5, 1), np.random.default_rng(0)
    noise = rng.integers(0, 256, own.image.shape, np.uint8)
    for image in (noise, cv2.GaussianBlur(noise, (0, 0), 3), noise * 0, noise * 0 + 255):
        assert door.match(Face(image, own.landmarks)).person is None
    assert door.match(Face(own.image, own.landmarks + 500)).person is None


def test_a_mirrored_or_enlarged_picture_is_the_same_person():
    image, door = face(6, 7).image, recognizer(PEOPLE)
    for changed in (cv2.flip(image, 1), cv2.resize(image, None, fx=8, fy=8)):
        assert door.match(find_faces(changed)[0]).person == "6"


def test_the_match_says_who_decided_and_on_which_blocks():
    own = face(5, 7)
    match = recognizer([5]).match(own)
    assert (match.person, match.decided_by, match.infrared) == ("5", PRIMARY, True)
    corners = np.concatenate(match.blocks)
    assert np.all(corners.min(axis=0) < own.landmarks[1, :2])
    assert np.all(corners.max(axis=0) > own.landmarks[1, :2])


def test_people_come_and_go():
    door = recognizer([])
    assert door.match_probe(probe(5, 1)).candidate is None
    door.put("a", templates(5, [1]))
    assert door.match_template(templates(5, [1])[0]).person == "a"
    door.put("a", templates(6))
    assert [door.match_probe(probe(person, 1)).person for person in (5, 6)] == [None, "a"]
    door.remove("a")
    door.remove("never there")
    assert door.match_probe(probe(6, 1)).candidate is None


def test_nothing_of_a_removed_person_stays():
    door = recognizer(PEOPLE[:MIN_PEOPLE])
    door.put("leaver", templates(40))
    door.train_fallback()
    assert door.match_probe(probe(40, 6)).candidate == "leaver"
    (leaver,) = (weakref.ref(one) for one in gc.get_objects() if type(one) is Member and one.id == "leaver")
    door.remove("leaver")
    gc.collect()
    assert leaver() is None


def test_matching_goes_on_while_the_gallery_changes():
    door, visitor = recognizer([6, 5]), templates(10)

    def churn():
        for number in range(200):
            door.put(f"visitor {number % 3}", visitor if number % 2 else [])

    changer = threading.Thread(target=churn)
    changer.start()
    names = {door.match_probe(probe(5, 7)).person for _ in range(200)}
    changer.join()
    assert names == {"5"}


def test_a_tie_names_nobody_and_the_pair_is_reported():
    door = recognizer([5, 6])
    assert door.look_alikes() == []
    door.put("twin", templates(5))
    assert door.match_probe(probe(5, 7)).person is None
    assert door.look_alikes() == [("5", "twin", 1.0)]


def test_the_shortlist_gives_the_answers_of_a_full_search():
    match, everybody = recognizer(PEOPLE).match_probe, range(len(PEOPLE))
    assert all(match(one) == match(one, among=everybody) for _, one in probes(PEOPLE, [6, 7]))


def test_adding_and_removing_people_one_by_one_gives_what_loading_them_does():
    changed = recognizer([])
    for person in PEOPLE:
        changed.put(str(person), templates(person, ENROLLED, None))
    changed.remove(str(PEOPLE[2]))
    changed.train_fallback(lazily=True)
    loaded = recognizer(PEOPLE[:2] + PEOPLE[3:])
    assert all(changed.match_probe(one) == loaded.match_probe(one) for _, one in probes(PEOPLE, [7]))
