"""Tracks: when they hold, when they break, and how seldom the networks run."""

from collections import Counter

import cv2
import numpy as np
import pytest

from accessctl.demo.visitors import visitor
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Frame
from accessctl.vision.networks import Networks
from accessctl.vision.tracker import LONGEST_GAP, Tracker
from tests.faces import face
from tests.media import scene, standing
from tests.vision.attacks import staged


def follow(images, fps=30):
    tracker = Tracker()
    return [tracker.update(Frame(image, number / fps)) for number, image in enumerate(images)]


def numbers(images, fps=30):
    return [faces if faces is None else list(faces) for faces in follow(images, fps)]


@pytest.fixture
def runs(monkeypatch):
    """How often each network ran."""
    counts = Counter()
    for name in ("detect", "mesh"):
        real = getattr(Networks, name)
        monkeypatch.setattr(Networks, name, lambda *args, n=name, run=real: counts.update([n]) or run(*args))
    return counts


def test_a_swaying_face_keeps_its_track_with_few_runs_of_the_networks(runs):
    frames = standing(5, 60)
    runs.clear()
    assert numbers(frames) == [[1]] * 60
    assert runs["mesh"] <= 15
    assert runs["detect"] <= 4


def test_slid_landmarks_stay_on_a_walking_face():
    picture = visitor(5)
    start = find_faces(scene((picture, 100, 100)))[0].landmarks
    for step, faces in enumerate(follow(scene((picture, 100 + 3 * step, 100 + step)) for step in range(30))):
        error = faces[1].landmarks[:, :2] - start[:, :2] - (3 * step, step)
        assert np.abs(error.mean(axis=0)).max() < 2


def test_an_empty_scene_is_seldom_searched(runs):
    assert numbers([scene()] * 300) == [[]] * 300
    assert runs["detect"] <= 5


def test_an_arrival_is_found_within_two_frames():
    assert numbers([scene()] * 5 + standing(5, 2))[-1] == [1]


def test_a_second_face_gets_its_own_track():
    one, other = (visitor(5), 40, 100), (visitor(6), 360, 100)
    assert numbers([scene(one)] * 2 + [scene(one, other)] * 20)[-1] == [1, 2]


def test_a_small_face_in_a_large_frame_is_found():
    picture = visitor(5)[::3, ::3]
    assert numbers([scene((picture, 1500, 800), size=(1920, 1080))] * 8)[-1] == [1]


@pytest.mark.parametrize("other", [6, 10, 16])
def test_a_cut_to_somebody_else_in_the_same_place_starts_a_new_track(other):
    assert numbers([staged(face(5, 1)).image] * 3 + [staged(face(other, 1)).image] * 3)[-1] == [2]


def test_a_face_that_comes_back_has_a_new_number():
    assert numbers([*standing(5, 2), *[scene()] * 15, *standing(5, 3)])[-1] == [2]


def test_a_gap_in_the_stream_ends_a_track():
    assert numbers(standing(5, 2), fps=1 / (LONGEST_GAP + 0.1)) == [[1], [2]]


@pytest.mark.parametrize("pattern", ["+-", "++-", "+--"])
@pytest.mark.parametrize("lit_area", [np.s_[:, :], np.s_[100:380, 200:440]])
def test_a_strobes_dark_frames_are_dropped(pattern, lit_area):
    frames, pattern = standing(5, 12), (pattern * 6)[:12]
    for frame, light in zip(frames, pattern, strict=True):
        frame[lit_area] //= 1 if light == "+" else 8
    assert numbers(frames) == [[1] if light == "+" else None for light in pattern]


def test_frames_count_again_soon_after_the_light_dims_for_good():
    assert numbers(standing(5, 3) + [frame // 3 for frame in standing(5, 15)])[-1] == [1]


def test_a_face_darker_than_the_wall_behind_it_is_no_strobe():
    wall = np.full((480, 640, 3), 250, np.uint8)
    arrived = wall.copy()
    arrived[100:380, 200:430] = visitor(5) // 2
    assert numbers([wall] * 6 + [arrived] * 6)[7:] == [[1]] * 5


def test_a_pattern_that_looks_faintly_like_faces_starts_no_track():
    blobs = np.random.default_rng(0).integers(40, 200, (12, 16, 3), np.uint8)
    assert numbers([cv2.resize(blobs, (640, 480), interpolation=cv2.INTER_CUBIC)] * 3) == [[]] * 3


def test_a_deserted_view_is_searched_seldom_and_an_arrival_at_once(runs):
    arrival = standing(5, 1)
    runs.clear()
    assert numbers([scene()] * 130 + arrival, fps=5) == [[]] * 130 + [[1]]
    assert runs["detect"] == 4  # At the start, after 5 and 25 seconds, and for the arrival.
