"""Detection error trade-off (DET) curves."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from accessctl.bench.door.protocol import Result

_COLUMNS = 3
_TICKS = [0.1, 1, 10, 100]
_MARKERS = "os^D"


def save_det_plot(results: Sequence[Result], path: Path) -> None:
    """One panel a condition."""
    columns, rows = min(len(results), _COLUMNS), -(-len(results) // _COLUMNS)
    figure = Figure(figsize=(4.2 * columns, 3.4 * rows + 0.4), layout="constrained")
    for place, result in enumerate(results, 1):
        _draw(figure.add_subplot(rows, columns, place), result)
    figure.axes[0].legend(title="Marks: at the thresholds in use", fontsize=8, title_fontsize=8)
    figure.savefig(path, dpi=110)


def _draw(axes: Axes, result: Result) -> None:
    for index, (stage, outcomes) in enumerate(result.stages.items()):
        if not outcomes.members or not outcomes.strangers:
            continue
        colour, figures = f"C{index}", outcomes.figures()
        if stage in ("primary", "with embedding"):  # The fallback changes decisions, not scores.
            rates = np.linspace(0, 1, len(outcomes.strangers) + 1)
            missed = 100 - 100 * outcomes.found_at(rates) / len(outcomes.members)
            axes.step(100 * rates, missed, where="post", color=colour, clip_on=False)
        point = figures["strangers_accepted"], 100 - figures["members_accepted"]
        axes.plot(*point, _MARKERS[index], color=colour, fillstyle="none", label=stage, clip_on=False)
    axes.set_xscale("symlog", linthresh=0.1, linscale=0.4)
    axes.set_yscale("symlog", linthresh=1, linscale=0.4)
    axes.set_xticks([0, *_TICKS], map(str, [0, *_TICKS]))
    axes.set_yticks([0, 1, 3, 10, 30, 100], map(str, [0, 1, 3, 10, 30, 100]))
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Strangers accepted, %", ylabel="Members missed, %")
    axes.set_title(f"{result.set}: {result.condition}", fontsize=10, parse_math=False)
    axes.grid(color="#e6e6e6")
