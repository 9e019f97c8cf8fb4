"""``bench``: the papers' experiments."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from accessctl.cli.output import JsonFlag, complain, print_json, print_rows, print_table, progress_bar, say
from accessctl.errors import UserError

if TYPE_CHECKING:
    from accessctl.bench.papers.results import Outcome
    from accessctl.bench.papers.suite import Suite

app = typer.Typer(help="Measure accuracy and speed.", no_args_is_help=True)

Methods = Annotated[
    list[str] | None,
    typer.Option("--method", "-m", metavar="NAME", help="Only this method. May be repeated."),
]
Quick = Annotated[bool, typer.Option("--quick", help="Rough figures from a few probes and conditions.")]
Seed = Annotated[int, typer.Option(min=0, help="Chooses the splits and the occluder's positions.")]
Occluder = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The picture that hides faces. By default baboon.png near DIR."),
]
CsvFile = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Also write the results as CSV.")]
HtmlFile = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Also write a report with plots.")
]


@app.command("list")
def list_experiments(as_json: JsonFlag = False) -> None:
    """Show the experiments and the methods."""
    from accessctl.bench.papers.experiments import EXPERIMENTS
    from accessctl.bench.papers.methods import METHODS

    rows = [
        {"experiment": name, "database": each.source.title, "summary": each.summary, "methods": each.methods}
        for name, each in EXPERIMENTS.items()
    ]
    print_rows(rows, ["experiment", "database", "summary"], as_json)
    if not as_json:
        print(f"\nMethods: {', '.join(METHODS)}")


@app.command()
def run(
    name: Annotated[str, typer.Argument(help="An experiment from `bench list`.")],
    data: Annotated[Path, typer.Option(metavar="DIR", help="The experiment's database.")],
    methods: Methods = None,
    quick: Quick = False,
    seed: Seed = 0,
    occluder: Occluder = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Run one of the papers' experiments."""
    from accessctl.bench.papers.experiments import experiment_named

    experiment = experiment_named(name)
    _check_writable(csv, html)
    with progress_bar(experiment.name) as progress:
        outcome = _suite(data, methods, seed, quick, occluder).run(experiment, data, progress)
    _show(outcome, as_json, said=set())
    _save([outcome], {}, seed, csv, html)


@app.command("all")
def run_all(
    data: Annotated[Path, typer.Option(metavar="DIR", help="A folder with databases anywhere below it.")],
    methods: Methods = None,
    quick: Quick = False,
    seed: Seed = 0,
    occluder: Occluder = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Run every experiment whose database is found."""
    from accessctl.bench.papers.experiments import EXPERIMENTS

    _check_writable(csv, html)
    suite = _suite(data, methods, seed, quick, occluder)
    places = suite.locate(EXPERIMENTS.values())
    skipped = {name: each.source.absence for name, each in EXPERIMENTS.items() if name not in places}
    for reason in dict.fromkeys(skipped.values()):
        say(f"Skipping {', '.join(name for name in skipped if skipped[name] == reason)}: {reason}")
    if not places:
        raise UserError(f"{data} holds none of the databases.")

    outcomes = []
    said: set[str] = set()
    for number, (name, folder) in enumerate(places.items(), 1):
        say(f"[{number}/{len(places)}] {name}")
        try:
            with progress_bar(name) as progress:
                outcomes.append(suite.run(EXPERIMENTS[name], folder, progress))
        except UserError as error:
            skipped[name] = str(error)
            complain(f"Skipping {name}: {error}")
        else:
            _show(outcomes[-1], as_json, said)
    if outcomes:
        _save(outcomes, skipped, seed, csv, html)
    if len(outcomes) < len(places):
        raise typer.Exit(1)


def _suite(data: Path, methods: list[str] | None, seed: int, quick: bool, occluder: Path | None) -> "Suite":
    from accessctl.bench.papers.methods import method_named
    from accessctl.bench.papers.runner import Options
    from accessctl.bench.papers.suite import Suite

    return Suite(data, Options([method_named(name) for name in methods or ()], seed, quick), occluder)


def _check_writable(*paths: Path | None) -> None:
    """Before the run, so that a slip of the keys does not cost it."""
    for path in filter(None, paths):
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise UserError(
                f"Cannot write {path}. Name a file in a folder that exists and that you may write to."
            )


def _show(outcome: "Outcome", as_json: bool, said: set[str]) -> None:
    for note in outcome.notes:
        if note not in said:
            said.add(note)
            say(note)
    if as_json:
        for row in outcome.rows():
            print_json(row)
        return
    for grid in outcome.grids():
        print(f"{outcome.experiment.name}: {grid.table.title}")
        print(f"{grid.table.axis} across; percent right (published)")
        rows = grid.rows()
        print_table(rows, list(rows[0]))
        print(flush=True)


def _save(
    outcomes: Sequence["Outcome"], skipped: Mapping[str, str], seed: int, csv: Path | None, html: Path | None
) -> None:
    from accessctl.bench.papers.report import write_csv, write_html

    if csv:
        write_csv(csv, outcomes)
        say(f"Wrote {csv}")
    if html:
        write_html(html, outcomes, skipped, seed)
        say(f"Wrote {html}")
