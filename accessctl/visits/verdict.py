"""What the camera's evidence shows about one visit."""

from dataclasses import dataclass

from accessctl.recognition.match import Occlusion


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether that person may enter now is for the rules to say."""

    passed: bool
    """Recognized and, unless liveness is off, alive."""
    person: str | None
    """Who was recognized, if anybody. A member's photograph has a person but has not passed."""
    reason: str
    """A ``Reason``, or the ``Flaw`` that kept the face from being judged."""
    seconds: float
    """From the first frame that was fit to judge, or else from the first of all, to the verdict."""
    candidate: str | None = None
    """The nearest member, recognized or not."""
    score: float | None = None
    threshold: float | None = None
    decided_by: str = ""
    occlusion: Occlusion = Occlusion.NONE
    liveness: str = ""
    """The evidence of life, in words."""
    face_size: int | None = None
    """Pixels from cheek to cheek, in the frame that gave the score."""
