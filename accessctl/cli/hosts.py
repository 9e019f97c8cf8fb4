"""``hosts``: the computers at the doors of a site that has many."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import YesFlag, confirm, open_site
from accessctl.cli.output import JsonFlag, print_json, print_table, say

app = typer.Typer(help="Add, list and remove door hosts, and join a site as one.", no_args_is_help=True)

HostName = Annotated[str, typer.Argument(help="The host's name.")]

_MAX_CODE_LENGTH = 100_000


@app.command()
def add(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="A name for the machine, such as north-wing.")],
    door: Annotated[list[str], typer.Option(help="The id of a door that it is to run; may be repeated.")],
) -> None:
    """Add a door host, and print the code that its machine joins with."""
    from accessctl.site.hosts import registry

    _show(registry.add(open_site(context), COMMAND_LINE, name, door))
    say(f"Its doors admit nobody until you say who may use them: accessctl door rules {door[0]} shared")


@app.command("list")
def list_hosts(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the door hosts, and how each stands."""
    from accessctl.site.hosts import standing, status

    site = open_site(context)
    rows = [asdict(standing.summarize(found)) for found in standing.listed(status.of_hosts(site))]
    for row in rows:
        for name in ("last_contact", "behind_since"):
            if at := row[name] and row[name].astimezone(site.zone):
                row[name] = at.isoformat(timespec="seconds") if as_json else f"{at:%Y-%m-%d %H:%M:%S}"
        if as_json:
            print_json(row)
    if not rows:
        say("There are no door hosts. See docs/hosts.md.")
    elif not as_json:
        print_table(rows, ("name", "doors", "state", "last_contact", "behind_since", "fault"))


@app.command()
def new_code(context: typer.Context, name: HostName, yes: YesFlag = False) -> None:
    """Print a new join code, for a lost code or a new machine. The earlier one stops working."""
    from accessctl.site.hosts import registry

    site = open_site(context)
    host = registry.named(site, name)
    confirm(f"Cut off the present machine of {host.name} until it joins again?", yes)
    _show(registry.new_code(site, COMMAND_LINE, host.id))


@app.command()
def remove(context: typer.Context, name: HostName, yes: YesFlag = False) -> None:
    """End a host's access. It wipes its copy when it is next in touch."""
    from accessctl.site.hosts import registry

    site = open_site(context)
    host = registry.named(site, name)
    confirm(f"Remove {host.name}? Its doors will admit nobody.", yes)
    registry.remove(site, COMMAND_LINE, host.id)
    say(f"Removed {host.name}. To see whether it has wiped its copy: accessctl hosts list")


@app.command()
def forget(context: typer.Context, name: HostName, yes: YesFlag = False) -> None:
    """Take a host off the list. If it has not wiped its copy yet, it is never told to."""
    from accessctl.site.hosts import registry

    site = open_site(context)
    host = registry.named(site, name)
    if not host.wiped_at:
        confirm(f"{host.name} has not wiped its copy, and would never be told to. Forget it?", yes)
    registry.forget(site, COMMAND_LINE, host.id)
    say(f"Forgot {host.name}.")


@app.command()
def join(context: typer.Context) -> None:
    """Make this machine a door host. The code is asked for, or read from standard input."""
    from accessctl.site.hosts import door_sections, joining

    site = open_site(context)
    # Never an argument, which other users and the shell's history would see.
    if sys.stdin.isatty():
        code = typer.prompt("Join code", hide_input=True, err=True)
    else:
        code = sys.stdin.read(_MAX_CODE_LENGTH)
    membership = joining.join(site, code)
    door_sections.match(site, membership.doors)
    say(f"This machine is now the host {membership.name}, with the doors: {', '.join(membership.doors)}.")
    say(f"Set each door's camera and lock in {site.config_file}, and check them with: accessctl doctor")


def _show(code: str) -> None:
    print(code, flush=True)
    say("That is the join code. It is a secret, and is not shown again.")
    say("On the new machine, run this and paste the code when it asks: sudo ./ctl install --join")
