"""Adds and removes a learned embedding, and fits the thresholds to a site's own photos."""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition import sface
from accessctl.recognition.calibration import Calibration, EmbeddingFile
from accessctl.recognition.embedding import Embedding, Levels
from accessctl.recognition.model import (
    CALIBRATION_FILE,
    Model,
    built_in_model,
    embedding_path,
    load_model,
)
from accessctl.recognition.training.bars import fit_bars
from accessctl.site.photo_sets import PhotoSet, describe_set, face_in
from accessctl.site.site import Site, written_whole

MAX_MODEL_BYTES = 500 * 10**6

_PHOTOS_A_CONDITION, _MIN_OF_A_PERSON = 100, 5
_TRIAL_PEOPLE = 20
_MIN_SEPARATION = 2.5  # Standard deviations of strangers' cosines. Face networks give five or more.


def add_sface(site: Site, sets: Sequence[PhotoSet], progress: Progress = unwatched) -> Calibration:
    onnx = sface.download(progress)
    model = with_embedding(onnx, sface.FILE)
    return _install(site, calibrated(model, sets, None, progress) if sets else sface.calibration(), onnx)


def add_file(site: Site, path: Path, sets: Sequence[PhotoSet], progress: Progress = unwatched) -> Calibration:
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give an ONNX file, or the name sface.")
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise UserError(f"{path} is larger than {MAX_MODEL_BYTES // 10**6} MB.")
    onnx = path.read_bytes()
    checksum = hashlib.sha256(onnx).hexdigest()
    if checksum == sface.FILE.sha256 and not sets:
        return _install(site, sface.calibration(), onnx)
    if not sets:
        raise UserError(
            "Every network has its own scale of scores: add --calibrate-on DIR with labelled photos."
        )
    name = "".join(filter(str.isprintable, path.stem))[:40]
    model = with_embedding(onnx, EmbeddingFile(name=name, sha256=checksum, levels=_best_levels(onnx, sets)))
    return _install(site, calibrated(model, sets, None, progress), onnx)


def remove(site: Site) -> bool:
    """Back to the shipped model and thresholds, even from a damaged state. False if they were in use."""
    # Without its network a calibration is an error, never a weaker door, so that goes last.
    files = [*site.model_folder.glob("*.onnx"), *site.model_folder.glob(CALIBRATION_FILE)]
    for file in files:
        file.unlink()
    return bool(files)


def calibrate(site: Site, sets: Sequence[PhotoSet], progress: Progress = unwatched) -> Calibration:
    """The floor is the same however often this runs, so repeating it cannot walk a bar down."""
    model = load_model(site.model_folder)
    before = model.calibration.before or model.calibration
    fitted = calibrated(replace(model, calibration=before), sets, before, progress)
    return _install(site, fitted.model_copy(update={"before": before}))


def calibrated(
    model: Model, sets: Sequence[PhotoSet], floor: Calibration | None, progress: Progress = unwatched
) -> Calibration:
    trials = []
    for index, photos in enumerate(sets):

        def within_set(done: int, total: int, sets_done: int = index) -> None:
            progress(100 * (sets_done * total + done) // (total * len(sets)), 100)

        most = max(_MIN_OF_A_PERSON, _PHOTOS_A_CONDITION // max(len(photos.enroll), 1))
        trials += describe_set(photos.thinned(most), model, True, within_set)
    source = ", ".join(f"{photos.name} ({len(photos.enroll)} people)" for photos in sets)
    return fit_bars(model, trials, source, floor)


def with_embedding(onnx: bytes, about: EmbeddingFile) -> Model:
    """The built-in model fused with a network. Its bars are not yet fitted."""
    built_in = built_in_model()
    return Model(built_in.descriptor, built_in.calibration.fused_with(about), Embedding(onnx, about.levels))


def _best_levels(onnx: bytes, sets: Sequence[PhotoSet]) -> Levels:
    """A network that is fed the wrong range of pixel values tells people apart badly."""
    candidates = {levels: Embedding(onnx, levels) for levels in get_args(Levels)}
    photos_of_people = (
        [*own, *(photo for probes in photos.probes.values() for photo in probes.get(person, ()))][:2]
        for photos in sets
        for person, own in photos.enroll.items()
    )
    found = ([face for photo in photos if (face := face_in(photo))] for photos in photos_of_people)
    pairs = list(itertools.islice((faces for faces in found if len(faces) == 2), _TRIAL_PEOPLE))
    if len(pairs) < 3:
        raise UserError("Too few people with two usable photos to try the network on.")

    def separation(levels: Levels) -> float:
        vectors = np.array([[candidates[levels](f.image, f.landmarks) for f in pair] for pair in pairs])
        cosines = vectors[:, 0] @ vectors[:, 1].T
        strangers = cosines[~np.eye(len(pairs), dtype=bool)]
        return float((cosines.diagonal().mean() - strangers.mean()) / (strangers.std() + 0.01))

    separations = {levels: separation(levels) for levels in candidates}
    best: Levels = max(separations, key=separations.__getitem__)
    if not separations[best] >= _MIN_SEPARATION:
        raise UserError(
            "The network does not tell these people apart. Is it an ArcFace-style face embedding?"
        )
    return best


def _install(site: Site, calibration: Calibration, onnx: bytes | None = None) -> Calibration:
    """Only replacing the calibration changes the model, so a crash leaves the old one or the new."""
    folder = site.model_folder
    folder.mkdir(0o700, exist_ok=True)
    if not (folder / CALIBRATION_FILE).exists():  # A network without a calibration counts as damage.
        _write(folder / CALIBRATION_FILE, built_in_model().calibration.as_file())
    network = calibration.embedding and embedding_path(folder, calibration.embedding)
    if network and onnx:
        _write(network, onnx)
    _write(folder / CALIBRATION_FILE, calibration.as_file())
    for old in set(folder.glob("*.onnx")) - {network}:
        old.unlink()
    return calibration


def _write(path: Path, data: bytes) -> None:
    with written_whole(path) as partial:
        partial.write_bytes(data)
