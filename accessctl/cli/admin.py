"""``admin``: the panel's accounts, API tokens and kiosks, and the audit log."""

import sys
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from accessctl.actor import COMMAND_LINE, Role
from accessctl.cli.context import open_site
from accessctl.cli.output import JsonFlag, print_rows, say

app = typer.Typer(help="Look after the panel's admins, API tokens and kiosks.", no_args_is_help=True)
token_app = typer.Typer(help="Add, list and revoke API tokens and kiosks.", no_args_is_help=True)
app.add_typer(token_app, name="token")

RoleOption = Annotated[Literal["admin", "enroller", "viewer"], typer.Option(case_sensitive=False)]
TokenRoleOption = Annotated[
    Literal["admin", "enroller", "viewer", "sync"],
    typer.Option(case_sensitive=False, help="A sync token may only import a roster."),
]


@app.command("list")
def list_admins(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List who can sign in to the panel."""
    from accessctl.site.staff import admins

    if everybody := admins.everybody(open_site(context), COMMAND_LINE):
        print_rows(map(asdict, everybody), ("name", "role"), as_json)
    else:
        say("There are no admins yet. Start with: accessctl admin add NAME")


@app.command()
def add(context: typer.Context, name: str, role: RoleOption = "admin") -> None:
    """Add an admin. The password is asked for, or read from standard input."""
    from accessctl.site.staff import admins

    site = open_site(context)
    admin = admins.add(site, COMMAND_LINE, name, Role(role), _ask_password())
    say(f"Added {admin.name}, as {role}.")


@app.command()
def reset_password(context: typer.Context, name: str) -> None:
    """Set an admin's password, and sign them out everywhere."""
    from accessctl.site.staff import admins

    site = open_site(context)
    admin = admins.set_password(site, COMMAND_LINE, admins.named(site, name).id, _ask_password())
    say(f"Changed the password of {admin.name}.")


@app.command()
def pair_kiosk(
    context: typer.Context,
    name: str,
    door: Annotated[str | None, typer.Option(help="The door's id. By default the first.")] = None,
) -> None:
    """Print a code to type at /kiosk on the screen by a door."""
    from accessctl.site.staff import tokens

    site = open_site(context)
    print(tokens.offer_pairing(site, COMMAND_LINE, name, door or next(iter(site.door_ids), "")))
    say(f"It works once, within {tokens.PAIRING_MINUTES} minutes.")


@app.command()
def audit(
    context: typer.Context,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10**6, help="Only the newest.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """Show who changed what, oldest first."""
    from accessctl.site import audit

    site = open_site(context)
    rows = [
        asdict(entry) | {"time": entry.time.astimezone(site.zone).isoformat(" ", "seconds")}
        for entry in reversed(audit.latest(site, COMMAND_LINE, limit))
    ]
    print_rows(rows, ("time", "actor", "action", "person", "detail"), as_json)


@token_app.command("add")
def add_token(context: typer.Context, name: str, role: TokenRoleOption = "viewer") -> None:
    """Make an API token, and print it once."""
    from accessctl.site.staff import tokens

    site = open_site(context)
    print(tokens.issue(site, COMMAND_LINE, name, Role(role)))


@token_app.command("list")
def list_tokens(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List API tokens and kiosks."""
    from accessctl.site.staff import tokens

    site = open_site(context)
    if held := tokens.all_tokens(site, COMMAND_LINE):
        rows = (asdict(token) | {"state": tokens.state_of(site, token)} for token in held)
        print_rows(rows, ("name", "role", "door", "state"), as_json)
    else:
        say("There are no tokens. Make one with: accessctl admin token add NAME")


@token_app.command()
def revoke(context: typer.Context, name: str) -> None:
    """Revoke an API token, or unpair a kiosk."""
    from accessctl.site.staff import tokens

    site = open_site(context)
    token = tokens.named(site, name)
    tokens.revoke(site, COMMAND_LINE, token.id)
    say(f"Revoked {token.name}.")


def _ask_password() -> str:
    """Read a password. It is never an argument, because other users and the shell's history would see it."""
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")
