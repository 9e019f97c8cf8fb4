"""How often attacks pass and live people do not: APCER and BPCER of ISO/IEC 30107-3, a clip to a trial.

Every face is taken for a member, which is the best that an attacker can hope for, so that liveness
alone stands between a photo and the door.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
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
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.visits.sighting import Reason
from accessctl.visits.verdict import Verdict
from accessctl.visits.watcher import Watcher

_MEMBER = Match(person="member", candidate="member")
_LIVE, _ATTACKS = "live", ("print", "screen")


@dataclass(frozen=True, slots=True)
class Trial:
    file: str
    kind: str
    """The name of its folder."""
    person: str
    is_live: bool
    passed_at: float | None
    """Seconds into the clip."""
    seconds: float | None
    """From the first usable frame of the visit that passed."""
    alarmed: bool
    """Whether any visit was taken for an attack."""
    liveness: str
    """The evidence in the visit that passed, or else in the last one."""


def run_trials(
    folder: Path, settings: VisitSettings, networks: TextureNetworks | None, progress: Progress = unwatched
) -> list[Trial]:
    """A clip's name, up to its first underscore, is its person."""
    folders = sorted(path for path in folder.glob("*/") if _family(path.name) in (_LIVE, *_ATTACKS))
    if not folders:
        raise UserError(
            f"{folder} must hold folders of clips, named live and print or screen. "
            "A name may go on after a hyphen, as in live-masked."
        )
    clips = [(path.name, source) for path in folders for source in sources_in([path])]
    trials: list[Trial] = []
    for trial in in_parallel(partial(_trial, settings, networks), clips):
        trials.append(trial)
        progress(len(trials), len(clips))
    return trials


def rates_by(column: str, trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """A row for each person or kind, and a last one for all. Rates are in percent, or None."""
    value = attrgetter(column)
    groups = [(name, [t for t in trials if value(t) == name]) for name in sorted(set(map(value, trials)))]
    return [{column: name, **_rates(group)} for name, group in [*groups, ("all", list(trials))]]


def _family(kind: str) -> str:
    return kind.partition("-")[0]


def _rates(trials: Sequence[Trial]) -> dict[str, Any]:
    attacks = [trial.seconds for trial in trials if not trial.is_live]
    live = [trial.seconds for trial in trials if trial.is_live]
    waits = [seconds for seconds in live if seconds is not None]
    accepted, refused = len(attacks) - attacks.count(None), live.count(None)
    return {
        "prints": len(attacks),
        "prints_accepted": accepted,
        **_rate("apcer", accepted, len(attacks)),
        "live": len(live),
        "live_refused": refused,
        **_rate("bpcer", refused, len(live)),
        "median_seconds": median(waits) if waits else None,
        "longest_seconds": max(waits, default=None),
        "alarms": sum(trial.alarmed for trial in trials),
    }


def _rate(name: str, errors: int, trials: int) -> dict[str, float | None]:
    upper_bound = clopper_pearson_interval(errors, trials)[1]
    return {name: 100 * errors / trials if trials else None, f"{name}_at_most": upper_bound}


def _trial(settings: VisitSettings, networks: TextureNetworks | None, clip: tuple[str, Source]) -> Trial:
    kind, source = clip
    watcher = Watcher(settings, lambda face: _MEMBER, networks)
    try:
        verdicts, passed_at = _watch(watcher, source)
    except UserError as problem:
        raise UserError(f"{source.label}: {problem}") from None
    passed = next((verdict for verdict in verdicts if verdict.passed), None)
    return Trial(
        file=source.label,
        kind=kind,
        person=Path(source.label).stem.partition("_")[0],
        is_live=_family(kind) == _LIVE,
        passed_at=passed_at,
        seconds=passed.seconds if passed else None,
        alarmed=any(verdict.reason is Reason.ATTACK for verdict in verdicts),
        liveness=(passed or verdicts[-1]).liveness if verdicts else "",
    )


def _watch(watcher: Watcher, source: Source) -> tuple[list[Verdict], float | None]:
    """The verdicts up to the first that passes, and the time of that one."""
    verdicts: list[Verdict] = []
    with source.open() as file:
        for frame in read_clip(file):
            verdicts += [visitor.verdict for visitor in watcher.process(frame).concluded if visitor.verdict]
            if any(verdict.passed for verdict in verdicts):
                return verdicts, frame.time
    return verdicts + [visitor.verdict for visitor in watcher.finish().concluded if visitor.verdict], None
