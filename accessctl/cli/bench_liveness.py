"""``bench liveness``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from accessctl.cli.output import JsonFlag, print_rows, progress_bar


def liveness(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Holds live/ and print/, with clips named PERSON_anything.")
    ],
    clips: Annotated[bool, typer.Option("--clips", help="A row for each clip, not for each person.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Count prints accepted (APCER) and live people refused (BPCER), with every face taken for a member."""
    from accessctl.bench.liveness import rates_by_person, run_trials

    with progress_bar("Watching clips") as progress:
        trials = run_trials(folder, progress)
    rows = [asdict(trial) for trial in trials] if clips else rates_by_person(trials)
    print_rows(rows, list(rows[0]) if rows else [], as_json)
