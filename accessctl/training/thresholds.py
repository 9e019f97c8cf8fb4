"""Fits the calibration.

Strangers alone decide how high each threshold is. Members' scores only choose among the weights of the cues,
all of which keep the same bound.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from accessctl.errors import UserError
from accessctl.recognition.calibration import (
    CUES,
    OCCLUSION_NAMES,
    ONE_IN_A_THOUSAND,
    Calibration,
    Threshold,
    Thresholds,
)
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.match import Occlusion
from accessctl.training.comparisons import MIN_PEOPLE, Comparisons, corrected, margins, upper_spread
from accessctl.training.subspaces import means_by_label

_EMBEDDING_SHARES = {Occlusion.NONE: 0.8, Occlusion.EYES: 0.8, Occlusion.LOWER: 0.9}
"""Behind a real mask the blocks know little, so they have less say."""

_MARGIN = 0.07
_NETWORK_MARGINS = {Occlusion.NONE: 0.06, Occlusion.EYES: 0.04, Occlusion.LOWER: 0.06}
"""For people and outfits that the fit never saw. An outfit that both wear is held to the bare threshold."""

_RISE = 0.15  # Standard deviations for each tenfold growth. The cohort does the rest.
_COHORT_WEIGHT = 0.7
_OUTFITS_WEIGHT = 0.3
_SOFT_ACCEPTANCE, _SOFT_WORST = 0.04, 0.01  # Widths that make the fit's objective smooth.
_STRANGERS_UNASKED, _MEMBERS_ASKED = 0.01, 0.02


def fit_calibration(comparisons: Sequence[Comparisons], with_network: bool, source: str) -> Calibration:
    """The fallback's bands are left at 0."""
    fitted = {}
    for occlusion, name in OCCLUSION_NAMES.items():
        own = _under(occlusion, comparisons)
        share = _EMBEDDING_SHARES[occlusion]
        if with_network:
            fused = _fit_threshold(own, share, _explaining_weights(comparisons, share), margin=0)
            network = _fit_threshold(own, 1, _explaining_weights(comparisons, 1), _NETWORK_MARGINS[occlusion])
        else:
            fused, network = _fit_threshold(own, 0, _explaining_weights(comparisons, 0), _MARGIN), None
        leading = (network or fused).embedding_share
        same_person = (
            _same_person(own, leading, from_one_photo=True),
            _same_person(own, leading, from_one_photo=False),
        )
        fitted[name] = Thresholds(fused=fused, network=network, fallback_band=0, same_person=same_person)
    return Calibration(source=source, **fitted)


def shortfalls(comparisons: Sequence[Comparisons], calibration: Calibration) -> dict[str, float]:
    """How much higher the thresholds must be to keep these strangers out. Negative where they have room."""

    def shortfall(own: Comparisons, threshold: Threshold) -> float:
        return own.reach(margins(own.strangers, threshold), threshold.cohort_lead / ONE_IN_A_THOUSAND)

    return {
        name: round(max(shortfall(own, calibration.under(at).leading) for own in _under(at, comparisons)), 3)
        for at, name in OCCLUSION_NAMES.items()
    }


def _under(occlusion: Occlusion, comparisons: Sequence[Comparisons]) -> list[Comparisons]:
    own = [one for one in comparisons if one.occlusion is occlusion]
    if not any(one.are_typical for one in own):
        raise UserError(
            f"Too few usable photos to calibrate on: it takes bare faces of at least {MIN_PEOPLE} "
            "people, six or more photos of each."
        )
    return own


def _fit_threshold(
    conditions: Sequence[Comparisons], share: float, explaining: Floats, margin: float
) -> Threshold:
    """The weights that let most members in, when the worst condition sets the threshold."""
    typical = [own for own in conditions if own.are_typical and len(own.members)]
    kinds = Counter(own.in_outfit for own in typical)
    importance = [
        (_OUTFITS_WEIGHT if own.in_outfit else 1 - _OUTFITS_WEIGHT) / kinds[own.in_outfit] for own in typical
    ]

    spread = float(np.median([upper_spread(corrected(own.strangers, share, explaining)) for own in typical]))

    def reaches(weights: Floats) -> Floats:
        return np.array([own.reach(corrected(own.strangers, share, weights), spread) for own in conditions])

    def refusals(weights: Floats) -> float:
        needed = margin + _SOFT_WORST * special.logsumexp(reaches(weights) / _SOFT_WORST)
        short_by = (needed - corrected(own.members, share, weights) for own in typical)
        return float(np.dot(importance, [special.expit(own / _SOFT_ACCEPTANCE).mean() for own in short_by]))

    bounds, options = [(weight, None) for weight in explaining], {"maxiter": 150, "rhobeg": 0.05, "tol": 1e-3}
    fit = optimize.minimize(refusals, explaining, method="COBYLA", bounds=bounds, options=options)
    varies = np.ptp(np.vstack([own.strangers for own in conditions])[:, -len(CUES) :], axis=0) > 0
    weights = np.where(varies, np.maximum(fit.x, explaining), 0).round(3)
    return Threshold(
        embedding_share=share,
        alone=round(float(reaches(weights).max()) + margin, 3),
        weights=dict(zip(CUES, weights.tolist(), strict=True)),
        rise=round(_RISE * spread, 3),
        cohort_lead=round(ONE_IN_A_THOUSAND * spread, 3),
        cohort_weight=_COHORT_WEIGHT,
    )


def _explaining_weights(conditions: Sequence[Comparisons], share: float) -> Floats:
    """How far each cue lifts bare strangers' scores on average, by regression over the conditions.

    It is the mean of two regressions. One compares only outfits on the same photos. The other compares the
    sets too, and so sees what cameras do, though it also blames the cues for how alike a set's people are.
    No weight may be lower, since a cue that the worst condition has no use for may be needed by the next.
    """
    bare = [own for own in _under(Occlusion.NONE, conditions) if own.are_typical and own.mostly_bare]
    means = np.array([own.strangers.mean(axis=0) for own in bare])
    photos = np.unique([own.photos for own in bare], return_inverse=True)[1]
    centres = (means_by_label(means, photos)[photos], means.mean(axis=0))
    return np.mean([_regression(means - centre, share) for centre in centres], axis=0)


def _regression(rows: Floats, share: float) -> Floats:
    cosines = corrected(rows, share, np.zeros(len(CUES), np.float32))
    return optimize.nnls(rows[:, -len(CUES) :].round(4), cosines)[0]


def _same_person(conditions: Sequence[Comparisons], share: float, from_one_photo: bool) -> float:
    """Above nearly all strangers' photos, unless too many of a person's own bare ones would be doubted."""
    own = [one for one in conditions if one.from_one_photo is from_one_photo and not one.in_outfit]
    unweighted = np.zeros(len(CUES), np.float32)
    strangers = corrected(np.vstack([one.strangers for one in own]), share, unweighted)
    limit = np.quantile(strangers, 1 - _STRANGERS_UNASKED)
    if not own[0].occlusion:
        members = corrected(np.vstack([one.members for one in own]), share, unweighted)
        limit = min(limit, np.quantile(members, _MEMBERS_ASKED))
    return round(float(limit), 3)
