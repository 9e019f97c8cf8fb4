"""The model in use: the shipped descriptor, a learned embedding if one was added, and their thresholds."""

import hashlib
import io
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from accessctl import shipped
from accessctl.errors import UserError
from accessctl.recognition.calibration import Calibration, EmbeddingFile
from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.embedding import Embedding
from accessctl.recognition.templates import Layout, Probe, layout, pack
from accessctl.vision.face import Face
from accessctl.vision.infrared import is_infrared

DESCRIPTOR_FILE = "descriptor.npz"
CALIBRATION_FILE = "calibration.json"

_TO_REPAIR = "Install accessctl again."
_TO_RECOVER = "Run `accessctl model remove` to go back to the built-in recognizer, or add the model again."


@dataclass(frozen=True, eq=False)
class Model:
    descriptor: Descriptor
    calibration: Calibration
    embedding: Embedding | None = None

    @cached_property
    def template_version(self) -> str:
        added = self.calibration.embedding
        return self.calibration.descriptor[:12] + (f"+{added.sha256[:12]}:{added.levels}" if added else "")

    @cached_property
    def layout(self) -> Layout:
        return layout(self.descriptor.dimensions, self.embedding.dimensions if self.embedding else 0)

    def describe(self, face: Face) -> Probe:
        look, occlusion = self.descriptor.inspect(face)
        embedding = self.embedding(face.image, look.landmarks) if self.embedding else np.empty(0, np.float32)
        blocks = self.descriptor.blocks(look)
        infrared = is_infrared(face.image)
        return Probe(occlusion, infrared, look.thumbnail(), blocks, embedding, look.landmarks, face.presence)

    def template(self, face: Face) -> bytes:
        return pack(self.describe(face))


def load_model(folder: Path) -> Model:
    """``folder`` holds what `model add` and `calibrate` wrote, if either ever ran."""
    built_in = built_in_model()
    if not (folder / CALIBRATION_FILE).exists() and not any(folder.glob("*.onnx")):
        return built_in
    calibration = _read_calibration(folder, built_in.calibration.descriptor, _TO_RECOVER)
    added = calibration.embedding
    embedding = Embedding(_read_embedding(folder, added), added.levels) if added else None
    return Model(built_in.descriptor, calibration, embedding)


@cache
def built_in_model() -> Model:
    path = shipped.MODELS / DESCRIPTOR_FILE
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(
            f"The built-in model {path} cannot be read ({error.strerror}). {_TO_REPAIR}"
        ) from None
    calibration = _read_calibration(shipped.MODELS, hashlib.sha256(data).hexdigest(), _TO_REPAIR)
    return Model(Descriptor.read(io.BytesIO(data)), calibration)


def model_stamp(folder: Path) -> object:
    """Changes whenever `load_model` would give another model."""
    try:
        files = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
        return tuple((path.name, (about := path.stat()).st_ino, about.st_mtime_ns) for path in files)
    except FileNotFoundError:
        return ()


def embedding_path(folder: Path, added: EmbeddingFile) -> Path:
    return folder / f"{added.sha256[:16]}.onnx"


def _read_embedding(folder: Path, added: EmbeddingFile) -> bytes:
    path = embedding_path(folder, added)
    try:
        onnx = path.read_bytes()
    except OSError as error:
        raise UserError(f"The added model {path} cannot be read ({error.strerror}). {_TO_RECOVER}") from None
    if hashlib.sha256(onnx).hexdigest() != added.sha256:
        raise UserError(f"The added model {path} is damaged: its checksum has changed. {_TO_RECOVER}")
    return onnx


def _read_calibration(folder: Path, descriptor_checksum: str, advice: str) -> Calibration:
    path = folder / CALIBRATION_FILE
    try:
        calibration = Calibration.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        raise UserError(f"{path} is missing or damaged. {advice}") from None
    if calibration.descriptor != descriptor_checksum:
        raise UserError(f"{path} does not belong to this built-in model, which is newer or damaged. {advice}")
    return calibration
