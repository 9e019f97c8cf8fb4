"""What recognition says about one face."""

from dataclasses import dataclass
from enum import StrEnum

from accessctl.vision.quality import Flaw

Outline = tuple[tuple[float, float], ...]


class Occlusion(StrEnum):
    NONE = ""
    EYES = "eyes covered"
    LOWER = "lower face covered"
    BOTH = "eyes and lower face covered"


@dataclass(frozen=True, slots=True)
class Match:
    person: str | None = None
    """The id of the person recognized, which is set only when the stranger test was passed."""
    candidate: str | None = None
    """The id of the nearest person, accepted or not. It opens nothing."""
    score: float = 0.0
    threshold: float = 0.0
    """What the score had to reach, on the same scale."""
    decided_by: str = ""
    """The method that accepted or refused, as the log names it."""
    occlusion: Occlusion = Occlusion.NONE
    infrared: bool = False
    blocks: tuple[Outline, ...] = ()
    """The blocks that the score rests on, as corners in the pixels of the face's picture."""
    flaw: Flaw | None = None
    """Why the face could not be judged. There is then no candidate."""
