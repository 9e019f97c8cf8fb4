"""``bench liveness``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from accessctl.cli.context import open_site
from accessctl.cli.output import JsonFlag, print_rows, progress_bar, say


def liveness(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="Holds live/, print/ and screen/, with clips named PERSON_anything."
        ),
    ],
    test: Annotated[
        Literal["passive", "strict", "blink"], typer.Option(help="The liveness test.")
    ] = "passive",
    by: Annotated[
        Literal["person", "kind"], typer.Option(help="A row for each person or folder.")
    ] = "person",
    clips: Annotated[bool, typer.Option("--clips", help="A row for each clip.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Count attacks accepted (APCER) and live people refused (BPCER), with every face taken for a member."""
    from accessctl.bench.liveness import rates_by, run_trials
    from accessctl.config.visit import VisitSettings
    from accessctl.service.liveness import BLINK_ONLY, FETCH
    from accessctl.vision.liveness.texture import TextureNetworks

    networks = TextureNetworks.load(open_site(context).network_folder)
    if test != "blink" and not networks:
        say(f"Note: {BLINK_ONLY}. To mend it, {FETCH}")
    with progress_bar("Watching clips") as progress:
        trials = run_trials(folder, VisitSettings(liveness=test), networks, progress)
    rows = [asdict(trial) for trial in trials] if clips else rates_by(by, trials)
    print_rows(rows, list(rows[0]) if rows else [], as_json)
