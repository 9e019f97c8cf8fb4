"""The cascade: B-LRC-iDEF names a candidate and tests it, and a fallback may settle a near miss."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from accessctl.config.recognition import RecognitionSettings
from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.fallback import SecondOpinion
from accessctl.recognition.match import Match, Occlusion
from accessctl.recognition.member import Member
from accessctl.recognition.model import Model
from accessctl.recognition.roster import Roster
from accessctl.recognition.templates import Probe, unpack
from accessctl.vision.face import Face

PRIMARY = "B-LRC-iDEF"

MIN_LEAD = 0.05
"""A face that fits two members more evenly than this is a tie, and a tie names nobody."""

UNDECIDED = 0.06
"""How far below the bar the fallback is asked."""


@dataclass
class _State:
    """The fallback goes with the roster that it learned from, so nothing of a removed person stays."""

    roster: Roster
    second_opinion: Callable[[bool, Occlusion], SecondOpinion] | None = None


class Recognizer:
    """Any thread may match while another changes who is enrolled."""

    def __init__(self, model: Model, settings: RecognitionSettings) -> None:
        self._model, self._settings = model, settings
        self._changing = threading.Lock()
        self._state = _State(Roster(model))

    @property
    def members(self) -> Sequence[Member]:
        return self._state.roster.members

    def put(self, person_id: str, templates: Sequence[bytes]) -> None:
        """Add or replace one person. Without templates they are removed."""
        self.put_many({person_id: templates})

    def remove(self, person_id: str) -> None:
        self.put(person_id, [])

    def put_many(self, templates: Mapping[str, Sequence[bytes]]) -> None:
        members = [
            Member(person_id, np.frombuffer(joined, self._model.layout), self._model)
            for person_id, own in templates.items()
            if (joined := b"".join(own))
        ]
        with self._changing:
            self._state = _State(self._state.roster.changed(templates, members))

    def train_fallback(self, lazily: bool = False) -> None:
        """Until this is called after a change, the fallback abstains.

        ``lazily`` leaves the work to the first match that needs it, which a door cannot wait for.
        """
        state, settings = self._state, self._settings
        members = () if self._model.embedding else state.roster.members

        @cache
        def second_opinion(infrared: bool, occlusion: Occlusion) -> SecondOpinion:
            method = settings.infrared_fallback if infrared else settings.visible_fallback
            return SecondOpinion(method, members, infrared, occlusion)

        for infrared, occlusion in () if lazily else product((False, True), WIDEST):
            second_opinion(infrared, occlusion)
        state.second_opinion = second_opinion

    def look_alikes(self) -> list[tuple[str, str, float]]:
        """Pairs of members and their likeness, the most alike first."""
        return self._state.roster.look_alikes()

    def match(self, face: Face) -> Match:
        return self.match_probe(self._model.describe(face))

    def match_template(self, template: bytes) -> Match:
        return self.match_probe(unpack(template, self._model.layout))

    def already_enrolled_as(self, template: bytes) -> str | None:
        """Quick for a newcomer, who is near nobody."""
        probe = unpack(template, self._model.layout)
        return self.match_probe(probe).person if self._state.roster.is_near_anybody(probe) else None

    def match_probe(self, probe: Probe, among: Sequence[int] | None = None) -> Match:
        """``among`` takes the place of the shortlist, to check it: indexes into ``members``."""
        state, model = self._state, self._model
        found = state.roster.appraise(probe, among)
        if found is None:
            return Match(occlusion=probe.occlusion, infrared=probe.infrared)
        candidate, margin, clear_lead = found.member.id, found.score - found.bar, found.lead >= MIN_LEAD
        added = model.calibration.embedding
        decided_by, accepted = (
            PRIMARY + (f"+{added.name}" if added and found.view.embedding else ""),
            clear_lead and margin >= 0,
        )
        # The fallback knows no disguised templates, and cannot improve on a network's doubts.
        fit_to_ask = clear_lead and not found.view.disguised and not found.view.embedding
        if fit_to_ask and -UNDECIDED <= margin < 0 and state.second_opinion:
            opinion = state.second_opinion(probe.infrared, found.view.occlusion).ask(probe, candidate)
            decided_by, accepted = opinion or (decided_by, False)
        return Match(
            candidate if accepted else None,
            candidate,
            # On the scale of a bare face, so that scores can be compared whatever was covered.
            margin + model.calibration.bare.at(len(state.roster.members)),
            model.calibration.bare.at(len(state.roster.members)),
            decided_by,
            probe.occlusion,
            probe.infrared,
            ()
            if probe.landmarks is None
            else model.descriptor.outlines(probe.landmarks, found.view.occlusion),
        )
