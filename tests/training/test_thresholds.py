from dataclasses import replace

import numpy as np
import pytest

from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.calibration import CUES
from accessctl.recognition.model import built_in_model
from accessctl.training.comparisons import Comparisons, margins
from accessctl.training.fallback_bands import MAX_BAND, with_fallback_bands
from accessctl.training.thresholds import fit_calibration, shortfalls
from accessctl.training.trials import Trials
from tests.faces import PEOPLE
from tests.recognition.galleries import ENROLLED, probes


def simulated(rng, occlusion, outfit, count=3000, from_one_photo=False):
    """A shared outfit lifts the strangers' cosines by 0.2 for each unit of its cue."""

    def rows(mean, count):
        cues = np.zeros((count, len(CUES)))
        cues[:, CUES.index("accessories")] = outfit
        return np.hstack([rng.normal(mean + 0.2 * outfit, 0.1, (count, 2)), cues]).astype(np.float32)

    return Comparisons(
        "", occlusion, True, outfit > 0, from_one_photo, 30, rows(0.7, 100), rows(0.1, count), count
    )


@pytest.fixture(scope="module")
def calibration():
    rng = np.random.default_rng(0)
    return fit_calibration(
        [simulated(rng, at, cue, 3000, one) for at in WIDEST for cue in (0, 0.5, 1) for one in (False, True)],
        True,
        "simulated",
    )


@pytest.mark.parametrize("outfit", [0, 0.7, 3])
def test_the_bound_holds_for_new_strangers_and_for_more_of_a_cue_than_was_seen(calibration, outfit):
    fresh = simulated(np.random.default_rng(1), next(iter(WIDEST)), outfit, 100_000)
    assert np.mean(margins(fresh.strangers, calibration.bare.network) > 0) <= 0.001
    assert np.mean(margins(fresh.members, calibration.bare.network) > 0) >= 0.9


def test_a_harder_camera_shows_as_a_shortfall(calibration):
    usual = [simulated(np.random.default_rng(2), at, 0) for at in WIDEST]
    harder = [
        replace(own, strangers=own.strangers + np.eye(2 + len(CUES), dtype="f")[1] / 5) for own in usual
    ]
    assert max(shortfalls(usual, calibration).values()) < 0.01
    assert min(shortfalls(harder, calibration).values()) > 0.1


def test_the_fallback_gets_less_room_where_it_would_confirm_a_stranger():
    def trials(people, shown):
        return Trials("", {str(one): [face for _, face in probes([one], ENROLLED)] for one in people}, shown)

    bystanders, model = trials([one for one in PEOPLE if one not in (5, 26)], []), built_in_model()
    unlike = trials([5], probes([26], [6, 7]))
    assert with_fallback_bands(model, [unlike, bystanders]).bare.fallback_band == MAX_BAND

    twin = trials([5], [("twin", face) for _, face in probes([5], range(6, 11))])
    bands = [
        with_fallback_bands(
            replace(model, calibration=model.calibration.shifted({"bare": by}, "")), [twin, bystanders]
        )
        for by in (0.1, 0.2, 0.3)
    ]
    assert min(calibration.bare.fallback_band for calibration in bands) < MAX_BAND
