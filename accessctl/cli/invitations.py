"""``invitations``: links that let members enroll themselves, and the queue of their selfies."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import open_gallery, open_site
from accessctl.cli.output import JsonFlag, print_csv, print_rows, say
from accessctl.errors import NotFoundError, UserError

if TYPE_CHECKING:
    from accessctl.site.invitations.links import Link
    from accessctl.site.site import Site

app = typer.Typer(help="Invite members to take their own photos, and approve those.", no_args_is_help=True)

Who = Annotated[str, typer.Argument(metavar="PERSON", help="A name or member ID.")]


@app.command()
def make(
    context: typer.Context,
    people: Annotated[list[str] | None, typer.Argument(help="Names or member IDs.")] = None,
    without_photos: Annotated[
        bool, typer.Option("--without-photos", help="Every current member without photos or an open link.")
    ] = False,
    group: Annotated[str | None, typer.Option(help="With --without-photos: only this group.")] = None,
    days: Annotated[int | None, typer.Option(help="How long the links work. By default 7.")] = None,
    qr: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, writable=True, help="Save QR codes here.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a mail merge.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make links. Each works once, is shown only now, and replaces that person's earlier one."""
    from accessctl.panel import hosts
    from accessctl.site.invitations import links

    if bool(people) == without_photos or (people and group):
        raise UserError("Give either names, or --without-photos and perhaps --group.")
    site = open_site(context)
    settings = site.settings.panel
    if not (address := hosts.network_url(settings)):
        say('No phone can open these links until the panel has host = "0.0.0.0" in config.toml.')
        address = hosts.url_of(settings.host, settings.port, "https" if settings.uses_tls else "http")
    if people:
        batch = links.invite(site, COMMAND_LINE, address, people, days)
    else:
        batch = links.invite_unenrolled(site, COMMAND_LINE, address, group, days)
    made = batch.links
    while batch.remaining:
        batch = links.invite_unenrolled(site, COMMAND_LINE, address, group, days)
        made += batch.links
    if as_csv:
        print_csv(links.as_csv(made))
    elif made:
        print_rows(map(asdict, made), ("name", "member_id", "link"), as_json)
    if qr:
        _save_codes(made, qr)
    say(
        f"Links made: {len(made)}."
        + (f" They work until {made[0].expires_at:%Y-%m-%d %H:%M}." if made else "")
    )


@app.command("list")
def list_invitations(
    context: typer.Context,
    state: Annotated[
        Literal["open", "waiting", "approved", "rejected", "declined", "revoked", "expired"] | None,
        typer.Option(help="The queue is: waiting."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List invitations, newest first."""
    from accessctl.site.invitations import links

    site = open_site(context)
    found, _ = links.listed(site, COMMAND_LINE, [links.State(state)] if state else list(links.State))
    if not found:
        return say("There are no such invitations.")
    rows = [asdict(one) | {"made_on": one.made_at.astimezone(site.zone).date()} for one in found]
    return print_rows(rows, ("name", "member_id", "state", "made_on", "selfies"), as_json)


@app.command()
def revoke(context: typer.Context, person: Who) -> None:
    """Stop somebody's link from working."""
    from accessctl.site.invitations import links

    site = open_site(context)
    links.revoke(site, COMMAND_LINE, _latest(site, person))
    say("The link no longer works.")


@app.command()
def selfies(
    context: typer.Context, person: Who, folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)]
) -> None:
    """Save somebody's selfies, to look at before you approve. Erasure does not reach these files."""
    from accessctl.site import audit, portraits
    from accessctl.site.invitations import queue
    from accessctl.site.people import people
    from accessctl.site.site import written_whole

    site = open_site(context)
    invitation_id = _latest(site, person)
    found = queue.selfies(site, COMMAND_LINE, invitation_id)
    audit.note(site, COMMAND_LINE, "saved their selfies", people.named(site, person).id)
    for number, portrait in enumerate(found, 1):
        with written_whole(path := folder / f"selfie-{invitation_id[:8]}-{number}.jpg") as partial:
            partial.write_bytes(portraits.jpeg_of(portrait))
        print(path)


@app.command()
def approve(
    context: typer.Context,
    person: Who,
    look_alike: Annotated[
        bool, typer.Option("--look-alike", help="Accept a face that matches somebody else's.")
    ] = False,
    same_person: Annotated[
        bool, typer.Option("--same-person", help="Accept a face that is unlike their other photos.")
    ] = False,
) -> None:
    """Enroll somebody's selfies. Whoever they show then gets in under this name."""
    from accessctl.site.invitations import queue

    gallery = open_gallery(context)
    try:
        receipts = queue.approve(
            gallery, COMMAND_LINE, _latest(gallery.site, person), look_alike, same_person
        )
    except queue.DoubtError as doubt:
        flags = ["--look-alike"] * doubt.is_look_alike + ["--same-person"] * doubt.is_unlike_others
        raise UserError(f"{doubt} Look at them. If they are right, add {' '.join(flags)}.") from None
    say(f"Approved. Faces added: {sum(receipt.faces_added for receipt in receipts)}.")


@app.command()
def reject(context: typer.Context, person: Who) -> None:
    """Delete somebody's selfies."""
    from accessctl.site.invitations import queue

    site = open_site(context)
    queue.reject(site, COMMAND_LINE, _latest(site, person))
    say("Rejected. The selfies are deleted.")


def _latest(site: "Site", person: str) -> str:
    from accessctl.site.invitations import links

    if invitation := links.latest_of(site, person):
        return invitation.id
    raise NotFoundError("They have not been invited.")


def _save_codes(made: Sequence["Link"], folder: Path) -> None:
    from accessctl.panel.qr import png_of
    from accessctl.site.site import written_whole

    for one in made:
        label = f"{one.name[:40]} {(one.member_id or '')[:10]} {one.person_id[:8]}"
        name = re.sub(r"\W+", "-", label).strip("-")
        with written_whole(folder / f"{name}.png") as partial:
            partial.write_bytes(png_of(one.link))
