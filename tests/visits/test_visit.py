"""The rules of a visit, on made-up sightings."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessctl.recognition.match import Match, Occlusion
from accessctl.vision.quality import Flaw
from accessctl.visits.sighting import Prompt, Reason, Sighting
from accessctl.visits.slowdown import FREE_FAILURES, LONGEST_PAUSE, MEMORY_SECONDS, Slowdown
from accessctl.visits.tally import AGREEING_LOOKS, MAX_MISSES
from accessctl.visits.visit import MAX_ATTEMPTS, VISIT_TIMEOUT
from tests.visits.doorstep import ADA, BLINK, BOB, GESTURES, NOBODY, WORD, Doorstep


def test_without_liveness_three_frames_decide():
    (verdict,) = Doorstep("off").show(ADA, 5).leave().verdicts
    assert (verdict.passed, verdict.person, verdict.decided_by) == (True, "ada", "test")
    assert verdict.seconds == pytest.approx(0.1)


@pytest.mark.parametrize("signs", [BLINK, WORD])
def test_a_member_passes_in_the_frame_of_the_sign_and_is_seldom_matched(signs):
    door = Doorstep().show(ADA, VISIT_TIMEOUT - 1)
    assert (door.verdicts, door.visit.prompt) == ([], Prompt.BLINK)
    assert door.show(ADA, signs=signs).passed
    assert len(door.show(ADA, 60, signs=signs).leave().verdicts) == 1
    assert len(door.looks) == AGREEING_LOOKS + 1


def test_a_photo_is_refused_when_it_leaves_and_the_log_says_whose():
    (verdict,) = Doorstep().show(ADA, 3).leave().verdicts
    assert (verdict.passed, verdict.person, verdict.reason) == (False, "ada", Reason.NO_LIFE)


def test_a_member_who_stares_is_reported_once_and_still_gets_in():
    door = Doorstep().show(ADA, 3 * VISIT_TIMEOUT)
    assert door.show(ADA, signs=BLINK).reasons == [Reason.NO_LIFE, Reason.RECOGNIZED]


def test_a_strangers_blink_does_nothing_for_a_photo_before_or_after_it():
    assert not Doorstep().show(NOBODY, signs=BLINK).show(ADA, 10).passed
    assert not Doorstep().show(ADA, 1).show(NOBODY, 0.5, signs=BLINK).show(ADA, 10).passed


def test_one_members_blink_does_nothing_for_anothers_photo():
    assert Doorstep().show(BOB, signs=BLINK).show(ADA, 10).reasons == [Reason.MIXED]


def test_a_sign_waits_only_briefly_for_the_name():
    assert Doorstep().show(ADA, signs=BLINK).show(ADA, 0.2).passed
    assert not Doorstep().show(ADA, signs=BLINK).show(ADA, 3, flaw=Flaw.TURNED).show(ADA, 1).passed


@pytest.mark.parametrize(
    ("occlusion", "hidden", "visible", "prompt"),
    [(Occlusion.EYES, BLINK, WORD, Prompt.SPEAK), (Occlusion.LOWER, WORD, BLINK, Prompt.BLINK)],
)
def test_only_the_uncovered_part_shows_life(occlusion, hidden, visible, prompt):
    covered = replace(ADA, occlusion=occlusion)
    door = Doorstep().show(covered, 3, signs=hidden)
    assert (door.passed, door.visit.prompt) == (False, prompt)
    assert door.show(covered, signs=visible).passed


@pytest.mark.parametrize("match", [ADA, NOBODY])
def test_both_covered_is_refused_as_such_until_something_comes_off(match):
    door = Doorstep().show(replace(match, occlusion=Occlusion.BOTH), 5, signs=BLINK | WORD)
    assert door.reasons == [Reason.COVERED]
    assert door.show(replace(ADA, occlusion=Occlusion.LOWER), 2, signs=BLINK).passed


def test_lingering_buys_no_more_looks():
    door = Doorstep().show(NOBODY, 5, signs=BLINK).show(ADA, 600, signs=BLINK).leave()
    assert (door.reasons, len(door.looks)) == ([Reason.UNKNOWN], MAX_MISSES)
    assert door.visit.prompt == Prompt.TRY_AGAIN


def test_a_lucky_half_second_does_not_outvote_the_rest():
    assert not Doorstep("off").show(NOBODY, 0.3).show(ADA, 0.5).show(NOBODY, 5).passed


@pytest.mark.parametrize(("before", "after"), [({"size": 60}, {"size": 90}), ({"pitch": 30}, {"pitch": 5})])
def test_a_better_view_earns_another_attempt(before, after):
    door = Doorstep("off").show(NOBODY, 4, **before).show(ADA, 1, **after)
    assert door.reasons == [Reason.UNKNOWN, Reason.RECOGNIZED]


def test_a_face_that_was_never_fit_to_judge_is_logged_with_the_flaw():
    door = Doorstep().show(ADA, 3, flaw=Flaw.TOO_DARK, signs=BLINK)
    assert door.visit.prompt == Flaw.TOO_DARK
    assert (door.leave().reasons, door.looks) == ([Flaw.TOO_DARK], [])


def test_a_glance_or_a_profile_is_not_logged():
    assert not Doorstep().show(NOBODY, 0.4).leave().verdicts
    assert not Doorstep().show(NOBODY, 9, flaw=Flaw.TURNED).leave().verdicts


def test_a_stranger_and_a_members_photo_are_prompted_alike():
    for liveness in ("blink", "challenge"):
        assert len({Doorstep(liveness).show(match, 1).visit.prompt for match in (ADA, NOBODY)}) == 1


moments = st.lists(
    st.tuples(
        st.sampled_from([ADA, ADA, BOB, NOBODY, NOBODY]),
        st.sampled_from([0.05, 0.3, 2]),
        st.fixed_dictionaries(
            {
                "signs": st.sampled_from([frozenset(), BLINK, WORD]),
                "size": st.integers(56, 400),
                "yaw": st.integers(-39, 39),
            }
        ),
    ),
    max_size=30,
)


@given(moments, st.sampled_from(["off", "blink", "challenge"]))
def test_any_visit_is_bounded_and_passes_only_on_agreeing_looks(moments, liveness):
    door = Doorstep(liveness)
    for match, seconds, seen in moments:
        door.show(match, seconds, **seen)
    door.leave()
    assert [verdict.passed for verdict in door.verdicts] in ([], [False], [True], [False, True])
    assert door.looks.count(NOBODY) <= MAX_ATTEMPTS * MAX_MISSES
    if door.passed:
        person = door.verdicts[-1].person
        assert sum(look.person == person for look in door.looks) >= AGREEING_LOOKS


@given(moments)
def test_nothing_passes_while_only_strangers_show_life(moments):
    door = Doorstep()
    for match, seconds, seen in moments:
        door.show(match, seconds, **seen | ({"signs": frozenset()} if match.person else {}))
    assert not door.leave().passed


@pytest.mark.parametrize("stay", [0.1, 3])
def test_failures_slow_the_door_down_even_if_the_stranger_leaves_first(stay):
    slowdown, time = Slowdown(), 0.0
    for _ in range(FREE_FAILURES):
        time = Doorstep("off", slowdown, time).show(NOBODY, stay).leave().time
    member = Doorstep("off", slowdown, time).show(ADA, 0.5)
    assert (member.looks, member.visit.prompt) == ([], Prompt.WAIT)
    assert member.show(ADA, 2).passed


def test_the_pause_doubles_up_to_a_limit_and_is_forgotten():
    slowdown, pauses = Slowdown(), []
    for time in range(10):
        slowdown.note_failure(Sighting(time))
        pauses.append(next(wait for wait in range(99) if not slowdown.is_holding(Sighting(time + wait))))
    assert pauses == [0, 0, 0, 0, 2, 4, 8, LONGEST_PAUSE, LONGEST_PAUSE, LONGEST_PAUSE]
    slowdown.note_failure(Sighting(10 + MEMORY_SECONDS))
    assert not slowdown.is_holding(Sighting(10 + MEMORY_SECONDS))


@pytest.mark.parametrize("seed", range(5))
def test_a_member_who_does_as_asked_passes_the_challenge(seed):
    assert Doorstep("challenge", seed=seed).obey().reasons == [Reason.RECOGNIZED]


def test_a_masked_member_is_only_asked_to_turn():
    door, masked, asked = Doorstep("challenge"), replace(ADA, occlusion=Occlusion.LOWER), set()
    for _ in range(20):
        asked.add(door.obey(masked, 1).visit.prompt)
    assert door.passed
    assert Prompt.OPEN_MOUTH not in asked


def test_blinking_alone_runs_out_of_time():
    assert Doorstep("challenge").show(ADA, 20, signs=BLINK).reasons == [Reason.CHALLENGE_FAILED]


def test_gestures_without_a_sign_of_life_do_not_pass():
    door = Doorstep("challenge")
    for _ in range(20):
        door.show(ADA, 0.4, **GESTURES.get(door.visit.prompt, {}))
    assert door.leave().reasons == [Reason.NO_LIFE]


def test_a_stranger_cannot_do_the_gestures_for_a_member():
    assert not Doorstep("challenge").show(ADA, 0.5, signs=BLINK).obey(NOBODY).show(ADA, 5).passed


def test_a_recording_of_every_gesture_passes_about_once_in_81():
    passes = 0
    for seed in range(400):
        door = Doorstep("challenge", seed=seed)
        for gesture in [*GESTURES.values()] * 3:
            door.show(ADA, 0.2, signs=BLINK).show(ADA, 0.2, **gesture)
        passes += door.passed
    assert 1 <= passes <= 12


def test_misses_from_afar_do_not_count_against_a_member_who_walks_up():
    door = Doorstep("off").show(NOBODY, 1.5, size=58).show(ADA, 0.15, size=100)
    assert (door.passed, door.looks.count(NOBODY)) == (True, 5)


def test_lucky_hits_on_poor_views_do_not_outvote_the_best_ones():
    door = Doorstep("off").show(NOBODY, 0.7, size=110).show(ADA, 60, size=60)
    assert (door.passed, door.reasons) == (False, [Reason.UNKNOWN])


def test_a_frame_that_the_recognizer_cannot_judge_is_explained_and_costs_no_try():
    obscured = Match(flaw=Flaw.OBSCURED)
    door = Doorstep("off").show(obscured, 5)
    assert (door.verdicts, door.visit.prompt) == ([], Flaw.OBSCURED)
    assert door.show(ADA, 0.5).passed
    assert Doorstep("off").show(obscured, 5).leave().reasons == [Flaw.OBSCURED]


def test_an_unknown_face_is_reported_with_its_threshold_and_the_nearest_member():
    (verdict,) = Doorstep("off").show(NOBODY, 5, size=70).verdicts
    assert (verdict.person, verdict.candidate, verdict.score, verdict.threshold) == (None, "ada", 0.2, 0.5)
    assert verdict.face_size == 70


def test_a_slideshow_keeps_nobody_else_waiting_and_is_pointed_out():
    slowdown, time = Slowdown(), 0.0
    for _ in range(20):
        slide = Doorstep("off", slowdown, time)
        while not slide.verdicts:
            time = slide.show(NOBODY, x=50).time
        assert Doorstep("off", slowdown, time).show(ADA, 0.2, x=400).passed
    assert (slowdown.nuisance(time).x, slowdown.nuisance(time + 3600)) == (50, None)


def test_a_stranger_who_changes_places_is_still_slowed_down():
    slowdown = Slowdown()
    for number in range(2 * FREE_FAILURES):
        slowdown.note_failure(Sighting(number, x=400 * (number % 2)))
    assert slowdown.is_holding(Sighting(2 * FREE_FAILURES, x=0))
