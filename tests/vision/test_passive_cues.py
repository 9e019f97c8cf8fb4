"""The cues of the passive test that need no networks, on scenes made from the ORL photos."""

import itertools
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from accessctl.demo.visitors import visitor
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Frame
from accessctl.vision.liveness.border import Border, find_border
from accessctl.vision.liveness.moire import Stripes, find_stripes
from accessctl.vision.liveness.neck import NeckWatch
from accessctl.vision.liveness.parallax import ParallaxWatch
from accessctl.vision.liveness.surroundings import Around, Surroundings
from accessctl.vision.liveness.sway import SwayWatch
from accessctl.vision.scene import FIRST_SECONDS, LATER_SECONDS, EmptyScene
from accessctl.vision.tracker import Tracker
from tests.vision.animated_photos import animated_clip
from tests.vision.attacks import attack_clip, compressed, staged
from tests.vision.held_photos import HELD, held_clip
from tests.vision.screens import SIZE, Screen, room, shown_on

FPS = 15


def person_in(background, shift=0.0, shirt=None):
    """A head on a body, ``shift`` pixels to the side, before a background that stays where it is."""
    figure = np.full((480, 640, 3), 70, np.uint8) if shirt is None else shirt.copy()
    figure[120:320, 238:402] = cv2.resize(visitor(10), (164, 200))
    outline = np.zeros((480, 640), np.float32)
    cv2.ellipse(outline, (320, 220), (78, 100), 0, 0, 360, 1, cv2.FILLED)
    cv2.ellipse(outline, (320, 480), (150, 180), 0, 0, 360, 1, cv2.FILLED)
    move = np.float32([[1, 0, shift], [0, 1, 0]])
    figure, outline = (cv2.warpAffine(layer, move, SIZE) for layer in (figure, outline))
    return cv2.blendLinear(figure, background, outline, 1 - outline)


def swaying_person(seconds=1):
    times = np.arange(seconds * FPS) / FPS
    return [Frame(person_in(room(), 4 * math.sin(2 * time)), time) for time in times]


def shown(frames, cue):
    """Whether the cue is given in any frame."""
    tracker, answers = Tracker(), []
    for frame in frames:
        answers += [cue(face, frame.time) for face in (tracker.update(frame) or {}).values()]
    assert len(answers) > 5
    return any(answers)


def sways(frames):
    watch = SwayWatch()
    return shown(
        frames, lambda face, time: watch.keep(face.image, time) or watch.has_swayed(face.image, [face])
    )


def face_in(image):
    return find_faces(image)[0]


def on(screen, seed=0):
    return face_in(next(shown_on(screen, swaying_person(), seed)).image)


def test_a_head_that_moves_against_its_background_is_noticed():
    assert shown(compressed(swaying_person(), FPS, 23), ParallaxWatch().has_head_moved)
    assert not sways(swaying_person())


@pytest.mark.parametrize("name", HELD)
def test_no_way_of_moving_a_whole_photo_moves_its_head(name):
    frames = list(compressed(held_clip(name, person_in(room(3)), FPS, seconds=2), FPS, 28))
    assert not shown(frames, ParallaxWatch().has_head_moved)
    assert not shown(frames, NeckWatch().has_head_turned)


@pytest.mark.parametrize("name", ["narrow strip", "wide strip", "soft strip"])
def test_a_strip_of_a_photo_that_is_slid_about_is_no_head(name):
    frames = animated_clip(name, person_in(room(3), shirt=room(4)), FPS, 2)
    assert not shown(frames, ParallaxWatch().has_head_moved)


@pytest.mark.parametrize(("head", "body", "is_noticed"), [(25, 0, True), (25, 25, False), (6, 0, False)])
def test_a_head_that_tilts_on_its_shoulders_is_noticed_before_a_plain_wall(head, body, is_noticed):
    shirt = cv2.resize(np.random.default_rng(0).integers(40, 160, (24, 32, 3), np.uint8), SIZE)
    upright, frames = person_in(np.full((480, 640, 3), 190, np.uint8), shirt=shirt), []
    for time in np.arange(10) / FPS:
        turns = (cv2.getRotationMatrix2D((320, 350), 1.5 * time * angle, 1) for angle in (head, body))
        upper, lower = (cv2.warpAffine(upright, t, SIZE, borderMode=cv2.BORDER_REPLICATE) for t in turns)
        frames.append(Frame(np.vstack([upper[:330], lower[330:]]), time))
    assert shown(frames, NeckWatch().has_head_turned) is is_noticed


