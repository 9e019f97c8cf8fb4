"""``retrain``, ``doctor``, ``backup`` and ``restore``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from accessctl.cli.context import confirm, note_action, open_gallery, open_site
from accessctl.cli.output import JsonFlag, print_json, progress_bar, say
from accessctl.cli.people import YesFlag


def retrain(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Rebuild all templates, and list weak enrollments and look-alikes."""
    from accessctl.site.enrollment import retraining
    from accessctl.site.people import people

    gallery = open_gallery(context)
    note_action(gallery.site, "started retraining")
    with progress_bar("Retraining") as progress:
        report = retraining.retrain(gallery, progress)
    names = {person.id: person.name for person in people.everybody(gallery.site)}
    weak = {names.get(person_id): why for person_id, why in report.weak.items()}
    pairs = [(names.get(one), names.get(other)) for one, other, _ in report.look_alikes]
    if as_json:
        print_json(asdict(report) | {"weak": weak, "look_alikes": pairs})
        return
    print(f"Retrained. People: {report.people}. Faces: {report.faces}.")
    for name, why in weak.items():
        print(f"Weak enrollment: {name}: {why}")
    for one, other in pairs:
        print(f"Look-alikes: {one} and {other}")


def doctor(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Check the installation, and say how to fix what is wrong."""
    from accessctl.service.doctor import Status, examine

    failed = False
    colours = {Status.OK: "green", Status.WARNING: "yellow", Status.FAILED: "red"}
    for finding in examine(open_site(context)):
        failed |= finding.status is Status.FAILED
        if as_json:
            print_json(asdict(finding))
            continue
        typer.secho(f"{finding.status:9}", fg=colours[finding.status], nl=False)
        typer.echo(f"{finding.check}: {finding.detail}")
        if finding.fix:
            typer.echo(f"{'':9}Fix: {finding.fix}")
    raise typer.Exit(failed)


def backup(context: typer.Context, file: Annotated[Path, typer.Argument(dir_okay=False)]) -> None:
    """Save people, rules, log, models and configuration in one file."""
    from accessctl.site.upkeep.backup import back_up

    site = open_site(context)
    with progress_bar("Backing up"):
        back_up(site, file)
    note_action(site, "made a backup")
    say(f"Saved {site.folder} in {file}. It holds faces: keep it private.")


def restore(context: typer.Context, file: Path, yes: YesFlag = False) -> None:
    """Check a backup, then replace the site's data with it."""
    from accessctl.site.upkeep import backup

    site = open_site(context)
    confirm(f"Replace the people, rules and log of {site.folder} with those in {file}?", yes)
    with progress_bar("Restoring"):
        set_aside = backup.restore(site, file)
    note_action(site, "restored a backup")
    say("Restored." + (f" What it replaced is in {set_aside}." if set_aside else ""))
