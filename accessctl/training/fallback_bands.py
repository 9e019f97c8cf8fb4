"""Fits how far short of a threshold the fallback may accept, by running the whole cascade on strangers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import get_args

from accessctl.config.recognition import Fallback, RecognitionSettings
from accessctl.recognition.calibration import OCCLUSION_NAMES, Calibration
from accessctl.recognition.fallback import MIN_PEOPLE
from accessctl.recognition.match import Occlusion
from accessctl.recognition.model import Model
from accessctl.recognition.recognizer import Recognizer
from accessctl.recognition.templates import pack
from accessctl.training.trials import Enrolled, Trials

MAX_BAND = 0.06
_SHARE_OF_ROOM = 0.25


def with_fallback_bands(model: Model, all_trials: Sequence[Trials]) -> Calibration:
    """Each band is a quarter of the way down to the nearest stranger whom either method would accept."""
    room = dict.fromkeys(OCCLUSION_NAMES, MAX_BAND / _SHARE_OF_ROOM)
    generous = replace(model, calibration=_with_bands(model.calibration, room))
    for trials in all_trials:
        for occlusion, short_by in _strangers_confirmed(generous, trials, _bystanders(trials, all_trials)):
            room[occlusion] = min(room[occlusion], short_by)
    return _with_bands(model.calibration, {at: round(_SHARE_OF_ROOM * own, 3) for at, own in room.items()})


def _strangers_confirmed(
    model: Model, trials: Trials, bystanders: Enrolled
) -> Iterator[tuple[Occlusion, float]]:
    """Each person is enrolled as the only one from their camera and in their outfit, which is the worst case.

    The fallback may then learn to know them by just those.
    """
    others = {f"/{name}": list(map(pack, faces)) for name, faces in bystanders.items()}
    for method in (method for method in get_args(Fallback) if method != "none"):
        settings = RecognitionSettings(visible_fallback=method, infrared_fallback=method)
        for person, faces in trials.enrolled.items():
            recognizer = Recognizer(model, settings)
            recognizer.put_many({**others, person: list(map(pack, faces))})
            recognizer.train_fallback(lazily=True)
            for probe in (probe for shown, probe in trials.probes if probe and shown != person):
                match = recognizer.match_probe(probe)
                if match.person and match.score < match.threshold:
                    yield probe.occlusion, match.threshold - match.score


def _bystanders(trials: Trials, all_trials: Sequence[Trials]) -> Enrolled:
    """Enough people from other cameras, in colour and in grey, for the fallback to be asked."""
    elsewhere = {
        name: faces
        for other in all_trials
        if not other.without_outfit and other.enrolled.keys().isdisjoint(trials.enrolled)
        for name, faces in other.enrolled.items()
    }
    return {
        name: elsewhere[name]
        for infrared in (False, True)
        for name in islice(
            (who for who, faces in elsewhere.items() if faces[0].infrared == infrared), MIN_PEOPLE
        )
    }


def _with_bands(calibration: Calibration, bands: dict[Occlusion, float]) -> Calibration:
    return calibration.model_copy(
        update={
            OCCLUSION_NAMES[occlusion]: calibration.under(occlusion).model_copy(
                update={"fallback_band": band}
            )
            for occlusion, band in bands.items()
        }
    )
