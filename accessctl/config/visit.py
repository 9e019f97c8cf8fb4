"""The ``[doors.ID.visit]`` section: who counts as a visitor, and what they must show."""

from typing import Literal

from pydantic import Field

from accessctl.config.section import Section


class VisitSettings(Section):
    liveness: Literal["passive", "challenge", "off"] = "passive"
    smallest_face: int = Field(56, ge=40, le=1000)
    """Pixels from cheek to cheek."""
    zone: tuple[float, float, float, float] = (0, 0, 1, 1)
    """Left, top, right and bottom, as shares of the frame."""
