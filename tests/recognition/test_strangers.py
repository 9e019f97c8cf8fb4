"""Strangers who share something with one member, and the part that each piece of the calibration plays."""

from dataclasses import replace

import numpy as np
import pytest

from accessctl.bench.door.outcomes import try_galleries
from accessctl.bench.door.unseen_outfits import UNSEEN_OUTFITS
from accessctl.recognition import fallback
from accessctl.recognition.calibration import CUES
from accessctl.recognition.consistency import is_somebody_else
from accessctl.recognition.match import Occlusion
from accessctl.recognition.member import Member
from accessctl.recognition.templates import pack
from accessctl.training.outfits import CALIBRATION_OUTFITS, OUTFITS
from accessctl.training.photo_sets import read_sets
from accessctl.training.traits import darken_skin, draw_beard, draw_eye_shadows
from accessctl.training.trials import describe_set
from accessctl.vision.disguises import draw_glasses
from accessctl.vision.finder import find_faces
from accessctl.vision.photos import read_photo
from accessctl.vision.quality import Flaw
from tests.faces import PEOPLE
from tests.recognition.galleries import (
    CONFIGURATIONS,
    accepted,
    changed,
    probe,
    probes,
    recognizer,
    sface_model,
    templates,
)
from tests.support import shared

ALL_OUTFITS = {**CALIBRATION_OUTFITS, **UNSEEN_OUTFITS}


@pytest.fixture(params=CONFIGURATIONS)
def model(request):
    return CONFIGURATIONS[request.param]()


def strangers_matches(model, draw, others=()):
    """Each person in turn is the one member who enrolled in the outfit, and all the rest come in it."""
    door, people = recognizer(others, model=model), [one for one in PEOPLE if one not in others]
    for member in people:
        door.put("member", templates(member, [1], draw, model) + templates(member, [2, 3], None, model))
        door.train_fallback(lazily=True)
        yield from (
            door.match_probe(one) for who, one in probes(people, [6], draw, model) if who != str(member)
        )


@pytest.fixture
def fallback_among_five(monkeypatch):
    """There are too few people here for ten members and their strangers. Among five it is easier to fool."""
    monkeypatch.setattr(fallback, "MIN_PEOPLE", 5)


@pytest.mark.usefixtures("fallback_among_five")
@pytest.mark.parametrize("outfit", ALL_OUTFITS)
def test_sharing_an_outfit_with_one_member_lets_no_stranger_in(model, outfit):
    matches = list(strangers_matches(model, ALL_OUTFITS[outfit], others=PEOPLE[:4]))
    assert len(matches) >= 40
    assert not any(match.person for match in matches)


@pytest.mark.parametrize("outfit", ["costume", "pair of goggles", "face paint", "fence"])
def test_one_photo_in_an_outfit_among_many_without_it_lets_no_stranger_in(model, outfit):
    """The cues are taken from the mean template, in which that one photo hardly shows."""
    door, draw = recognizer([], model=model), ALL_OUTFITS[outfit]
    for member in PEOPLE:
        door.put("member", templates(member, [1], draw, model) + templates(member, range(2, 11), None, model))
        strangers = probes([one for one in PEOPLE if one != member], [6], draw, model)
        assert not any(door.match_probe(one).person for _, one in strangers)


@pytest.mark.parametrize("outfit", ["headscarf", "costume", "flicker"])
def test_night_vision_strangers_in_one_outfit_are_refused_though_sface_finds_them_alike(outfit):
    (photos,) = read_sets(shared("faces/door/nir_ctu"))
    outfits, model = {outfit: ALL_OUTFITS[outfit]}, sface_model()
    (trials,) = (own for own in describe_set(photos.thinned(2), model, outfits) if own.without_outfit)
    strangers = try_galleries(model, None, trials, [[person] for person in trials.enrolled]).strangers
    assert sum(match.candidate is not None for match in strangers) >= 500
    assert not any(match.person for match in strangers)


