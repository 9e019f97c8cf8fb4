"""The ``[doors.ID.visit]`` section: who counts as a visitor, and what they must show."""

from typing import Literal

from pydantic import Field, field_validator

from accessctl.config.section import Section

Liveness = Literal["passive", "blink", "strict", "challenge", "off"]
Zone = tuple[float, float, float, float]


class VisitSettings(Section):
    liveness: Liveness = "passive"
    infrared: Literal["auto", "never", "when_grey"] = "auto"
    """When a grey picture counts as night vision.

    With "auto", it counts only after the camera has shown the door's usual view, with nobody in it.
    """
    smallest_face: int = Field(default=48, ge=40, le=1000)
    """Pixels from cheek to cheek."""
    zone: Zone = (0, 0, 1, 1)
    """Left, top, right and bottom, as shares of the frame."""

    @field_validator("zone")
    @classmethod
    def _is_inside_frame(cls, zone: Zone) -> Zone:
        left, top, right, bottom = zone
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise ValueError(
                "give left, top, right and bottom as shares of the picture, as in [0.2, 0, 0.8, 1]"
            )
        return zone
