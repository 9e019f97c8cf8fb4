"""Results as files: CSV, and one HTML page that needs nothing else."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from accessctl.bench.papers.results import Outcome


def write_csv(path: Path, outcomes: Sequence[Outcome]) -> None:
    rows = [row for outcome in outcomes for row in outcome.rows()]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_html(path: Path, outcomes: Sequence[Outcome], skipped: Mapping[str, str], seed: int) -> None:
    """`skipped` gives the reason for each experiment that did not run."""
    import jinja2

    from accessctl.bench.papers.plots import block_pictures, plot_grid

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = pages.get_template("report.html").render(
        outcomes=outcomes, skipped=skipped, seed=seed, plot_grid=plot_grid, block_pictures=block_pictures
    )
    path.write_text(page, encoding="utf-8", errors="replace")
