import numpy as np
import pytest

from accessctl.bench.door.outcomes import try_galleries
from accessctl.bench.door.unseen_outfits import interlacing
from accessctl.config.recognition import RecognitionSettings
from accessctl.recognition.fallback import SecondOpinion
from accessctl.recognition.match import Occlusion
from accessctl.recognition.member import Member
from accessctl.recognition.model import built_in_model
from accessctl.recognition.recognizer import PRIMARY
from accessctl.training.outfits.worn import hood
from accessctl.training.photo_sets import Half, read_sets
from accessctl.training.trials import describe_set
from tests.faces import PEOPLE
from tests.recognition.galleries import (
    CONFIGURATIONS,
    ENROLLED,
    LATER,
    changed,
    probe,
    probes,
    recognizer,
    sface_model,
    templates,
)
from tests.support import shared

BAND = 0.04


def door_that_misses(model, test, by, shown, draw=None):
    """A gallery whose ``test`` threshold is just so much too high for the probe, and whose other is low."""

    def set_to(shifts):
        def change(own):
            tests = {name: getattr(own, name) for name in ("fused", "network") if getattr(own, name)}
            fixed = {name: one.model_copy(update={"cohort_weight": 0}) for name, one in tests.items()}
            update = {name: one.shifted(shifts.get(name, -1)) for name, one in fixed.items()}
            return own.model_copy(update={**update, "fallback_band": BAND})

        return recognizer(PEOPLE[:11], ENROLLED, draw, changed(model, change))

    match = set_to({test: 0}).match_probe(shown)
    return set_to({test: match.score - match.threshold + by})


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_the_fallback_settles_only_near_misses_and_only_once_trained(configuration):
    model = CONFIGURATIONS[configuration]()
    shown = probe(5, 7, model=model)
    near = door_that_misses(model, "fused", BAND / 2, shown)
    match = near.match_probe(shown)
    assert (match.person, match.decided_by) == ("5", "E-GV-LBP+FKNN")
    near.remove("6")
    assert near.match_probe(shown).person is None
    assert near.match_probe(shown).decided_by.startswith(PRIMARY)
    assert door_that_misses(model, "fused", 2 * BAND, shown).match_probe(shown).person is None


def test_the_fallback_never_overrules_the_network():
    shown = probe(5, 7, model=sface_model())
    match = door_that_misses(sface_model(), "network", BAND / 2, shown).match_probe(shown)
    assert (match.person, match.decided_by) == (None, "B-LRC-iDEF+SFace")


def test_the_fallback_is_not_asked_about_a_shared_outfit():
    shown = probe(5, 7, hood)
    match = door_that_misses(built_in_model(), "fused", BAND / 2, shown, hood).match_probe(shown)
    assert (match.person, match.decided_by) == (None, PRIMARY)


def second_opinion(method, people, numbers=ENROLLED, infrared=True):
    members = [Member(str(person), templates(person, numbers), built_in_model()) for person in people]
    return SecondOpinion(method, members, infrared, Occlusion.NONE)


@pytest.mark.parametrize("method", ["lcgs-elm", "egvlbp-fknn"])
def test_a_fallback_confirms_members_and_has_its_own_stranger_test(method):
    members = PEOPLE[:10]
    opinion = second_opinion(method, members)
    assert np.mean([opinion.ask(one, person)[1] for person, one in probes(members, LATER)]) >= 0.5
    strangers = probes(PEOPLE[10:], LATER)
    assert np.mean([opinion.ask(one, str(member))[1] for _, one in strangers for member in members]) <= 0.02


def test_a_fallback_abstains_with_too_little_to_go_on():
    shown = probe(5, 7)
    assert second_opinion("lcgs-elm", PEOPLE[:10]).ask(shown, "5")
    assert second_opinion("none", PEOPLE[:10]).ask(shown, "5") is None
    assert second_opinion("lcgs-elm", PEOPLE[:9]).ask(shown, "5") is None
    assert second_opinion("lcgs-elm", PEOPLE[:10], [1, 2]).ask(shown, "5") is None
    assert second_opinion("lcgs-elm", PEOPLE[:10], infrared=False).ask(shown, "5") is None


def test_a_look_alike_does_not_get_in_by_being_the_nearest_of_a_few_members():
    (photos,) = read_sets(shared("faces/papers/orl"))
    conditions = describe_set(photos.half(Half.HELD_OUT), built_in_model(), {"interlacing": interlacing})
    (trials,) = (own for own in conditions if own.without_outfit)
    people = sorted(trials.enrolled)
    galleries = [people[at : at + size] for size in (5, 10) for at in range(0, len(people), size)]
    strangers = try_galleries(built_in_model(), RecognitionSettings(), trials, galleries).strangers
    assert len(strangers) == 400
    assert not any(match.person for match in strangers)
