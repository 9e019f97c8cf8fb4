"""Confidence intervals for rates. All are in percent, two-sided, at 95% unless told otherwise."""

import math
from statistics import NormalDist


def wilson_interval(successes: float, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """The interval for an accuracy. Without trials nothing is known, so it runs from 0 to 100."""
    if trials == 0:
        return 0.0, 100.0
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (successes + z**2 / 2) / (trials + z**2)
    spread = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return 100 * max(centre - spread, 0.0), 100 * min(centre + spread, 1.0)


def clopper_pearson_interval(successes: int, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """The exact interval, which never understates: the one for rare events such as strangers accepted."""
    from scipy.special import betaincinv

    tail = (1 - confidence) / 2
    low = betaincinv(successes, trials - successes + 1, tail) if successes > 0 else 0.0
    high = betaincinv(successes + 1, trials - successes, 1 - tail) if successes < trials else 1.0
    return 100 * float(low), 100 * float(high)
