"""``bench speed``."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from accessctl.cli.output import JsonFlag, print_rows, progress_bar
from accessctl.errors import UserError

_COLUMNS = ("work", "subject", "median", "mean", "p99", "unit", "ratio", "samples")


def speed(
    photos: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="One subfolder a person, such as LFW.")
    ],
    clips: Annotated[
        list[Path], typer.Option(exists=True, help="Clips of people facing a camera; may be repeated.")
    ],
    networks: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="Holds SFace, both MiniFASNets and YuNet.")
    ],
    part: Annotated[list[str] | None, typer.Option(help="Run only this part; may be repeated.")] = None,
    people: Annotated[int, typer.Option(min=2, max=40_000, help="The size of the large gallery.")] = 10_000,
    share: Annotated[float, typer.Option(min=0.001, max=1, help="Scale down counts and durations.")] = 1.0,
    keep: Annotated[
        Path | None, typer.Option(help="Keep the generated sites here, for the next run.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Time accessctl beside the same networks run by hand, and with very large galleries."""
    from accessctl.bench.speed.by_hand import YUNET
    from accessctl.bench.speed.parts import PARTS
    from accessctl.bench.speed.workbench import Workbench
    from accessctl.published import NETWORKS

    names = part or list(PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        raise UserError(f"There is no part {unknown[0]}. The parts are: {', '.join(PARTS)}.")
    for file in (*(network.file for network in NETWORKS), YUNET):
        if not (networks / file).is_file():
            raise UserError(f"{networks} has no {file}. docs/benchmarks/speed.md says where to get it.")
    with tempfile.TemporaryDirectory(prefix="accessctl-speed-") as scratch:
        folder = (keep or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Workbench(photos, clips, networks, folder, people, share)
        for number, name in enumerate(names):
            with progress_bar(name) as progress:
                progress(number, len(names))
                figures = list(PARTS[name](bench))
            print_rows(map(asdict, figures), _COLUMNS, as_json, title=name)
