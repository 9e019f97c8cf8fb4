"""How often prints pass and live people do not: APCER and BPCER of ISO/IEC 30107-3, a clip to a trial.

Every face is taken for a member, which is the best that an attacker can hope for, so that liveness
alone stands between a print and the door.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from accessctl.bench.statistics import clopper_pearson_interval
from accessctl.config.visit import VisitSettings
from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.match import Match
from accessctl.site.sources import Source, in_parallel, sources_in
from accessctl.vision.clips import read_clip
from accessctl.visits.watcher import Watcher

_MEMBER = Match(person="member", candidate="member")


@dataclass(frozen=True, slots=True)
class Trial:
    file: str
    person: str
    is_live: bool
    passed_at: float | None
    """Seconds into the clip."""


def run_trials(folder: Path, progress: Progress = unwatched) -> list[Trial]:
    """``folder`` holds ``live/`` and ``print/``. A clip's name, up to its first underscore, is its person."""
    if not all((folder / kind).is_dir() for kind in ("live", "print")):
        raise UserError(f"{folder} must hold two folders of clips, named live and print.")
    live, prints = sources_in([folder / "live"]), sources_in([folder / "print"])
    sources, trials = [*live, *prints], list[Trial]()
    for source, passed_at in zip(sources, in_parallel(_time_of_passing, sources), strict=True):
        person = Path(source.label).stem.partition("_")[0]
        trials.append(Trial(source.label, person, len(trials) < len(live), passed_at))
        progress(len(trials), len(sources))
    return trials


def rates_by_person(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """A row for each person and a last one for all. Rates are in percent, and None without trials."""
    people = sorted({trial.person for trial in trials})
    rows = [_rates(person, [trial for trial in trials if trial.person == person]) for person in people]
    return [*rows, _rates("all", trials)]


def _rates(person: str, trials: Sequence[Trial]) -> dict[str, Any]:
    prints = [trial.passed_at for trial in trials if not trial.is_live]
    live = [trial.passed_at for trial in trials if trial.is_live]
    waits = [seconds for seconds in live if seconds is not None]
    accepted, refused = len(prints) - prints.count(None), live.count(None)
    return {
        "person": person,
        "prints": len(prints),
        "prints_accepted": accepted,
        **_rate("apcer", accepted, len(prints)),
        "live": len(live),
        "live_refused": refused,
        **_rate("bpcer", refused, len(live)),
        "median_seconds": median(waits) if waits else None,
    }


def _rate(name: str, errors: int, trials: int) -> dict[str, float | None]:
    upper_bound = clopper_pearson_interval(errors, trials)[1]
    return {name: 100 * errors / trials if trials else None, f"{name}_at_most": upper_bound}


def _time_of_passing(source: Source) -> float | None:
    watcher = Watcher(VisitSettings(), lambda face: _MEMBER)
    try:
        with source.open() as file:
            for frame in read_clip(file):
                if any(
                    visitor.verdict and visitor.verdict.passed for visitor in watcher.see(frame).concluded
                ):
                    return frame.time
    except UserError as problem:
        raise UserError(f"{source.label}: {problem}") from None
    return None
