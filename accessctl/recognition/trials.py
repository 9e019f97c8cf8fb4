"""Labelled faces to try a recognizer on, for benchmarks and for calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from accessctl.recognition.templates import Probe


@dataclass(frozen=True)
class Trials:
    """One condition at one camera. Whoever is left out of a gallery is a stranger to it."""

    condition: str
    enrolled: Mapping[str, Sequence[Probe]]
    probes: Sequence[tuple[str, Probe | None]]
    """Each with the person whom it shows. None where no usable face was found."""