@pytest.mark.parametrize(("usually", "is_noticed"), [(Around.CAME_ALONG, False), (Around.UNCLEAR, True)])
def test_one_lucky_movement_does_not_outweigh_those_before_it(monkeypatch, usually, is_noticed):
    answers = itertools.cycle([usually] * 4 + [Around.STAYED])
    monkeypatch.setattr(Surroundings, "judge", lambda self: next(answers))
    assert shown(swaying_person(2), ParallaxWatch().has_head_moved) is is_noticed


def test_a_cut_between_two_photos_of_one_scene_is_no_movement():
    first, second = person_in(room()), person_in(room(), 3)
    between = cv2.addWeighted(first, 0.5, second, 0.5, 0)
    pictures = ([first] * 3 + [between] + [second] * 3 + [between]) * 3
    frames = [Frame(picture, number / FPS) for number, picture in enumerate(pictures)]
    assert not shown(frames, ParallaxWatch().has_head_moved)


def test_a_video_in_a_hand_sways():
    frames = shown_on(Screen(border=False, in_hand=True, flaws=0), swaying_person())
    assert sways(frames)


def test_a_bezel_is_a_border_and_a_picture_frame_behind_a_person_is_not():
    assert find_border(on(Screen(border=True, in_hand=False, flaws=0))) is Border.FOUND
    framed = cv2.rectangle(np.full((480, 640, 3), 180, np.uint8), (30, 40), (610, 335), (20, 20, 20), 8)
    assert not find_border(face_in(person_in(framed)))


def test_a_phone_is_a_border_without_its_lower_edge_and_a_doorway_is_not():
    assert find_border(on(Screen(border=True, in_hand=False, flaws=0, is_phone=True))) is Border.FOUND
    doorway = cv2.rectangle(np.full((480, 640, 3), 180, np.uint8), (215, 40), (425, 600), (20, 20, 20), 8)
    assert not find_border(face_in(person_in(doorway)))


@pytest.mark.parametrize(
    ("colour", "at_a_new_door"), [((20, 20, 20), Border.SUSPECT), ((30, 50, 90), Border.NONE)]
)
def test_a_wide_frame_without_a_lower_edge_is_a_border_only_if_it_is_new(colour, at_a_new_door):
    wall = np.full((480, 640, 3), 180, np.uint8)
    framed = cv2.rectangle(wall.copy(), (30, 40), (610, 600), colour, 16)
    face = face_in(person_in(framed))
    found = [find_border(face, empty) for empty in (None, framed, wall)]
    assert found == [at_a_new_door, Border.NONE, Border.FOUND]


def test_a_window_in_the_empty_view_excuses_no_screen_before_it():
    window = cv2.rectangle(np.full((480, 640, 3), 180, np.uint8), (20, 15), (620, 465), (60, 60, 60), 6)
    frame = next(shown_on(Screen(border=True, in_hand=False, flaws=0), swaying_person(), behind=window))
    assert find_border(face_in(frame.image), window) is Border.FOUND


def striped(picture, contrast, period=7):
    waves = np.sin(2 * np.pi * np.arange(480) / period)[:, None, None]
    return cv2.convertScaleAbs(picture * (1 - contrast + contrast * waves))


@pytest.mark.parametrize("make", [{}, {"is_square": True}, {"periods": (18, 26)}, {"periods": None}])
def test_a_screens_stripes_are_moire(make):
    assert find_stripes(on(Screen(border=False, in_hand=False, **make))) is Stripes.MOIRE


def test_blinds_and_a_striped_shirt_are_no_screen():
    assert not find_stripes(face_in(person_in(striped(room(), 0.2))))
    assert not find_stripes(face_in(person_in(room(), shirt=striped(room(1), 0.04))))


def test_faint_stripes_that_miss_the_visitor_are_suspect_unless_they_are_always_there():
    wall = striped(room(), 0.03)
    face = face_in(person_in(wall))
    assert find_stripes(face) is find_stripes(face, empty=room()) is Stripes.SUSPECT
    assert not find_stripes(face, empty=wall)


