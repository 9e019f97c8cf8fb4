"""``model fetch``."""

from pathlib import Path
from typing import Annotated

import typer

from accessctl.cli.context import note_action, open_gallery, open_site
from accessctl.cli.output import JsonFlag, print_rows, progress_bar
from accessctl.published import NETWORKS


def fetch(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Take the files from this folder, for an offline site."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Download the published networks that are missing, and rebuild the templates."""
    from accessctl.site.models import networks

    site, failure = open_site(context), None
    try:
        with progress_bar("Fetching, in kB") as progress:
            fetched: networks.Networks = networks.fetch(site, folder, progress)
    except networks.FetchError as error:
        fetched, failure = error.fetched, error
    if fetched:
        note_action(site, "fetched networks", detail=networks.names(fetched))
        open_gallery(context)
    states = dict.fromkeys(fetched, "fetched") | dict.fromkeys(networks.missing(site), "missing")
    rows = [
        {"network": network.name, "state": states.get(network, "present"), "file": network.file}
        for network in NETWORKS
    ]
    print_rows(rows, ["network", "state"], as_json)
    if failure:
        raise failure
