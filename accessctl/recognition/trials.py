"""Labelled faces to try a recognizer on, for benchmarks and for calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from accessctl.recognition.templates import Probe


@dataclass(frozen=True)
class Trials:
    """One condition at one camera. Whoever is left out of a gallery is a stranger to it."""

    condition: str
    enrolled: Mapping[str, Sequence[Probe]]
    probes: Sequence[tuple[str, Probe | None]]
    """Each with the person whom it shows. None where no usable face was found."""

    def without_embedding(self) -> "Trials":
        """The same faces as the built-in model alone describes them."""

        def plain(probe: Probe) -> Probe:
            return replace(probe, embedding=np.empty(0, np.float32))

        enrolled = {person: [plain(face) for face in faces] for person, faces in self.enrolled.items()}
        return Trials(self.condition, enrolled, [(who, probe and plain(probe)) for who, probe in self.probes])
