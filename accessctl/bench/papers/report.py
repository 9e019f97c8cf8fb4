"""Results as files: CSV, and one HTML page that needs nothing else."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from accessctl.bench.papers.results import Outcome, Result
from accessctl.site.spreadsheet import as_csv

_SCORE_COLUMNS = ("method", "condition", "trial", "probe", "person", "enrolled", "named", "confidence")


def write_csv(path: Path, outcomes: Sequence[Outcome]) -> None:
    rows = [row for outcome in outcomes for row in outcome.rows()]
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_scores(path: Path, outcome: Outcome) -> None:
    """One row for each probe that each method saw, with one column of scores for each person."""
    people = np.unique(np.concatenate([sheet.people for each in outcome.results for sheet in each.sheets]))
    columns = [*_SCORE_COLUMNS, *(f"score:{outcome.database.names[person]}" for person in people)]
    rows = (row for result in outcome.results for row in _score_rows(outcome, result, people.tolist()))
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        file.writelines(as_csv(columns, rows))


def _score_rows(outcome: Outcome, result: Result, people: Sequence[int]) -> Iterator[list[object]]:
    database = outcome.database
    for trial, (answers, sheet) in enumerate(zip(result.trials, result.sheets, strict=True), 1):
        for face, _, member, confidence, scores in zip(*answers, sheet.scores, strict=True):
            given = {
                person: score for person, score in zip(sheet.people, scores, strict=True) if score > -np.inf
            }
            yield [
                *(result.method, result.condition.name, trial),
                *(database.files[face], database.names[database.labels[face]], int(member)),
                *((database.names[sheet.people[scores.argmax()]], confidence) if given else ("", "")),
                *(given.get(person, "") for person in people),
            ]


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
