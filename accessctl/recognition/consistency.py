"""Whether the faces in one person's record all show the same person."""

from collections.abc import Sequence

import numpy as np

from accessctl.recognition.member import Member
from accessctl.recognition.model import Model
from accessctl.recognition.templates import unpack


def is_somebody_else(model: Model, template: bytes, others: Sequence[bytes]) -> bool:
    """Whether a face is too unlike a person's other faces to be theirs, or has no clear part in common."""
    probe = unpack(template, model.layout)
    view = Member("", others, model).view(probe.occlusion)
    if view is None:
        return bool(others)
    found, thresholds = view.compare(probe), model.calibration.under(view.occlusion)
    needed = np.interp(len(others), (1, 4), thresholds.same_person)
    return bool(thresholds.leading.mix(found.by_blocks, found.by_embedding) < needed)
