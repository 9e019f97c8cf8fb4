"""The report's pictures, as data URLs."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from accessctl.bench.papers.results import Cell, Example, Grid, Result
from accessctl.recognition.contract import Faces

_OURS = "#111111"
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "accessctl",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}


def plot_grid(grid: Grid, with_times: bool) -> list[str]:
    """Accuracy, and where the paper plots them, times or the trade-off against strangers."""
    with rc_context(_STYLE):
        plots = [_accuracy(grid)]
        if with_times:
            plots.append(_times(grid))
        if grid.conditions[-1].has_strangers:
            plots += (_trade_off(grid, column) for column in sorted({0, len(grid.conditions) - 1}))
    return plots


def _accuracy(grid: Grid) -> str:
    axes = _axes(grid.table.axis, "Accuracy, %")
    is_series = len(grid.conditions) > 1 and grid.conditions[0].tick[0].isdigit()
    for index, (method, cells) in enumerate(grid.lines.items()):
        colour = _colour(grid, method)
        places = np.arange(len(cells), dtype=float)
        ours = np.array([cell.result.accuracy if cell.result else np.nan for cell in cells])
        low, high = np.transpose(
            [cell.result.interval if cell.result else (np.nan, np.nan) for cell in cells]
        )
        theirs = [np.nan if cell.published is None else cell.published for cell in cells]
        label = method if any(cell.result for cell in cells) else None
        if is_series:
            axes.plot(places, ours, "o-", color=colour, markersize=3.5, label=label)
            axes.fill_between(places, low, high, color=colour, alpha=0.1, linewidth=0)
        else:
            width = 0.8 / len(grid.lines)
            places += (index + 0.5) * width - 0.4
            errors = np.abs([ours - low, high - ours]).tolist()
            axes.bar(places, ours, 0.9 * width, yerr=errors, color=colour, ecolor="#999999", label=label)
        style = "D:" if is_series else "D"
        axes.plot(places, theirs, style, color=colour, mfc="white", ms=4.5, label=None if label else method)
    if any(cell.published is not None for cells in grid.lines.values() for cell in cells):
        axes.plot([], [], "D", color="#777777", mfc="white", ms=4.5, label="published")
    axes.set_ylim(max(axes.get_ylim()[0], -1), 101)
    return _finish(axes, [condition.tick for condition in grid.conditions])


def _times(grid: Grid) -> str:
    axes = _axes(grid.table.axis, "Milliseconds a probe")
    for method, cells in grid.lines.items():
        times = [cell.result.timing.total if cell.result else np.nan for cell in cells]
        axes.plot(times, "o-", color=_colour(grid, method), markersize=3.5, label=method)
    axes.set_ylim(bottom=0)
    return _finish(axes, [condition.tick for condition in grid.conditions])


def _trade_off(grid: Grid, column: int) -> str:
    axes = _axes(f"Strangers accepted, %, with {grid.conditions[column].tick} hidden", "Members found, %")
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    rates = np.geomspace(0.001, 1, 200)
    for method, cells in grid.lines.items():
        if result := cells[column].result:
            axes.plot(
                100 * rates, list(map(result.found_at, rates)), color=_colour(grid, method), label=method
            )
    return _finish(axes)


def _axes(across: str, up: str) -> Axes:
    return Figure(figsize=(6, 3.2), layout="constrained").add_subplot(xlabel=across, ylabel=up)


def _colour(grid: Grid, method: str) -> str | tuple[float, ...]:
    if method == "robust":
        return _OURS
    others = [name for name in grid.lines if name != "robust"]
    return colormaps["tab10" if len(others) <= 10 else "tab20"](others.index(method) % 20)


def _finish(axes: Axes, ticks: Sequence[str] = ()) -> str:
    if ticks:
        axes.set_xticks(range(len(ticks)), ticks)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    picture = io.BytesIO()
    axes.figure.savefig(picture, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return _data_url("image/svg+xml", picture.getvalue())


def block_pictures(cells: Sequence[Cell]) -> list[tuple[Result, str]]:
    """For each condition, two probes with the blocks that did not count tinted red."""
    results = (cell.result for cell in cells if cell.result)
    return [(result, _tinted(result.example)) for result in results if result.example]


def _tinted(example: Example) -> str:
    def tint(face: Faces, weights: Faces) -> Faces:
        size = (round(96 * face.shape[1] / face.shape[0]), 96)
        grey = cv2.resize(face, size, interpolation=cv2.INTER_AREA)[..., None]
        counted = np.minimum(3 * weights, 1)  # A third of the best block's say is plenty.
        dropped = 1 - cv2.resize(counted, size, interpolation=cv2.INTER_NEAREST)[..., None]
        return (grey + 0.6 * dropped * (np.array([30, 30, 200]) - grey)).astype(np.uint8)

    picture = np.vstack([tint(face, weights) for face, weights in zip(*example, strict=True)])
    return _data_url("image/jpeg", cv2.imencode(".jpg", picture)[1].tobytes())


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
