"""The ``[recognition]`` section."""

from typing import Literal

from accessctl.config.section import Section

Fallback = Literal["lcgs-elm", "egvlbp-fknn", "none"]


class RecognitionSettings(Section):
    visible_fallback: Fallback = "lcgs-elm"
    infrared_fallback: Fallback = "egvlbp-fknn"
