"""``door``: modes, relocking and the clock."""

from typing import Annotated

import typer

from accessctl.access.rules import Mode
from accessctl.cli.context import note_action, open_site
from accessctl.cli.output import JsonFlag, complain, print_rows, say

app = typer.Typer(help="List doors, set their modes, and relock them.", no_args_is_help=True)


@app.command("list")
def list_doors(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the doors and their modes."""
    from accessctl.site import entry

    site = open_site(context)
    rows = [
        {"id": door_id, "name": site.settings.door_name(door_id), "mode": entry.mode_of(site, door_id)}
        | {"entry": door.entry, "liveness": door.visit.liveness, "lock": door.lock.kind}
        for door_id, door in site.settings.doors.items()
    ]
    print_rows(rows, list(rows[0]), as_json)


@app.command()
def mode(
    context: typer.Context,
    mode: Annotated[Mode, typer.Argument(case_sensitive=False)],
    door: Annotated[str | None, typer.Option(help="One door's id. By default all doors.")] = None,
) -> None:
    """Set lockdown, shadow (decide and log, never unlock) or normal."""
    from accessctl.site import entry

    site = open_site(context)
    for door_id in [door] if door else site.door_ids:
        entry.set_mode(site, door_id, mode)
        note_action(site, "set a door's mode", detail=f"{door_id}: {mode}")
        say(f"{door_id}: {mode}, in {site.folder}")


@app.command()
def relock(context: typer.Context) -> None:
    """Switch every relay off. systemd runs this whenever the service ends."""
    from accessctl.site.upkeep import health

    faults = health.relock_all(open_site(context))
    for door_id, fault in faults.items():
        if fault:
            complain(f"{door_id}: the relay failed to lock: {fault}")
        else:
            say(f"{door_id}: locked")
    raise typer.Exit(any(faults.values()))


@app.command()
def trust_clock(context: typer.Context) -> None:
    """Accept the clock as right, after an event was logged with a time in the future."""
    from accessctl.site import entry

    site = open_site(context)
    entry.trust_clock(site)
    note_action(site, "trusted the clock")
    say(entry.clock_fault(site) or "The clock is trusted again.")
