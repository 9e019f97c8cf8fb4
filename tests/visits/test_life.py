"""How the evidence of life is weighed, and what a door remembers, on made-up sightings."""

import pytest

from accessctl.visits.advice import advise
from accessctl.visits.life import ATTACK, CLEAR, DOUBTFUL
from accessctl.visits.sighting import Background, Mark, Prompt, Reason
from accessctl.visits.suspicion import (
    ATTACK_SECONDS,
    LOCKOUT_SECONDS,
    MAX_ATTACKS,
    MAX_FAILED_CHALLENGES,
    Suspicion,
)
from accessctl.visits.visit import VISIT_TIMEOUT
from tests.visits.doorstep import ADA, BLINK, BOB, GESTURES, NOBODY, Doorstep

SKIN, UNSURE = {"texture": CLEAR + 3}, {"texture": (CLEAR + DOUBTFUL) / 2}
POOR, PAPER = {"texture": (DOUBTFUL + ATTACK) / 2}, {"texture": ATTACK - 5}
MOVING, BLINKING = {"head_moved": True}, {"signs": BLINK}
LIVELY = SKIN | MOVING | BLINKING


@pytest.mark.parametrize(
    ("check", "seen", "reason"),
    [
        ("passive", SKIN | MOVING, Reason.RECOGNIZED),
        ("passive", SKIN, Reason.NO_LIFE),
        ("passive", LIVELY | {"background": Background.SWAYING}, Reason.NO_LIFE),
        ("passive", UNSURE | MOVING, Reason.NO_LIFE),
        ("passive", UNSURE | BLINKING, Reason.RECOGNIZED),
        ("passive", POOR | MOVING | BLINKING, Reason.NO_LIFE),
        ("passive", PAPER | MOVING | BLINKING, Reason.ATTACK),
        ("passive", LIVELY | {"marks": frozenset({Mark.BORDER})}, Reason.ATTACK),
        ("passive", MOVING | BLINKING, Reason.NO_LIFE),
        ("strict", SKIN | MOVING, Reason.NO_LIFE),
        ("strict", SKIN | BLINKING, Reason.NO_LIFE),
        ("strict", LIVELY, Reason.RECOGNIZED),
        ("infrared", MOVING, Reason.NO_LIFE),
        ("infrared", BLINKING, Reason.RECOGNIZED),
        ("unavailable", LIVELY, Reason.NO_NETWORKS),
    ],
)
def test_what_each_test_needs(check, seen, reason):
    assert Doorstep(check).show(ADA, 3, **seen).leave().reasons == [reason]


def test_clear_evidence_opens_at_once_and_doubtful_evidence_asks_for_a_blink():
    assert Doorstep("passive").show(ADA, 0.15, **SKIN | MOVING).passed
    door = Doorstep("passive")
    assert door.show(ADA, 0.2, **UNSURE | MOVING).visit.prompt == Prompt.LOOK
    assert door.show(ADA, 1, **UNSURE | MOVING).visit.prompt == Prompt.BLINK


@pytest.mark.parametrize("seen", [{"marks": frozenset({Mark.MOIRE})}, {"background": Background.SWAYING}])
def test_one_odd_frame_only_holds_a_member_back(seen):
    door = Doorstep("passive").show(ADA, **LIVELY | seen).show(ADA, 0.2, **LIVELY)
    assert (door.passed, door.show(ADA, 2, **LIVELY).reasons) == (False, [Reason.RECOGNIZED])


def test_a_strangers_movement_does_nothing_for_a_members_photo():
    assert not Doorstep("passive").show(NOBODY, 0.3, **LIVELY).show(ADA, 9, **SKIN).passed


def test_an_attack_is_not_washed_out_by_lingering():
    door = Doorstep("passive").show(ADA, 0.2, **PAPER).show(ADA, 60, **LIVELY).leave()
    assert [(verdict.reason, verdict.person) for verdict in door.verdicts] == [(Reason.ATTACK, "ada")]
    assert "like paper or a screen" in door.verdicts[0].liveness


def test_a_lucky_moment_does_not_outweigh_a_poor_visit():
    assert not Doorstep("passive").show(ADA, 5, **POOR).show(ADA, 0.5, **LIVELY).passed


def _after_attacks(count, seconds=1):
    suspicion = Suspicion()
    for number in range(count):
        Doorstep("passive", time=30 * number, suspicion=suspicion).show(ADA, seconds, **PAPER).leave()
    return suspicion


