"""The model in use: the shipped descriptor, a learned embedding if one was added, and their thresholds."""

import hashlib
import io
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from accessctl import shipped
from accessctl.errors import UserError
from accessctl.recognition.blocks import BLOCKS, DIMENSIONS
from accessctl.recognition.calibration import Calibration, EmbeddingFile
from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.embedding import Embedding
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.match import Cover
from accessctl.vision.align import Points
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.infrared import is_infrared

DESCRIPTOR_FILE = "descriptor.npz"
CALIBRATION_FILE = "calibration.json"
THUMBNAIL_SIZE = (36, 48)

_COVER_CODES = list(Cover)
_TO_RECOVER = "Run `accessctl model remove` to go back to the built-in recognizer, or add the model again."

Records = NDArray[Any]
"""Templates, as an array of ``Model.layout``."""


@dataclass(frozen=True, eq=False, slots=True)
class Probe:
    """All that is known of one face."""

    cover: Cover
    infrared: bool
    thumbnail: Image
    """The frontal face, small, for the fallbacks."""
    blocks: Floats
    embedding: Floats
    """Empty without a learned embedding."""
    landmarks: Points | None = None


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
    def layout(self) -> np.dtype[Any]:
        return np.dtype(
            [
                ("blocks", "<f2", (len(BLOCKS), DIMENSIONS)),
                ("embedding", "<f2", (self.embedding.dimensions if self.embedding else 0,)),
                ("thumbnail", "u1", THUMBNAIL_SIZE[::-1]),
                ("cover", "u1"),
                ("infrared", "?"),
            ]
        )

    def describe(self, face: Face) -> Probe:
        look, cover = self.descriptor.inspect(face)
        # A bare face may yet be compared with somebody who enrolled in a mask, so it needs every block.
        blocks = self.descriptor.blocks(self.descriptor.parts(look), list(range(len(BLOCKS))))
        embedding = self.embedding(face.image, look.landmarks) if self.embedding else np.empty(0, np.float32)
        thumbnail = np.asarray(
            cv2.resize(look.frontal, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA), np.uint8
        )
        return Probe(cover, is_infrared(face.image), thumbnail, blocks, embedding, look.landmarks)

    def template(self, face: Face) -> bytes:
        return self.pack(self.describe(face))

    def pack(self, probe: Probe) -> bytes:
        record = (
            probe.blocks,
            probe.embedding,
            probe.thumbnail,
            _COVER_CODES.index(probe.cover),
            probe.infrared,
        )
        return np.array(record, self.layout).tobytes()

    def unpack(self, template: bytes) -> Probe:
        record = np.frombuffer(template, self.layout)[0]
        blocks, embedding = record["blocks"].astype(np.float32), record["embedding"].astype(np.float32)
        return Probe(
            _COVER_CODES[record["cover"]], bool(record["infrared"]), record["thumbnail"], blocks, embedding
        )


def covers_of(records: Records) -> list[Cover]:
    return [_COVER_CODES[code] for code in records["cover"].tolist()]


def load_model(folder: Path) -> Model:
    """``folder`` holds what `model add` and `calibrate` wrote, if either ever ran."""
    descriptor, checksum = shipped_descriptor()
    own = (folder / CALIBRATION_FILE).exists() or any(folder.glob("*.onnx"))
    path = (folder if own else shipped.MODELS) / CALIBRATION_FILE
    advice = _TO_RECOVER if own else "Install accessctl again."
    try:
        calibration = Calibration.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        raise UserError(f"{path} is missing or damaged. {advice}") from None
    if calibration.descriptor != checksum:
        raise UserError(f"{path} was made for another version of the built-in model. {advice}")
    added = calibration.embedding
    return Model(descriptor, calibration, added and Embedding(read_embedding(folder, added), added.levels))


def model_stamp(folder: Path) -> object:
    """Changes whenever `load_model` would give another model."""
    try:
        files = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
        return tuple((path.name, (about := path.stat()).st_ino, about.st_mtime_ns) for path in files)
    except FileNotFoundError:
        return ()


def embedding_path(folder: Path, added: EmbeddingFile) -> Path:
    return folder / f"{added.sha256[:16]}.onnx"


def read_embedding(folder: Path, added: EmbeddingFile) -> bytes:
    path = embedding_path(folder, added)
    try:
        onnx = path.read_bytes()
    except OSError as error:
        raise UserError(f"The added model {path} cannot be read ({error.strerror}). {_TO_RECOVER}") from None
    if hashlib.sha256(onnx).hexdigest() != added.sha256:
        raise UserError(f"The added model {path} is damaged: its checksum has changed. {_TO_RECOVER}")
    return onnx


@cache
def shipped_descriptor() -> tuple[Descriptor, str]:
    """The descriptor and its file's checksum."""
    path = shipped.MODELS / DESCRIPTOR_FILE
    try:
        data = path.read_bytes()
        return Descriptor.read(io.BytesIO(data)), hashlib.sha256(data).hexdigest()
    except (OSError, BadZipFile, ValueError, KeyError, TypeError, EOFError):
        raise UserError(
            f"The built-in model {path} is missing or damaged. Install accessctl again."
        ) from None