def without(model, part):
    def lacking(threshold):
        if threshold is None:
            return None
        return threshold.model_copy(
            update={"weights": {**threshold.weights, part: 0}} if part in CUES else {part: 0}
        )

    return changed(
        model,
        lambda own: own.model_copy(update={"fused": lacking(own.fused), "network": lacking(own.network)}),
    )


def mean_margin(matches):
    return np.mean([match.score - match.threshold for match in matches if match.candidate])


@pytest.mark.parametrize(
    ("configuration", "cue", "outfit"),
    [
        ("default", "degradation", "headscarf"),
        ("default", "light", "dappled light"),
        ("default", "damage", "costume"),
        ("embedded", "accessories", "hairnet"),
        ("embedded", "damage", "plaster"),
        ("embedded", "surroundings", "helmet"),
        ("embedded", "light", "hat"),
        ("embedded", "commonness", "tight crop"),
    ],
)
def test_each_cue_holds_back_the_strangers_that_it_is_for(configuration, cue, outfit):
    model, draw = CONFIGURATIONS[configuration](), ALL_OUTFITS[outfit]
    whole, lacking = (mean_margin(strangers_matches(own, draw)) for own in (model, without(model, cue)))
    assert whole < lacking - 0.005


@pytest.mark.parametrize("outfit", ["mask", "sunglasses"])
def test_a_cover_that_the_member_shares_does_not_lower_the_threshold(model, outfit):
    shown = probe(6, 6, OUTFITS[outfit], model)
    bare, covered = (Member("", templates(5, [1], draw, model), model) for draw in (None, OUTFITS[outfit]))
    assert bare.view(shown.occlusion).compare(shown).thresholds_of is shown.occlusion is not Occlusion.NONE
    assert covered.view(shown.occlusion).compare(shown).thresholds_of is Occlusion.NONE


def test_the_threshold_rises_with_the_gallery(model):
    shown = probe(5, 7, model=model)
    alone, among = (recognizer(people, model=without(model, "cohort_weight")) for people in ([5], PEOPLE))
    assert mean_margin([among.match_probe(shown)]) < mean_margin([alone.match_probe(shown)]) - 0.008


def test_a_face_that_is_like_many_members_must_score_higher(model):
    def margin(own):
        door = recognizer([], model=own)
        door.put_many({f"sibling {number}": templates(5, [number], model=own) for number in range(1, 6)})
        return mean_margin([door.match_probe(probe(5, 7, model=own))])

    assert margin(model) < margin(without(model, "cohort_weight")) - 0.1


@pytest.mark.usefixtures("fallback_among_five")
def test_blocks_never_lift_a_face_that_the_network_doubts():
    model = sface_model()
    door, own, other = (
        recognizer(PEOPLE[:6], model=model),
        probe(5, 1, model=model),
        probe(26, 1, model=model),
    )
    matches = []
    for share in np.linspace(0, 1, 41):
        embedding = share * own.embedding + (1 - share) * other.embedding
        matches.append(replace(own, embedding=embedding / np.linalg.norm(embedding)))
    network_alone = changed(
        model, lambda thresholds: thresholds.model_copy(update={"fused": thresholds.network})
    )
    blocks_may_lift = changed(model, lambda thresholds: thresholds.model_copy(update={"network": None}))
    with_blocks, by_network, lifted = (
        sum(bool(judge.match_probe(one).person) for one in matches)
        for judge in (door, *(recognizer(PEOPLE[:6], model=own) for own in (network_alone, blocks_may_lift)))
    )
    assert 0 < with_blocks == by_network < lifted