@pytest.mark.parametrize("seconds", [0.2, 3])
def test_after_an_attack_that_member_needs_every_proof(seconds):
    def reasons(match, seen, check="passive", time=10):
        door = Doorstep(check, time=time, suspicion=_after_attacks(1, seconds))
        return door.show(match, 3, **seen).leave().reasons

    assert reasons(ADA, SKIN | MOVING) == reasons(ADA, UNSURE | BLINKING) == [Reason.AFTER_ATTACK]
    assert reasons(ADA, BLINKING, "infrared") == [Reason.AFTER_ATTACK]
    assert reasons(ADA, LIVELY) == reasons(BOB, SKIN | MOVING) == [Reason.RECOGNIZED]
    assert reasons(ADA, SKIN | MOVING, time=ATTACK_SECONDS + 5) == [Reason.RECOGNIZED]


def test_repeated_attacks_bar_that_face_for_a_while():
    door = Doorstep("passive", time=100, suspicion=_after_attacks(MAX_ATTACKS))
    assert door.show(ADA, 3, **LIVELY).leave().reasons == [Reason.AFTER_ATTACK]


def test_only_a_members_face_on_a_photo_raises_suspicion():
    suspicion = Suspicion()
    assert Doorstep("passive", suspicion=suspicion).show(NOBODY, 3, **PAPER).reasons == [Reason.ATTACK]
    assert (suspicion.is_under_attack(5), _after_attacks(1).is_under_attack(5)) == (False, True)


@pytest.mark.parametrize(("check", "seen"), [("passive", PAPER), ("passive", SKIN), ("blink", {})])
def test_a_members_photo_and_a_strangers_get_the_same_answers_at_the_same_moments(check, seen):
    def answers(match):
        door = Doorstep(check)
        steps = (door.show(match, **seen) for _ in range(round(25 * VISIT_TIMEOUT)))
        return [(step.visit.prompt, len(step.verdicts)) for step in steps]

    assert answers(ADA) == answers(NOBODY)


def _fail_challenge(suspicion, time, match=ADA, seconds=6):
    return Doorstep("challenge", time=time, suspicion=suspicion).show(match, seconds, signs=BLINK).leave()


@pytest.mark.parametrize("seconds", [0.5, 6])
def test_failed_or_abandoned_challenges_lock_all_faces_out_for_a_while(seconds):
    suspicion = Suspicion()
    for number in range(MAX_FAILED_CHALLENGES):
        assert not suspicion.is_locked_out(60 * number)
        time = _fail_challenge(suspicion, 60 * number, seconds=seconds).time
    locked = Doorstep("challenge", time=time, suspicion=suspicion).obey(BOB)
    assert (locked.reasons, locked.visit.prompt, locked.looks) == (
        [Reason.LOCKED_OUT],
        Prompt.UNAVAILABLE,
        [],
    )
    assert Doorstep("challenge", time=time + LOCKOUT_SECONDS, suspicion=suspicion).obey(BOB).passed
    assert suspicion.is_locked_out(_fail_challenge(suspicion, time + LOCKOUT_SECONDS + 60).time)


def test_strangers_and_members_who_then_pass_lock_nobody_out():
    suspicion = Suspicion()
    for time in range(0, 60 * 2 * MAX_FAILED_CHALLENGES, 60):
        _fail_challenge(suspicion, time, NOBODY)
        _fail_challenge(suspicion, time + 10)
        assert Doorstep("challenge", time=time + 20, suspicion=suspicion).obey().passed


def test_the_advice_follows_the_evidence():
    def advice(**seen):
        (verdict,) = Doorstep("passive").show(ADA, 3, **SKIN | seen).leave().verdicts
        return advise(
            verdict.reason, verdict.score, verdict.threshold, "", verdict.face_size, verdict.liveness
        )

    assert "blink" in advice()
    assert "fix the camera" in advice(background=Background.SWAYING)
    assert "when_grey" in advice(is_grey=True)
    assert "doorway" in advice(background=Background.FRAMED)
    assert "for a blink to help" in advice(**POOR)
    assert "hatch" in advice(marks=frozenset({Mark.BORDER}))
    assert "aimed anew" in advice(background=Background.REPLACED)


@pytest.mark.parametrize(("seen", "reason"), [(SKIN, Reason.RECOGNIZED), (PAPER, Reason.ATTACK)])
def test_the_challenge_adds_its_gestures_to_the_passive_test(seen, reason):
    door = Doorstep("passive", with_gestures=True)
    assert not door.show(ADA, 0.5, **seen | MOVING).passed
    for _ in range(20):
        door.show(ADA, 0.4, **seen | MOVING | GESTURES.get(door.visit.prompt, {}))
    assert door.reasons == [reason]
