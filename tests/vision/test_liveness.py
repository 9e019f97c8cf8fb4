"""Signs of life in clips made from the ORL photos."""

import numpy as np
import pytest

from accessctl.vision.finder import networks
from accessctl.vision.liveness.pair import Sign
from accessctl.vision.liveness.signs import SignWatch
from accessctl.vision.tracker import Tracker
from tests.faces import PEOPLE, face
from tests.vision.attacks import (
    ATTACKS,
    attack_clip,
    blinking,
    compressed,
    film,
    pulse,
    speaking,
    staged,
    two_photos,
)


def signs_in(frames):
    """When each sign was first shown."""
    tracker, watches, first = Tracker(), {}, {}
    for frame in frames:
        for track, found in (tracker.update(frame) or {}).items():
            for sign in watches.setdefault(track, SignWatch()).observe(found, frame.time):
                first.setdefault(sign, frame.time)
    assert watches, "no face was found"
    return first


def signs_on(member, frames):
    """With no help from the tracker, which would end the track at the wilder changes."""
    watch, signs, seen = SignWatch(), set(), 0
    for frame in frames:
        if found := networks().mesh(frame.image, member.surround):
            signs, seen = signs | watch.observe(found, frame.time), seen + 1
    assert seen > 5
    return signs


def acting(change, person, fps, length):
    member = staged(face(person, 1))
    return [change(member, pulse(number / fps, 1.02, length)) for number in range(2 * fps)]


@pytest.mark.parametrize("fps", [10, 15, 30, 60])
@pytest.mark.parametrize(
    ("change", "sign", "length"), [(blinking, Sign.EYES, 0.3), (speaking, Sign.MOUTH, 0.6)]
)
def test_a_movement_is_seen_before_it_ends(change, sign, length, fps):
    signs = signs_in(film(acting(change, 10, fps, length), fps))
    assert list(signs) == [sign]
    assert 1 < signs[sign] <= 1.02 + length


def test_a_blink_is_seen_between_the_dark_frames_of_a_strobe():
    pictures = acting(blinking, 10, 30, 0.3)
    strobed = [picture // 12 if number % 2 else picture for number, picture in enumerate(pictures)]
    assert Sign.EYES in signs_in(film(strobed, 30))


@pytest.mark.parametrize("name", ATTACKS)
@pytest.mark.parametrize(("fps", "seconds", "quality"), [(4, 5, None), (15, 3, 23), (30, 1.7, None)])
def test_nothing_done_to_a_print_is_a_sign(name, fps, seconds, quality):
    seed = list(ATTACKS).index(name) + fps
    random = np.random.default_rng(seed)
    member = staged(face(PEOPLE[seed % len(PEOPLE)], 1), random.uniform(80, 150))
    frames = attack_clip(
        name, member, fps, seconds, seed, noise=random.uniform(0, 6), shake=random.uniform(0, 3)
    )
    assert not signs_on(member, compressed(frames, fps, quality) if quality else frames)


def test_a_frozen_stream_is_no_sign():
    assert signs_in(attack_clip("still", staged(face(5, 1)), 15, 2, noise=0, shake=0)) == {}


@pytest.mark.parametrize("frames_each", [1, 5])
def test_cuts_between_a_members_photos_are_no_sign(frames_each):
    photos = [staged(face(5, number)).image for number in range(1, 11) for _ in range(frames_each)]
    assert signs_in(film(photos, 15)) == {}


@pytest.mark.parametrize("change", [blinking, speaking])
@pytest.mark.parametrize("person", [5, 10, 12])
def test_a_frame_exposed_across_a_cut_is_no_third_picture(change, person):
    assert signs_in(film(two_photos(staged(face(person, 1)), change, person, cuts=3), 15)) == {}
