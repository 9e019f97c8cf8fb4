"""``door``: unlocking, modes, rules, alarms, relocking and the clock."""

import time
from typing import Annotated, Literal

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import open_site, site_folder
from accessctl.cli.output import JsonFlag, complain, print_rows, say
from accessctl.errors import UserError
from accessctl.policy.records import Mode
from accessctl.site.site import Site

app = typer.Typer(help="List, unlock and relock doors, and set their modes and rules.", no_args_is_help=True)

OneDoor = Annotated[str | None, typer.Option(help="One door's id. By default all doors.")]

WhichDoor = Annotated[str | None, typer.Argument(help="The door's id. Not needed if there is only one.")]

_RULES = {True: "shared", False: "own", None: "not chosen"}


@app.command("list")
def list_doors(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the doors and their modes."""
    from accessctl.site.doors import modes, profiles, times
    from accessctl.site.hosts import standing, status

    site, rows = open_site(context), []
    hosts = status.of_hosts(site)
    doors = profiles.of_site(site, hosts)
    host_states = {door: standing.state_of(found) for found in hosts for door in found.host.doors}
    for state in modes.states_of(site, doors).values():
        door, end = doors[state.id], state.open_until if state.is_held else None
        rows.append(
            {"id": door.id, "name": door.name, "mode": state.mode}
            | {"entry": door.entry, "liveness": door.liveness, "lock": door.lock}
            | {
                "rules": _RULES[state.shares_rules],
                "open_until": times.in_words(end, site.zone) if end else None,
            }
            | ({"host": door.host, "host_state": host_states.get(door.id)} if hosts else {})
        )
    if rows:
        print_rows(rows, list(rows[0]), as_json)
    else:
        say("This site has no door yet. Add a host with: accessctl hosts add NAME --door ID")


@app.command()
def unlock(context: typer.Context, door: WhichDoor = None) -> None:
    """Have the running service unlock a door now. An order that it cannot take at once is withdrawn."""
    given_at = time.monotonic()
    from accessctl.site.doors import remote

    site = open_site(context)
    door = _named_or_only(site, door)
    remote.check_unlocked(remote.unlock(site, COMMAND_LINE, door, given_at))
    say(f"{door}: unlocked")


@app.command()
def hold_open(
    context: typer.Context,
    door: WhichDoor = None,
    until: Annotated[str | None, typer.Option(help="Such as 21:30, '2027-01-31 01:00' or 2h.")] = None,
    end: Annotated[bool, typer.Option("--end", help="End the hold now.")] = False,
) -> None:
    """Hold a door open from now until a time, as for an event."""
    from accessctl.site.doors import holding, times

    if end == (until is not None):
        raise UserError("Give either --until TIME or --end.")
    site = open_site(context)
    door = _named_or_only(site, door)
    if until is None:
        was_held = holding.end_hold(site, COMMAND_LINE, door)
        say(f"{door}: the hold has ended" if was_held else f"{door}: it was not being held")
    else:
        last = times.in_words(holding.hold_open(site, COMMAND_LINE, door, until), site.zone)
        say(f"{door}: open until {last}, for as long as the service runs")


@app.command()
def mode(
    context: typer.Context, mode: Annotated[Mode, typer.Argument(case_sensitive=False)], door: OneDoor = None
) -> None:
    """Set lockdown, shadow (decide and log, never unlock) or normal."""
    from accessctl.site.doors import modes

    site = open_site(context)
    modes.set_mode(site, COMMAND_LINE, door, mode)
    for door_id in [door] if door else site.door_ids:
        say(f"{door_id}: {mode}, in {site.folder}")


@app.command()
def rules(
    context: typer.Context,
    door: Annotated[str, typer.Argument(help="The door's id.")],
    choice: Annotated[Literal["shared", "own"], typer.Argument(case_sensitive=False)],
) -> None:
    """Say who may use a door: shared applies the rules for every door, and own only those that name it."""
    from accessctl.site.people.rules import share_rules

    share_rules(open_site(context), COMMAND_LINE, door, choice == "shared")
    if choice == "shared":
        say(f"{door}: the rules for every door apply here.")
    else:
        say(f"{door}: only rules that name this door apply. Add them with: accessctl hours add")


@app.command()
def acknowledge(context: typer.Context, door: OneDoor = None) -> None:
    """Clear the alarms about a forced door, an attack, a failed unlock or a former relay."""
    from accessctl.site.doors import alarms

    site = open_site(context)
    cleared = alarms.acknowledge(site, COMMAND_LINE, door)
    for alarm in cleared:
        say(f"{alarm.door}: acknowledged: {alarm.message}")
    if not cleared:
        if door:
            site.check_door(door)
        say("No alarm is waiting to be acknowledged.")


@app.command()
def relock(context: typer.Context) -> None:
    """Switch every relay off. systemd runs this whenever the service ends."""
    from accessctl.site.doors.relock import relock_site

    faults = relock_site(site_folder(context))
    for door_id, fault in faults.items():
        if fault:
            complain(f"{door_id}: the relay failed to lock: {fault}")
        else:
            say(f"{door_id}: locked")
    raise typer.Exit(any(faults.values()))


@app.command()
def trust_clock(context: typer.Context) -> None:
    """Accept the clock as right, after an event was logged with a time in the future."""
    from accessctl.site.doors import clock

    site = open_site(context)
    clock.trust(site, COMMAND_LINE)
    say(clock.fault(site) or "The clock is trusted again.")


def _named_or_only(site: Site, door: str | None) -> str:
    if door is not None:
        return door
    if len(door_ids := site.door_ids) != 1:
        raise UserError(f"Name the door: {', '.join(door_ids) or 'there is none yet'}.")
    return door_ids[0]
