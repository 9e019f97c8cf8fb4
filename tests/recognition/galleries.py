"""Small galleries of the ORL people, plain or in an outfit, for either configuration."""

from dataclasses import replace
from functools import cache

import numpy as np

from accessctl.config.recognition import RecognitionSettings
from accessctl.published import SFACE
from accessctl.recognition.model import built_in_model, with_sface
from accessctl.recognition.recognizer import Recognizer
from accessctl.recognition.templates import pack
from accessctl.vision.finder import find_faces
from tests.faces import face
from tests.support import shared

ENROLLED, LATER = range(1, 6), range(6, 11)


@cache
def sface_model():
    return with_sface(shared(f"models/{SFACE.file}").read_bytes())


CONFIGURATIONS = {"embedded": built_in_model, "default": sface_model}


def probe(person, number, draw=None, model=None):
    """Everybody gets the very same outfit."""
    return _probe(person, number, draw, bool(model and model.embedding))


@cache
def _probe(person, number, draw, with_embedding):
    found = [face(person, number)]
    if draw:
        found = find_faces(draw(found[0], np.random.default_rng(3)))
    return (sface_model() if with_embedding else built_in_model()).describe(found[0]) if found else None


def probes(people, numbers, draw=None, model=None):
    return [(str(p), one) for p in people for n in numbers if (one := probe(p, n, draw, model))]


def templates(person, numbers=ENROLLED, draw=None, model=None):
    return [pack(one) for _, one in probes([person], numbers, draw, model)]


def recognizer(people, numbers=ENROLLED, draw=None, model=None):
    made = Recognizer(model or built_in_model(), RecognitionSettings())
    made.put_many({str(person): templates(person, numbers, draw, model) for person in people})
    made.train_fallback(lazily=True)
    return made


def accepted(door, shown):
    return np.mean([door.match_probe(one).person == person for person, one in shown])


def changed(model, change):
    """The model with ``change`` applied to its thresholds for each occlusion."""
    update = {name: change(getattr(model.calibration, name)) for name in ("bare", "lower", "eyes")}
    return replace(model, calibration=model.calibration.model_copy(update=update))
