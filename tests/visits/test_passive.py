"""The default liveness test with its networks, on real clips. Every face is taken for a member."""

import cv2
import pytest

from accessctl.config.visit import VisitSettings
from accessctl.recognition.match import Match
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Frame
from accessctl.vision.liveness.moire import BANDS, MIN_STANDING
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.vision.photos import read_photo
from accessctl.vision.scene import FIRST_SECONDS
from accessctl.visits.life import ATTACK, CLEAR, DOUBTFUL, GREY
from accessctl.visits.sighting import Background, Reason
from accessctl.visits.watcher import Watcher
from tests.support import shared
from tests.vision.attacks import ATTACKS, attack_clip, compressed, staged
from tests.vision.calibrate import choose
from tests.vision.held_photos import held_clip, waved_card
from tests.vision.screens import Screen, room, shown_on
from tests.vision.simulate import frames_of

LIVE = "clips/live/0004_01_06_03.mp4"


def clip(name, seconds=1.5):
    return frames_of(shared(f"faces/{name}"), seconds)


def verdicts(frames, **settings):
    watcher = Watcher(
        VisitSettings(**settings), lambda face: Match("ada"), TextureNetworks.load(shared("models"))
    )
    scenes = [*map(watcher.process, frames), watcher.finish()]
    return [visitor.verdict for scene in scenes for visitor in scene.concluded]


def reasons(frames, **settings):
    return {verdict.reason for verdict in verdicts(frames, **settings)}


def after(picture, frames):
    """The camera has shown this picture for long enough to know it."""
    before = [Frame(picture, time) for time in range(round(FIRST_SECONDS) + 2)]
    return before + [Frame(frame.image, frame.time + len(before) - 0.5) for frame in frames]


@pytest.mark.parametrize("name", [LIVE, "clips/live/0007_01_05_03.mp4", "clips/intel/sign-help.mkv"])
def test_a_live_person_passes_within_half_a_second_of_the_clip_without_a_blink(name):
    (verdict,) = verdicts(clip(name, 0.5))
    assert (verdict.passed, "no blink seen" in verdict.liveness) == (True, True)
    assert reasons(clip(name, 1), liveness="strict") == {Reason.NO_LIFE}


def test_people_who_tilt_their_heads_before_a_plain_wall_pass_at_once():
    found = verdicts(clip("clips/intel/head-pose-face-detection-female-and-male.mp4", 0.5))
    assert [verdict.passed for verdict in found] == [True, True]


def test_the_thresholds_are_those_that_the_rule_chooses_on_other_people():
    chosen = choose(shared("models").parent)
    assert [chosen[name] for name in ("CLEAR", "DOUBTFUL", "ATTACK")] == pytest.approx(
        [CLEAR, DOUBTFUL, ATTACK], abs=0.15
    )
    assert chosen["MIN_STANDING"] == pytest.approx(MIN_STANDING, rel=0.1)
    for band, limits in zip(BANDS, chosen["BANDS"], strict=True):
        assert limits == pytest.approx([band.min_slanted, band.min_square, band.min_shared], rel=0.1)


@pytest.mark.parametrize("name", ["0005_00_00_01", "0002_01_00_01"])
def test_a_real_print_is_an_attack(name):
    assert reasons(clip(f"clips/print/{name}.mp4", 5)) == {Reason.ATTACK}


@pytest.mark.parametrize(("name", "reason"), [("attack_2", Reason.ATTACK), ("live", Reason.NO_LIFE)])
def test_a_real_screen_is_an_attack_and_a_clean_still_is_not_alive(name, reason):
    with shared(f"faces/attacks/{name}.jpg").open("rb") as file:
        photo = read_photo(file)
    assert reasons([Frame(photo, number / 15) for number in range(15)]) == {reason}


@pytest.mark.parametrize("liveness", ["passive", "blink"])
@pytest.mark.parametrize("name", ["two_photos_0012", "two_photos_s01"])
def test_two_alternating_photos_do_not_pass(name, liveness):
    assert reasons(clip(f"attacks/{name}.mp4", 10), liveness=liveness) == {Reason.NO_LIFE}


@pytest.mark.parametrize("name", ATTACKS)
def test_nothing_done_to_a_clean_photo_passes(name):
    member = staged(find_faces(clip(LIVE, 0)[0].image)[0])
    assert Reason.RECOGNIZED not in reasons(compressed(attack_clip(name, member, 15, 2), 15, 23))


@pytest.mark.parametrize("seed", [3, 14, 33])
def test_a_card_that_is_waved_before_a_room_does_not_pass(seed):
    photo = cv2.imread(str(min(shared("faces/door/georgia_tech/enroll/s01").iterdir())))
    assert Reason.RECOGNIZED not in reasons(waved_card(photo, seconds=1, seed=seed))


def test_a_photo_that_the_networks_call_live_stays_refused():
    (verdict,) = verdicts(held_clip("drifting", clip(LIVE, 0)[0].image))
    assert (verdict.passed, "like skin" in verdict.liveness) == (False, True)


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("border", [False, True])
def test_a_video_on_a_screen_is_an_attack(border, grey):
    assert reasons(shown_on(Screen(border, in_hand=False, grey=grey), clip(LIVE), seed=1)) == {Reason.ATTACK}


def test_even_a_flawless_video_fails_at_a_door_that_knows_its_own_view():
    (verdict,) = verdicts(after(room(), clip(LIVE, 3)))
    assert (verdict.passed, Background.REPLACED in verdict.liveness) == (False, True)


def test_a_frame_that_is_there_without_the_visitor_is_no_border():
    def through_a_hatch(image):
        return cv2.rectangle(image.copy(), (60, 30), (580, 450), (20, 20, 20), 10)

    frames = [
        Frame(through_a_hatch(frame.image), frame.time) for frame in clip("clips/live/0012_01_07_03.mp4")
    ]
    face = find_faces(frames[0].image)[0]
    left, top, right, bottom = map(round, face.box)
    empty = cv2.rectangle(frames[0].image.copy(), (left, top), (right, bottom), (200, 200, 200), cv2.FILLED)
    assert (reasons(frames), reasons(after(empty, frames))) == ({Reason.ATTACK}, {Reason.RECOGNIZED})


def test_a_grey_video_is_infrared_only_by_choice():
    grey = [Frame(frame.image[..., [1, 1, 1]].copy(), frame.time) for frame in clip(LIVE, 1)]
    for frames in (grey, after(room(), grey)):
        (verdict,) = verdicts(frames)
        assert ("infrared" in verdict.liveness, GREY in verdict.liveness) == (False, True)
    assert ["infrared" in verdict.liveness for verdict in verdicts(grey, infrared="when_grey")] == [True]
