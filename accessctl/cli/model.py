"""``model`` and ``calibrate``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from accessctl.cli.bench_door import HalfOption
from accessctl.cli.context import note_action, open_gallery, open_site
from accessctl.cli.output import JsonFlag, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from accessctl.recognition.calibration import Calibration
    from accessctl.site.photo_sets import PhotoSet

app = typer.Typer(no_args_is_help=True, help="Add or remove a learned embedding, and show the thresholds.")

_PHOTOS = "Labelled photos: one subfolder a person, or door sets as for `bench door`."


@app.command()
def add(
    context: typer.Context,
    network: Annotated[
        str, typer.Argument(metavar="sface|FILE", help="sface, or an ArcFace-style ONNX file.")
    ],
    calibrate_on: Annotated[Path | None, typer.Option(metavar="DIR", help=_PHOTOS)] = None,
    half: HalfOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fuse a learned embedding with the built-in recognizer, and rebuild the templates."""
    from accessctl.site import models

    site, sets = open_site(context), _sets(calibrate_on, half) if calibrate_on else []
    with progress_bar("Adding the model") as progress:
        if network.lower() == "sface":
            calibration = models.add_sface(site, sets, progress)
        else:
            calibration = models.add_file(site, Path(network), sets, progress)
    note_action(site, "added a model", detail=Path(network).name)
    open_gallery(context)
    _show(calibration, as_json)


@app.command()
def remove(context: typer.Context) -> None:
    """Go back to the built-in recognizer and the shipped thresholds."""
    from accessctl.site import models

    site = open_site(context)
    if models.remove(site):
        note_action(site, "removed the added model")
        open_gallery(context)
    say("The built-in recognizer is in use, with the shipped thresholds.")


@app.command()
def show(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Say which model is in use, and its thresholds."""
    from accessctl.recognition.model import load_model

    _show(load_model(open_site(context).model_folder).calibration, as_json)


@app.command()
def train(
    background: Annotated[Path, typer.Argument(metavar="DIR", help="One subfolder a person; no members.")],
    calibrate_on: Annotated[Path, typer.Option(metavar="DIR", help=_PHOTOS)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the model's two files.")],
    half: HalfOption = None,
) -> None:
    """For developers: make the files that are shipped in models/."""
    from accessctl.site import training

    with progress_bar("Training") as progress:
        training.train(background, _sets(calibrate_on, half), out, progress)
    say(f"Wrote the model to {out}.")


def calibrate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help=_PHOTOS)],
    as_json: JsonFlag = False,
) -> None:
    """Fit the thresholds to labelled photos from this site's camera."""
    from accessctl.site import models

    site = open_site(context)
    with progress_bar("Calibrating") as progress:
        calibration = models.calibrate(site, _sets(folder, None), progress)
    note_action(site, "calibrated the thresholds", detail=calibration.source)
    _show(calibration, as_json)


def _sets(folder: Path, half: str | None) -> "list[PhotoSet]":
    from accessctl.site.photo_sets import Half, read_sets

    return [photos.half(Half(half) if half else None) for photos in read_sets(folder)]


def _show(calibration: "Calibration", as_json: bool) -> None:
    from accessctl.recognition.blocks import WIDEST

    if as_json:
        print_json(calibration.model_dump())
        return
    added = calibration.embedding
    print("Model: built-in" + (f", fused with {added.name}" if added else ""))
    print(f"Thresholds from: {calibration.source}")
    rows = [
        {"face": occlusion or "bare"}
        | {
            f"{people:,} enrolled": f"{calibration.bar(occlusion).at(people):.3f}"
            for people in (1, 100, 10_000)
        }
        | (
            {"1, uncalibrated": f"{calibration.before.bar(occlusion).alone:.3f}"}
            if calibration.before
            else {}
        )
        for occlusion in WIDEST
    ]
    print_table(rows, list(rows[0]))