def test_slanted_stripes_that_show_only_on_a_far_wall_are_suspect():
    y, x = np.indices((110, 640))
    wall = room()
    wall[:110] = (170 + 3 * np.sin(x / 2 + y))[..., None]
    wall[:110, 120:520] = 170
    face = face_in(person_in(wall))
    assert (find_stripes(face), find_stripes(face, empty=wall)) == (Stripes.SUSPECT, Stripes.NONE)


@pytest.mark.parametrize("centre", [(-300, 240), (320, 900), (800, -200)])
@pytest.mark.parametrize("contrast", [0.015, 0.2])
def test_stripes_that_curve_are_found(centre, contrast):
    y, x = np.indices((480, 640))
    rings = np.sin(np.hypot(x - centre[0], y - centre[1]) ** 2 / 1200)[..., None]
    assert find_stripes(face_in(cv2.convertScaleAbs(person_in(room()) * (1 - contrast + contrast * rings))))


def test_stripes_that_drown_in_one_frames_noise_show_in_the_mean_of_a_few():
    random, (y, x) = np.random.default_rng(0), np.indices((480, 640, 1))[:2]
    wall = np.full((480, 640, 3), 170, np.uint8)

    def filmed(picture, ripple=0.22):
        return cv2.convertScaleAbs(picture + ripple * np.sin(x / 2 + y) + random.normal(0, 4, x.shape))

    *earlier, latest = (filmed(person_in(wall)) for _ in range(4))
    face = face_in(latest)
    assert (find_stripes(face), find_stripes(face, earlier=earlier)) == (Stripes.NONE, Stripes.SUSPECT)
    assert find_stripes(face, filmed(wall, ripple=0), earlier=earlier)
    assert not find_stripes(face, filmed(wall), earlier=earlier)


def test_blinds_in_a_video_do_not_hide_its_screens_stripes():
    background = room()
    background[:, :200] = striped(background, 0.3)[:, :200]
    frame = next(shown_on(Screen(border=False, in_hand=False, flaws=0.4), [Frame(person_in(background), 0)]))
    assert find_stripes(face_in(frame.image))


def test_the_doors_own_blinds_excuse_no_other_stripes():
    assert find_stripes(on(Screen(border=False, in_hand=False)), empty=striped(room(), 0.2)) is Stripes.MOIRE


def test_a_picture_smaller_than_a_tile_has_no_moire():
    face = face_in(person_in(room()))
    assert not find_stripes(replace(face, image=face.image[:80, :80]))


def _watch(scene, image, start, seconds):
    for time in range(start, start + int(seconds) + 2):
        scene.observe(Frame(image, time))


@pytest.mark.parametrize("seed", range(4))
def test_another_background_is_noticed_and_another_light_is_not(seed):
    def is_replaced(background):
        picture = person_in(background)
        return scene.is_replaced([face_in(picture)], picture)

    scene, other = EmptyScene(), room(seed + 10)
    assert not is_replaced(other)
    _watch(scene, room(seed), 0, FIRST_SECONDS)
    side_light = np.linspace(0.3, 1.2, 640)[:, None] * (0.7, 1, 1)
    assert not is_replaced(cv2.convertScaleAbs(room(seed) * side_light))
    assert not is_replaced(room(seed) // 15)
    _watch(scene, other, 100, LATER_SECONDS / 2)
    assert is_replaced(other)
    _watch(scene, other, 200, LATER_SECONDS)
    assert not is_replaced(other)


@pytest.mark.parametrize("name", ["glaring", "finger over mouth", "finger over eyes", "pen over eyes"])
def test_something_that_crosses_a_photo_does_not_move_its_head(name):
    photo = staged(face_in(person_in(room(3))), 90)
    for seed in range(3):
        assert not shown(
            attack_clip(name, photo, FPS, 2, seed, shake=seed / 2), ParallaxWatch().has_head_moved
        )


def test_scan_lines_on_the_codecs_grid_are_moire_and_its_blocks_are_not():
    picture = person_in(room())
    assert find_stripes(
        face_in(np.uint8(picture * (0.94 + 0.06 * np.cos(np.arange(480) * np.pi / 2))[:, None, None]))
    )
    blocky = cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 15])[1], cv2.IMREAD_COLOR)
    assert not find_stripes(face_in(blocky))
