"""Trains the built-in model, and fits its thresholds."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.model import CALIBRATION_FILE, DESCRIPTOR_FILE, Model, built_in_model
from accessctl.recognition.training.fit import fit_descriptor
from accessctl.recognition.training.samples import Sample, samples_of
from accessctl.site.models import calibrated
from accessctl.site.photo_sets import PhotoSet, by_person
from accessctl.site.sources import Source, in_parallel
from accessctl.vision.photos import read_photo

MIN_PEOPLE = 600
"""LDA finds fewer axes than it has people."""


def train(background: Path, sets: Sequence[PhotoSet], out: Path, progress: Progress = unwatched) -> None:
    people = by_person(background)
    if len(people) < MIN_PEOPLE:
        raise UserError(f"Training takes a subfolder for each of {MIN_PEOPLE} people or more.")
    out.mkdir(parents=True, exist_ok=True)
    photos = [photo for own in people.values() for photo in own]
    samples = []
    for done, own in enumerate(in_parallel(_samples, photos), 1):
        samples += own
        progress(done, len(photos))
    packed = io.BytesIO()
    fit_descriptor(samples).write(packed)
    publish(packed.getvalue(), sets, out, progress)


def publish(descriptor: bytes, sets: Sequence[PhotoSet], out: Path, progress: Progress = unwatched) -> None:
    """The bars are fitted to the descriptor as it will be read back, rounding and all."""
    (out / DESCRIPTOR_FILE).write_bytes(descriptor)
    unfitted = built_in_model().calibration.model_copy(
        update={"descriptor": hashlib.sha256(descriptor).hexdigest()}
    )
    model = Model(Descriptor.read(io.BytesIO(descriptor)), unfitted)
    (out / CALIBRATION_FILE).write_bytes(calibrated(model, sets, None, progress).as_file())


def _samples(photo: Source) -> list[Sample]:
    try:
        with photo.open() as file:
            return samples_of(Path(photo.label), read_photo(file))
    except UserError as problem:
        raise UserError(f"{photo.label}: {problem}") from None
