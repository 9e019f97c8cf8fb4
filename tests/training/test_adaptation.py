from pathlib import Path

import numpy as np

from accessctl.recognition.adaptation import Adaptation
from accessctl.recognition.match import Occlusion
from accessctl.recognition.stored_arrays import from_bytes, to_bytes
from accessctl.training.adaptation import fit_adaptation
from accessctl.training.outfits import CALIBRATION_OUTFITS
from accessctl.training.samples import samples_of
from tests.faces import PEOPLE, face, photo
from tests.recognition.galleries import probes, sface_model


def test_a_fitted_adaptation_survives_its_file_and_keeps_new_people_apart():
    model = sface_model()
    samples = [one for who in PEOPLE[:6] for one in samples_of(Path(str(who), "1.pgm"), photo(who, 1))]
    adaptation = from_bytes(Adaptation, to_bytes(fit_adaptation(model.embedding, model.descriptor, samples)))

    def adapted(shown):
        look, occlusion = model.descriptor.inspect(shown)
        restored, _ = adaptation.restored(model.embedding(shown.image, look.landmarks), look, occlusion)
        return adaptation.whitened(restored, Occlusion.NONE)

    first, second = (np.array([adapted(face(who, number)) for who in PEOPLE[6:]]) for number in (1, 2))
    assert (first @ second.T).argmax(axis=1).tolist() == list(range(len(first)))


def test_an_outfit_that_the_model_never_saw_shows_as_damage_and_degradation():
    plain, dressed = (
        np.array([(one.damage, one.degradation) for _, one in probes(PEOPLE, [6], draw, sface_model())])
        for draw in (None, CALIBRATION_OUTFITS["headscarf"])
    )
    assert (dressed.mean(axis=0) > plain.mean(axis=0) + 0.15).all()
