"""``bench``: the papers' experiments."""

import os
import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from accessctl.cli.context import open_site
from accessctl.cli.output import JsonFlag, complain, print_json, print_rows, print_table, progress_bar, say
from accessctl.errors import UserError

if TYPE_CHECKING:
    from accessctl.bench.papers.results import Outcome
    from accessctl.recognition.methods.catalog import Builder

app = typer.Typer(help="Measure accuracy and speed.", no_args_is_help=True)

Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        "-m",
        metavar="NAME",
        help="Only this method: a name from `bench list`, or your own as module:Class. May be repeated.",
    ),
]
AlsoMethods = Annotated[
    list[str] | None,
    typer.Option("--also", metavar="NAME", help="This method beside the experiment's own. May be repeated."),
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
    """Show the experiments with their papers and tables, and the methods."""
    from accessctl.bench.papers.contenders import DOOR_METHODS
    from accessctl.bench.papers.experiments import EXPERIMENTS
    from accessctl.recognition.methods.catalog import METHODS

    if as_json:
        for experiment in EXPERIMENTS.values():
            print_json(experiment.row())
        return
    for name, experiment in EXPERIMENTS.items():
        typer.secho(f"{name} ({experiment.source.title})", bold=True)
        for line in (experiment.summary, *(experiment.papers or ["This project's own protocol"])):
            print(f"  {line}")
    typer.secho("\nPapers", bold=True)
    for paper in dict.fromkeys(paper for each in EXPERIMENTS.values() for paper, _ in each.papers):
        print(f"  {paper.short}: {paper.title}")
    typer.secho("\nMethods", bold=True)
    print(
        textwrap.fill(
            ", ".join(METHODS), 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )
    )
    for name, meaning in {**DOOR_METHODS, "module:Class": "Your own method"}.items():
        print(f"  {name:<15}{meaning}")


@app.command()
def run(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="An experiment from `bench list`.")],
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The experiment's database.")] = None,
    gallery: Annotated[
        Path | None, typer.Option(metavar="DIR", help="In place of --data: your own photos to enroll.")
    ] = None,
    probes: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="With --gallery: photos to test. May be repeated."),
    ] = None,
    person_folder: Annotated[
        Literal["outer", "inner"] | None,
        typer.Option(help="Which folder names the person, if your own photos lie in nested folders."),
    ] = None,
    align: Annotated[
        bool | None,
        typer.Option(help="Whether to find the face in your own photos. By default only in large ones."),
    ] = None,
    methods: Methods = None,
    also: AlsoMethods = None,
    quick: Quick = False,
    seed: Seed = 0,
    occluder: Occluder = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write each probe's scores as CSV.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run one of the papers' experiments, or compare the methods on your own photos."""
    from accessctl.bench.papers.experiments import experiment_named
    from accessctl.bench.papers.folders import load_gallery_and_probes, load_people
    from accessctl.bench.papers.loaders import PEOPLE
    from accessctl.bench.papers.report import write_scores
    from accessctl.bench.papers.runner import Options
    from accessctl.bench.papers.suite import Suite

    experiment = experiment_named(name)
    if experiment.source is not PEOPLE and (gallery or probes or person_folder or align is not None):
        raise UserError(
            "--gallery, --probes, --person-folder and --align are for your own photos. "
            f"{experiment.name} takes {experiment.source.title} as --data DIR."
        )
    if not (folder := data or gallery) or (data and gallery) or bool(gallery) != bool(probes):
        raise UserError("Give either --data DIR, or both --gallery DIR and --probes DIR.")
    _check_writable(csv, html, scores)
    options = Options(_find(context, methods), _find(context, also), seed, quick, scores is not None)
    suite = Suite(folder, options, occluder)
    with progress_bar("Loading faces") as progress:
        if probes:
            database = load_gallery_and_probes(folder, probes, progress, person_folder, align)
        elif experiment.source is PEOPLE:
            database = load_people(folder, progress, person_folder, align)
        else:
            database = suite.load(experiment.source, folder, progress)
    said: set[str] = set()
    _say_once([database.describe(), *database.notes], said)
    with progress_bar(experiment.name) as progress:
        outcome = suite.run(experiment, database, progress)
    _show(outcome, as_json, said)
    _save([outcome], {}, seed, csv, html)
    if scores:
        write_scores(scores, outcome)
        say(f"Wrote {scores}")


@app.command("all")
def run_all(
    context: typer.Context,
    data: Annotated[Path, typer.Option(metavar="DIR", help="A folder with databases anywhere below it.")],
    methods: Methods = None,
    also: AlsoMethods = None,
    quick: Quick = False,
    seed: Seed = 0,
    occluder: Occluder = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Run every experiment whose database is found."""
    from accessctl.bench.papers.experiments import EXPERIMENTS
    from accessctl.bench.papers.runner import Options
    from accessctl.bench.papers.suite import Suite

    _check_writable(csv, html)
    suite = Suite(data, Options(_find(context, methods), _find(context, also), seed, quick), occluder)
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
            with progress_bar("Loading faces") as progress:
                database = suite.load(EXPERIMENTS[name].source, folder, progress)
            say(database.describe())
            with progress_bar(name) as progress:
                outcomes.append(suite.run(EXPERIMENTS[name], database, progress))
        except UserError as error:
            skipped[name] = str(error)
            complain(f"Skipping {name}: {error}")
        else:
            _show(outcomes[-1], as_json, said)
    if outcomes:
        _save(outcomes, skipped, seed, csv, html)
    if len(outcomes) < len(places):
        raise typer.Exit(1)


@app.command()
def crops(
    data: Annotated[Path, typer.Option(metavar="DIR", help="The ORL database.")], as_json: JsonFlag = False
) -> None:
    """Show how the crop changes the papers' baselines, on ORL with drawn sunglasses and scarves."""
    from accessctl.bench.papers.crops import compare_crops
    from accessctl.bench.papers.loaders import ORL

    database = ORL.load(data)
    say(database.describe())
    with progress_bar("Finding faces") as progress:
        rows = list(compare_crops(database, progress))
    print_rows(rows, list(rows[0]), as_json)


def _find(context: typer.Context, names: list[str] | None) -> dict[str, "Builder"]:
    from accessctl.bench.papers.contenders import find_method

    return dict(find_method(name, partial(open_site, context)) for name in names or ())


def _check_writable(*paths: Path | None) -> None:
    """Before the run, so that a slip of the keys does not cost it."""
    files = list(filter(None, paths))
    if len({path.resolve() for path in files}) < len(files):
        raise UserError("Two of the outputs have the same file name. Give each its own.")
    for path in files:
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise UserError(
                f"Cannot write {path}. Name a file in a folder that exists and that you may write to."
            )


def _say_once(notes: Sequence[str], said: set[str]) -> None:
    for note in notes:
        if note not in said:
            said.add(note)
            say(note)


def _show(outcome: "Outcome", as_json: bool, said: set[str]) -> None:
    _say_once(outcome.notes, said)
    if as_json:
        for row in outcome.rows():
            print_json(row)
        return
    for grid in outcome.grids():
        print(f"{outcome.experiment.name}: {grid.table.title}")
        published = " (published figure)" if grid.table.published and outcome.database.complete else ""
        print(f"Columns: {grid.table.axis}. Cells: percent named rightly{published}.")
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