def test_blocks_may_refuse_a_face_that_the_network_barely_accepts():
    model = sface_model()
    door, own, other = recognizer([5], [1], model=model), probe(5, 1, model=model), probe(26, 1, model=model)
    opposite = replace(own, blocks=-own.blocks)
    embeddings = (share * own.embedding + (1 - share) * other.embedding for share in np.linspace(0, 1, 41))
    decisions = {
        tuple(bool(door.match_probe(replace(one, embedding=vector)).person) for one in (own, opposite))
        for vector in (embedding / np.linalg.norm(embedding) for embedding in embeddings)
    }
    assert (True, False) in decisions
    assert (False, True) not in decisions


def test_the_embedded_model_says_why_it_cannot_judge_a_striped_face():
    door = recognizer(PEOPLE)
    matches = [door.match_probe(one) for _, one in probes(PEOPLE, [6], OUTFITS["shadow of blinds"])]
    assert np.mean([match.flaw is Flaw.OBSCURED for match in matches]) > 0.5
    assert not any(match.candidate for match in matches if match.flaw)
    assert not any(door.match_probe(one).flaw for _, one in probes(PEOPLE, [6]))


@pytest.mark.parametrize("draw", [draw_beard, darken_skin, draw_eye_shadows, draw_glasses])
def test_beards_dark_skin_shadow_and_clear_glasses_are_no_disguise(draw):
    assert [one.occlusion for _, one in probes(PEOPLE, [6], draw)] == [Occlusion.NONE] * len(PEOPLE)


@pytest.mark.parametrize("outfit", ["hood", "helmet", "scarf"])
def test_sface_admits_members_in_what_they_enrolled_in(outfit):
    model, draw = sface_model(), OUTFITS[outfit]
    door = recognizer(PEOPLE, [1, 2, 3], draw, model)
    assert accepted(door, probes(PEOPLE, [6], draw, model)) >= 0.75


def test_enrolling_in_one_mask_too_does_not_shut_a_member_out_in_another():
    model = sface_model()
    shown, door = probes(PEOPLE, [6], OUTFITS["mask"], model), recognizer(PEOPLE, [1, 2, 3], model=model)
    before = accepted(door, shown)
    for person in PEOPLE:
        door.put(
            str(person),
            templates(person, [1, 2, 3], None, model) + templates(person, [4], OUTFITS["scarf"], model),
        )
    assert accepted(door, shown) >= before >= 0.9


def test_somebody_elses_photo_is_told_from_a_persons_own(model):
    asked = np.array(
        [
            [
                is_somebody_else(model, pack(one), templates(member, [1], model=model))
                for _, one in probes(PEOPLE, [6], model=model)
            ]
            for member in PEOPLE
        ]
    )
    assert asked.diagonal().sum() <= (0 if model.embedding else 1)
    assert asked[~np.eye(len(PEOPLE), dtype=bool)].mean() >= 0.85
    assert not is_somebody_else(model, templates(5, [1], model=model)[0], [])


def test_a_covered_stranger_cannot_join_a_record_unasked(model):
    masked = {person: templates(person, [6], OUTFITS["mask"], model)[0] for person in PEOPLE}
    own = templates(5, [1, 2, 3], model=model)
    assert np.mean([is_somebody_else(model, masked[other], own) for other in PEOPLE if other != 5]) >= 0.9
    (in_sunglasses,) = templates(26, [1], OUTFITS["sunglasses"], model)
    assert is_somebody_else(model, in_sunglasses, [masked[5]])


def test_yale_bs_tight_crops_are_safe_without_the_cut_off_gate(model):
    def described(folder, light):
        with (folder / f"{folder.name}_P00A{light}.pgm").open("rb") as file:
            return [model.describe(found) for found in find_faces(read_photo(file))[:1]]

    people = sorted(shared("faces/papers/yale_b").glob("yaleB*"))[:20]
    shown = [(one.name, face) for one in people for face in described(one, "+010E+00")]
    door = recognizer([], model=model)
    named = []
    for member in people:
        door.put("member", list(map(pack, described(member, "+000E+00"))))
        named += [who == member.name for who, face in shown if door.match_probe(face).person]
    assert all(named)
    assert len(named) >= 10
