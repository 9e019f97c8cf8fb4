"""A model: the shipped descriptor, a network's embedding if there is one, and their thresholds."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from pydantic import ValidationError

from accessctl import shipped
from accessctl.errors import UserError
from accessctl.published import SFACE
from accessctl.recognition import stored_arrays
from accessctl.recognition.adaptation import Adaptation
from accessctl.recognition.calibration import Calibration, ShippedCalibrations
from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.embedding import Embedding, Levels
from accessctl.recognition.templates import Layout, Probe, layout, pack
from accessctl.vision.face import Face
from accessctl.vision.infrared import is_infrared
from accessctl.vision.quality import Flaw

DESCRIPTOR_FILE = "descriptor.npz"
ADAPTATION_FILE = "sface_adaptation.npz"
CALIBRATION_FILE = "calibration.json"

SFACE_LEVELS: Levels = "0..255"


@dataclass(frozen=True, eq=False)
class Model:
    """All that is needed to describe a face and to judge a comparison."""

    descriptor: Descriptor
    checksum: str
    """Of the shipped files that describe a face. Templates are made again when it changes."""
    calibration: Calibration
    embedding: Embedding | None = None

    @cached_property
    def template_version(self) -> str:
        return self.checksum[:12] + (f"+{self.embedding.version}" if self.embedding else "")

    @cached_property
    def layout(self) -> Layout:
        return layout(self.descriptor.dimensions, self.embedding.dimensions if self.embedding else 0)

    def describe(self, face: Face) -> Probe:
        descriptor = self.descriptor
        look, occlusion = descriptor.inspect(face)
        blocks, commonness = descriptor.blocks(look)
        embedding, degradation = np.empty(0, np.float32), 0.0
        if self.embedding:
            embedding, degradation = self.embedding.restored(face.image, look, occlusion)
        return Probe(
            occlusion=occlusion,
            infrared=is_infrared(face.image),
            thumbnail=look.thumbnail(),
            blocks=blocks,
            commonness=commonness,
            nuisances=descriptor.nuisances(look),
            damage=descriptor.damage(look.overview(occlusion)).item(),
            is_patterned=descriptor.nuisances.is_patterned(look),
            embedding=embedding,
            degradation=degradation,
            landmarks=look.landmarks,
        )

    def template(self, face: Face) -> bytes:
        return pack(self.describe(face))

    def flaw_of(self, probe: Probe) -> Flaw | None:
        """Why this model cannot judge the face. A network sees through patterns, and cloth has its own."""
        obscured = not self.embedding and not probe.occlusion and probe.is_patterned
        return Flaw.OBSCURED if obscured else None


@cache
def built_in_model() -> Model:
    """The embedded model, which needs no download."""
    calibrations = shipped_calibrations()
    descriptor = stored_arrays.from_bytes(Descriptor, _shipped_file(DESCRIPTOR_FILE))
    checksum = hashlib.sha256("".join(calibrations.checksums.values()).encode()).hexdigest()
    return Model(descriptor, checksum, calibrations.embedded)


def with_sface(onnx: bytes) -> Model:
    adaptation = stored_arrays.from_bytes(Adaptation, _shipped_file(ADAPTATION_FILE))
    return with_network(Embedding(onnx, SFACE_LEVELS, SFACE.name, adaptation))


def with_network(embedding: Embedding) -> Model:
    """It has SFace's thresholds. For any other network they must be shifted before a door uses them."""
    return replace(built_in_model(), calibration=shipped_calibrations().sface, embedding=embedding)


@cache
def shipped_calibrations() -> ShippedCalibrations:
    try:
        return ShippedCalibrations.model_validate_json((shipped.MODELS / CALIBRATION_FILE).read_bytes())
    except (OSError, ValidationError):
        raise _broken(CALIBRATION_FILE) from None


def _shipped_file(name: str) -> bytes:
    try:
        data = (shipped.MODELS / name).read_bytes()
    except OSError:
        raise _broken(name) from None
    if hashlib.sha256(data).hexdigest() != shipped_calibrations().checksums.get(name):
        raise _broken(name)
    return data


def _broken(name: str) -> UserError:
    return UserError(
        f"The built-in model's {shipped.MODELS / name} is missing or damaged. Install accessctl again."
    )
