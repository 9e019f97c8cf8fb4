"""The cascade: B-LRC-iDEF names a candidate and tests it, and a fallback may settle a near miss."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

from accessctl.config.recognition import RecognitionSettings
from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.fallback import SecondOpinion
from accessctl.recognition.gallery import Gallery, MatchScore
from accessctl.recognition.match import Match, Occlusion
from accessctl.recognition.member import Member
from accessctl.recognition.model import Model
from accessctl.recognition.templates import Probe, unpack
from accessctl.vision.face import Face

PRIMARY = "B-LRC-iDEF"

MIN_LEAD = 0.05
"""A face that fits two members more evenly than this is a tie, and a tie names nobody."""


@dataclass
class _State:
    """The fallback goes with the gallery that it learned from, so nothing of a removed person stays."""

    gallery: Gallery
    second_opinion: Callable[[bool, Occlusion], SecondOpinion] | None = None


class Recognizer:
    """Any thread may match while another changes who is enrolled."""

    def __init__(self, model: Model, settings: RecognitionSettings) -> None:
        self._model, self._settings = model, settings
        self._changing = threading.Lock()
        self._state = _State(Gallery(model))

    @property
    def members(self) -> Sequence[Member]:
        return self._state.gallery.members

    def put(self, person_id: str, templates: Sequence[bytes]) -> None:
        """Add or replace one person. Without templates they are removed."""
        self.put_many({person_id: templates})

    def remove(self, person_id: str) -> None:
        self.put(person_id, [])

    def put_many(self, templates: Mapping[str, Sequence[bytes]]) -> None:
        members = [Member(person_id, own, self._model) for person_id, own in templates.items() if any(own)]
        with self._changing:
            self._state = _State(self._state.gallery.changed(templates, members))

    def train_fallback(self, lazily: bool = False) -> None:
        """Until this is called after a change, the fallback abstains.

        ``lazily`` leaves the work to the first match that needs it, which a door cannot wait for.
        """
        state, settings = self._state, self._settings
        members = state.gallery.members

        @cache
        def second_opinion(infrared: bool, occlusion: Occlusion) -> SecondOpinion:
            method = settings.infrared_fallback if infrared else settings.visible_fallback
            return SecondOpinion(method, members, infrared, occlusion)

        for infrared, occlusion in () if lazily else product((False, True), WIDEST):
            second_opinion(infrared, occlusion)
        state.second_opinion = second_opinion

    def look_alikes(self) -> list[tuple[str, str, float]]:
        """Pairs of members and their likeness, the most alike first."""
        return self._state.gallery.look_alikes()

    def match(self, face: Face, claimed: Sequence[str] = ()) -> Match:
        """The face is first verified against each ``claimed`` person alone, such as the holder of a card.

        The threshold is the same as for identifying it. Only the lead over a look-alike is not asked for.
        """
        state, probe = self._state, self._model.describe(face)
        for person_id in claimed:
            alone = [index for index, member in enumerate(state.gallery.members) if member.id == person_id]
            if (match := self._match(state, probe, alone)).person:
                return match
        return self._match(state, probe, None)

    def match_template(self, template: bytes) -> Match:
        return self.match_probe(unpack(template, self._model.layout))

    def already_enrolled_as(self, template: bytes) -> str | None:
        """Quick for a newcomer, who is near nobody."""
        probe = unpack(template, self._model.layout)
        return self.match_probe(probe).person if self._state.gallery.is_near_anybody(probe) else None

    def match_probe(self, probe: Probe, among: Sequence[int] | None = None) -> Match:
        """``among`` takes the place of the shortlist, to check it: indexes into ``members``."""
        return self._match(self._state, probe, among)

    def _match(self, state: _State, probe: Probe, among: Sequence[int] | None) -> Match:
        model = self._model
        flaw = model.flaw_of(probe)
        found = None if flaw else state.gallery.score(probe, among)
        if found is None:
            return Match(occlusion=probe.occlusion, infrared=probe.infrared, flaw=flaw)
        decided_by, accepted = self._decide(state, probe, found)
        # On one scale whatever was covered or shared, so that the scores in a log can be compared.
        threshold = model.calibration.bare.leading.at(len(state.gallery.members))
        landmarks, occlusion = probe.landmarks, found.view.occlusion
        return Match(
            found.member.id if accepted else None,
            found.member.id,
            threshold + found.margin,
            threshold,
            decided_by,
            probe.occlusion,
            probe.infrared,
            () if landmarks is None else model.descriptor.outlines(landmarks, occlusion),
        )

    def _decide(self, state: _State, probe: Probe, found: MatchScore) -> tuple[str, bool]:
        """The method that decides, and whether it accepts."""
        embedding, occlusion = self._model.embedding, found.view.occlusion
        primary = f"{PRIMARY}+{embedding.name}" if embedding else PRIMARY
        if found.lead < MIN_LEAD or not found.network_margin >= 0:
            return primary, False
        near_miss = -self._model.calibration.under(occlusion).fallback_band <= found.fused_margin < 0
        if near_miss and state.second_opinion and found.suits_fallback:
            return state.second_opinion(probe.infrared, occlusion).ask(probe, found.member.id) or (
                primary,
                False,
            )
        return primary, found.fused_margin >= 0
