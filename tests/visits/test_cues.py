"""When the costly cues are measured: seldom, but always before anything can count as life."""

from types import SimpleNamespace

import pytest

from accessctl.vision.frame import Frame
from accessctl.vision.scene import EmptyScene
from accessctl.vision.tracker import Tracker
from accessctl.visits.cues import Cues
from accessctl.visits.life import CLEAR, Check
from tests.vision.attacks import blinking, film, pulse, staged
from tests.vision.screens import Screen, room, shown_on
from tests.vision.test_passive_cues import FPS, face_in, person_in, swaying_person

NETWORKS = SimpleNamespace(score=lambda face: CLEAR + 3)


def sightings(frames):
    tracker, cues = Tracker(), Cues(Check.PASSIVE, NETWORKS, EmptyScene())
    return [
        cues.measure(face, frame.time, [face]) for frame in frames for face in tracker.update(frame).values()
    ]


def searches(seen):
    return [sighting.time for sighting in seen if sighting.marks is not None]


def test_the_first_search_is_of_the_frame_that_first_shows_life():
    seen = sightings(swaying_person(2))
    lively = [sighting for sighting in seen if sighting.head_moved]
    assert searches(seen)[0] == lively[0].time < 0.5
    for sighting in lively:
        assert sighting.texture is not None
        assert any(0 <= sighting.time - time < 0.25 for time in searches(seen))


@pytest.mark.parametrize(("flaws", "count"), [(0, 2), (1, 6)])
def test_a_still_face_is_searched_now_and_then_and_more_often_once_something_is_found(flaws, count):
    still = [Frame(person_in(room()), number / FPS) for number in range(2 * FPS)]
    assert (
        len(searches(sightings(shown_on(Screen(border=False, in_hand=False, flaws=flaws), still)))) == count
    )


def test_a_blink_in_the_first_moments_is_not_lost():
    face = staged(face_in(person_in(room())))
    pictures = (blinking(face, pulse(number / 30, 0.02, 0.28)) for number in range(20))
    assert any(sighting.signs for sighting in sightings(film(pictures, 30)))
