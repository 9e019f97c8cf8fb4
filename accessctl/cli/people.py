"""``people``: list and look after the enrolled."""

from dataclasses import asdict
from typing import Annotated

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import confirm, open_site
from accessctl.cli.output import JsonFlag, print_rows, say

app = typer.Typer(help="List, rename, suspend and erase people.")

Name = Annotated[str, typer.Argument(help="As it is listed, in any letter case.")]
YesFlag = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand is None:
        list_people(context, as_json)


@app.command("list")
def list_people(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List everybody."""
    from accessctl.site.people import people

    everybody = people.everybody(open_site(context))
    if everybody:
        print_rows(map(asdict, everybody), ("name", "faces", "suspended", "valid_until", "has_pin"), as_json)
    else:
        say("Nobody is enrolled yet. Start with: accessctl enroll NAME PHOTO...")


@app.command()
def add(context: typer.Context, name: str) -> None:
    """Add somebody without a face, to enter by PIN."""
    from accessctl.site.people import people

    site = open_site(context)
    person = people.add(site, COMMAND_LINE, name)
    say(f"Added {person.name}.")


@app.command()
def consent(
    context: typer.Context, name: Name, taken_by: Annotated[str, typer.Option(help="Who asked them.")]
) -> None:
    """Record that somebody agrees to face recognition."""
    from accessctl.site.people import people

    site = open_site(context)
    person = people.named(site, name)
    people.record_consent(site, COMMAND_LINE, person.id, taken_by)
    say(f"Recorded the consent of {person.name}.")


@app.command()
def pin(context: typer.Context, name: Name) -> None:
    """Give somebody a new PIN, and print it once."""
    from accessctl.site.people import people, pins

    site = open_site(context)
    person = people.named(site, name)
    print(pins.issue_pin(site, COMMAND_LINE, person.id))


@app.command()
def rename(context: typer.Context, name: Name, new_name: str) -> None:
    """Rename somebody, in the log too."""
    from accessctl.site.people import people

    site = open_site(context)
    person = people.named(site, name)
    renamed = people.change(site, COMMAND_LINE, person.id, name=new_name)
    say(f"Renamed {person.name} to {renamed.name}.")


@app.command()
def suspend(context: typer.Context, name: Name) -> None:
    """Refuse somebody at every door, from now on."""
    say(f"Suspended {_set_suspended(context, name, True)}.")


@app.command()
def resume(context: typer.Context, name: Name) -> None:
    """End a suspension."""
    say(f"Resumed {_set_suspended(context, name, False)}.")


@app.command()
def erase(context: typer.Context, name: Name, yes: YesFlag = False) -> None:
    """Remove somebody's name, faces and templates for good."""
    from accessctl.site.people import erasure, people

    site = open_site(context)
    person = people.named(site, name)
    confirm(f"Erase {person.name}? No backup will bring them back.", yes)
    erasure.erase(site, COMMAND_LINE, person.id)
    say(f"Erased {person.name}.")


def _set_suspended(context: typer.Context, name: str, suspended: bool) -> str:
    from accessctl.site.people import people

    site = open_site(context)
    person = people.named(site, name)
    people.change(site, COMMAND_LINE, person.id, suspended=suspended)
    return person.name
