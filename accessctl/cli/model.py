"""``model`` and ``calibrate``."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.bench_door import HalfOption
from accessctl.cli.context import open_gallery, open_site
from accessctl.cli.output import JsonFlag, print_json, print_table, progress_bar, say
from accessctl.errors import UserError
from accessctl.published import SFACE

if TYPE_CHECKING:
    from accessctl.site.site import Site
    from accessctl.training.photo_sets import PhotoSet

app = typer.Typer(no_args_is_help=True, help="Fetch, add or remove a network, and show the thresholds.")

_SIZES = (1, 100, 10_000)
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
    """Use SFace, or another network in its place, and rebuild the templates."""
    from accessctl.training import site_models

    site, sets = open_site(context), _sets([calibrate_on], half) if calibrate_on else []
    with progress_bar("Adding the model") as progress:
        if network.lower() == "sface":
            site_models.add_sface(site, COMMAND_LINE, sets, progress)
        else:
            site_models.add_file(site, COMMAND_LINE, Path(network), sets, progress)
    open_gallery(context)
    _show(site, as_json)


@app.command()
def remove(context: typer.Context) -> None:
    """Take away the site's own network and thresholds; or, if it has none, SFace."""
    from accessctl.site.models import models

    site = open_site(context)
    if removed := models.remove(site, COMMAND_LINE):
        open_gallery(context)
        say(f"Removed {removed}.")
    if SFACE.read(site.network_folder):
        say("SFace is in use, with the shipped thresholds. Run this again to remove it too.")
        return
    say("The built-in recognizer is in use, with the shipped thresholds.")
    if removed == SFACE.name and site.settings.networks.download == "automatic":
        say('`run` will fetch SFace again, unless config.toml has download = "on_request" under [networks].')


@app.command()
def show(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Say which model is in use, and its thresholds."""
    _show(open_site(context), as_json)


@app.command()
def train(
    context: typer.Context,
    background: Annotated[Path, typer.Argument(metavar="DIR", help="One subfolder a person; no members.")],
    calibrate_on: Annotated[list[Path], typer.Option(metavar="DIR", help=f"{_PHOTOS} May be repeated.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the model's three files.")],
    half: HalfOption = None,
) -> None:
    """For developers: make the files that are shipped in models/."""
    if not importlib.util.find_spec("sklearn"):
        raise UserError("Training needs scikit-learn. Install it with: pip install scikit-learn")
    from accessctl.training import release

    sface = SFACE.read(open_site(context).network_folder)
    if sface is None:
        raise UserError("Training fits SFace's thresholds too. Run `accessctl model fetch` first.")
    with progress_bar("Training") as progress:
        release.train(background, _sets(calibrate_on, half), sface, out, progress)
    say(f"Wrote the model to {out}.")


def calibrate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help=_PHOTOS)],
    as_json: JsonFlag = False,
) -> None:
    """Raise the thresholds, if labelled photos from this site's camera call for it."""
    from accessctl.training import site_models

    site = open_site(context)
    with progress_bar("Calibrating") as progress:
        site_models.calibrate(site, COMMAND_LINE, _sets([folder], None), progress)
    _show(site, as_json)


def _sets(folders: list[Path], half: str | None) -> "list[PhotoSet]":
    from accessctl.training.photo_sets import Half, read_sets

    return [photos.half(Half(half) if half else None) for folder in folders for photos in read_sets(folder)]


def _show(site: "Site", as_json: bool) -> None:
    from accessctl.recognition.calibration import OCCLUSION_NAMES
    from accessctl.site.models import models

    model, raised = models.load_model(site), models.read_calibration(site).raised
    calibration, embedding = model.calibration, model.embedding
    if as_json:
        print_json(
            {
                **calibration.model_dump(),
                "embedding": embedding and {"name": embedding.name},
                "raised": raised,
            }
        )
        return
    print("Model: built-in" + (f", fused with {embedding.name}" if embedding else ""))
    print(f"Thresholds from: {calibration.source}")
    rows = [
        {
            "face": occlusion or "bare",
            **{
                f"{size:,} enrolled": f"{calibration.under(occlusion).leading.at(size):.3f}"
                for size in _SIZES
            },
            **({"raised by": f"{raised[name]:.3f}"} if raised else {}),
        }
        for occlusion, name in OCCLUSION_NAMES.items()
    ]
    print_table(rows, list(rows[0]))
    say("Each comparison's own threshold is higher by what the two pictures share besides a face.")
    if not embedding:
        say("Run `accessctl model fetch` for SFace, which lets in far more members.")
