"""Whether the faces in one person's record all show the same person."""

from collections.abc import Sequence

from accessctl.config.recognition import RecognitionSettings
from accessctl.recognition.model import Model
from accessctl.recognition.recognizer import Recognizer

_FAR_BELOW = 0.15


def is_somebody_else(model: Model, template: bytes, others: Sequence[bytes]) -> bool:
    """Whether a face is too unlike a person's other faces to be theirs. False if there are no others."""
    alone = Recognizer(model, RecognitionSettings())
    alone.put("them", others)
    match = alone.match_template(template)
    return match.candidate is not None and match.score < match.threshold - _FAR_BELOW
