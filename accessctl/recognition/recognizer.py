"""Scores a face against the enrolled people, and refuses strangers."""

import threading
from collections.abc import Mapping, Sequence

import numpy as np

from accessctl.config.recognition import RecognitionSettings
from accessctl.progress import Progress, unwatched
from accessctl.recognition.blocks import CLEAR
from accessctl.recognition.features.pixels import unit_length
from accessctl.recognition.match import Cover, Match
from accessctl.recognition.model import Model, Probe
from accessctl.vision.face import Face


class Recognizer:
    def __init__(self, model: Model, settings: RecognitionSettings) -> None:
        self._model = model
        self._changing = threading.Lock()
        self._people: dict[str, np.typing.NDArray[np.float32]] = {}

    def put(self, person_id: str, templates: Sequence[bytes]) -> None:
        self.put_many({person_id: templates})

    def remove(self, person_id: str) -> None:
        self.put(person_id, [])

    def put_many(self, templates: Mapping[str, Sequence[bytes]]) -> None:
        with self._changing:
            people = {person: own for person, own in self._people.items() if person not in templates}
            for person, own in templates.items():
                if data := b"".join(own):
                    blocks = np.frombuffer(data, self._model.layout)["blocks"]
                    people[person] = unit_length(blocks.mean(axis=0, dtype=np.float32))
            self._people = people

    def match(self, face: Face) -> Match:
        return self._match(self._model.describe(face))

    def match_template(self, template: bytes) -> Match:
        return self._match(self._model.unpack(template))

    def look_alikes(self) -> list[tuple[str, str, float]]:
        return []

    def train_fallback(self, progress: Progress = unwatched) -> None:
        progress(1, 1)

    def _match(self, probe: Probe) -> Match:
        people = self._people
        if not people or probe.cover is Cover.BOTH:
            return Match(cover=probe.cover, infrared=probe.infrared)
        block = CLEAR[probe.cover][0]
        score, best = max((float(own[block] @ probe.blocks[block]), name) for name, own in people.items())
        person = best if score >= self._model.calibration.bar(probe.cover).at(len(people)) else None
        outlines = (
            () if probe.landmarks is None else self._model.descriptor.outlines(probe.landmarks, probe.cover)
        )
        return Match(person, best, score, "B-LRC-iDEF", probe.cover, probe.infrared, outlines)
