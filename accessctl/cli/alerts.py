"""``alerts``: where alerts go, and which."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import open_site
from accessctl.cli.output import JsonFlag, print_rows, say
from accessctl.config.alert_kinds import USUAL_KINDS, AlertKind
from accessctl.errors import UserError

app = typer.Typer(help="Send alerts to phones and mailboxes.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="What you call the channel, such as 'Duty phone'.")]
Kinds = Annotated[
    list[AlertKind] | None,
    typer.Option("--kind", case_sensitive=False, help="A kind of alert to send. May be repeated."),
]
Doors = Annotated[list[str] | None, typer.Option("--door", help="Only this door's. May be repeated.")]
_NAMES = "Name members in the alerts. Erasure cannot reach what has been sent."


@app.command("list")
def list_channels(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List where alerts go. Addresses are never shown."""
    from accessctl.site.alerts import channels

    rows = [asdict(channel) for channel in channels.shown(open_site(context), COMMAND_LINE)]
    if not rows:
        return say("Alerts go nowhere yet. Start with: accessctl alerts add NAME")
    if not as_json:
        rows = [row | {"doors": row["doors"] or "all"} for row in rows]
    return print_rows(rows, ("name", "service", "kinds", "doors", "with_names"), as_json)


@app.command()
def add(
    context: typer.Context,
    name: Name,
    kinds: Kinds = None,
    doors: Doors = None,
    with_names: Annotated[bool, typer.Option("--names", help=_NAMES)] = False,
) -> None:
    """Add a channel, by default for alarms and lockdowns.

    Its Apprise address holds a password, so it is asked for, or read from standard input.
    """
    from accessctl.site.alerts import channels

    site = open_site(context)
    url = (
        typer.prompt("Apprise address", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read()
    )
    channel = channels.add(site, COMMAND_LINE, name, url, kinds or USUAL_KINDS, doors or (), with_names)
    say(f"Added {channel.name} ({channel.service}), for: {', '.join(channel.kinds)}.")
    say("Try it with: accessctl alerts test NAME")


@app.command()
def change(
    context: typer.Context,
    name: Name,
    kinds: Kinds = None,
    doors: Doors = None,
    all_doors: Annotated[bool, typer.Option("--all-doors", help="Every door's again.")] = False,
    with_names: Annotated[bool | None, typer.Option("--names/--no-names", help=_NAMES)] = None,
) -> None:
    """Change what a channel gets. The kinds or doors that you give replace those that it had."""
    from accessctl.site.alerts import channels

    if all_doors and doors:
        raise UserError("Give --door or --all-doors, not both.")
    site = open_site(context)
    channel = channels.change(site, COMMAND_LINE, name, kinds, () if all_doors else doors, with_names)
    say(f"{channel.name} gets {', '.join(channel.kinds)}, at {', '.join(channel.doors) or 'every door'}.")


@app.command()
def test(context: typer.Context, name: Name) -> None:
    """Send a test alert now."""
    from accessctl.site.alerts import channels

    channels.send_test(open_site(context), COMMAND_LINE, name)
    say("The service took the test alert. Check that it arrives.")


@app.command()
def remove(context: typer.Context, name: Name) -> None:
    """Send no more alerts to a channel."""
    from accessctl.site.alerts import channels

    channels.remove(open_site(context), COMMAND_LINE, name)
    say("Removed.")
