"""The list of commands, and the one place where a user's mistake becomes a message."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from accessctl.cli import (
    admin,
    alerts,
    bench,
    bench_cards,
    bench_door,
    bench_hosts,
    bench_liveness,
    bench_reports,
    bench_speed,
    cards,
    database,
    door,
    enroll,
    faces,
    hosts,
    invitations,
    log,
    model,
    networks,
    passes,
    people,
    reports,
    roster,
    rules,
    serve,
    upkeep,
)
from accessctl.cli.output import complain
from accessctl.cli.remarks import VerboseFlag
from accessctl.errors import UserError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("accessctl", version("accessctl"))
        raise typer.Exit


@app.callback()
def options(
    site: Annotated[
        Path | None,
        typer.Option(
            envvar="ACCESSCTL_SITE",
            metavar="DIR",
            help="The folder with config.toml, gallery/ and models/. By default the current folder "
            "if it has a config.toml, else your data folder.",
        ),
    ] = None,
    verbose: VerboseFlag = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """An offline face-recognition door and kiosk controller. To see it work: accessctl demo"""


for command in (
    *(serve.run, serve.demo, enroll.enroll, faces.identify, faces.replay, log.log),
    *(upkeep.retrain, model.calibrate, upkeep.doctor, upkeep.backup, upkeep.restore),
):
    app.command()(command)
app.command()(reports.report)
model.app.command()(networks.fetch)
people.app.command("import")(roster.import_roster)
people.app.command("export")(roster.export_person)
for benchmark in (bench_door.door, bench_liveness.liveness, bench_reports.reports, bench_speed.speed):
    bench.app.command()(benchmark)
bench.app.command()(bench_cards.cards)
bench.app.command()(bench_hosts.hosts)
app.add_typer(people.app, name="people")
app.add_typer(cards.app, name="cards")
app.add_typer(passes.app, name="passes")
app.add_typer(rules.groups_app, name="groups")
app.add_typer(rules.hours_app, name="hours")
app.add_typer(rules.holidays_app, name="holidays")
app.add_typer(door.app, name="door")
app.add_typer(hosts.app, name="hosts")
app.add_typer(invitations.app, name="invitations")
app.add_typer(alerts.app, name="alerts")
app.add_typer(admin.app, name="admin")
app.add_typer(model.app, name="model")
app.add_typer(database.app, name="database")
app.add_typer(bench.app, name="bench")


def run(arguments: Sequence[str]) -> None:
    """Always ends by raising ``SystemExit``."""
    try:
        app(arguments, prog_name="accessctl")
    except UserError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
