"""What commands share: the site that the global option names, and its gallery."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.output import complain, progress_bar, say
from accessctl.errors import StoreError, UserError
from accessctl.site.site import Site, default_folder

if TYPE_CHECKING:
    from accessctl.site.models.gallery import LiveGallery

YesFlag = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]

_AT_A_HOST = {
    *("run", "doctor", "log", "identify", "replay", "backup", "restore", "hosts join"),
    *("door list", "door unlock", "door acknowledge", "door relock", "door trust-clock", "model show"),
    *("admin audit", "admin pair-kiosk", "admin token list", "admin token revoke", "cards install-key"),
}
"""The commands that may run at a door host. Any other would show or change only the host's copy."""


def site_folder(context: typer.Context) -> Path:
    return Path(context.find_root().params["site"] or default_folder()).absolute()


def open_site(context: typer.Context) -> Site:
    site = Site(site_folder(context))
    if site.is_new:
        say(f"Made a new site in {site.folder}.")
    context.call_on_close(site.close)
    context.call_on_close(lambda: _warn_of_hosts(site))
    if (command := context.command_path.partition(" ")[2]) not in _AT_A_HOST:
        site.refuse_at_host(f"Run `accessctl {command}`")
    return site


def _warn_of_hosts(site: Site) -> None:
    """At the end of a command at a server, warn of any door hosts that have not received the changes."""
    if site.is_open and site.database_url:
        from accessctl.site.hosts import standing

        with suppress(StoreError):
            if overdue := standing.overdue_after_delivery(site):
                complain(standing.warning(site, overdue))


def open_gallery(context: typer.Context, with_fallback: bool = False) -> "LiveGallery":
    from accessctl.site.models.gallery import LiveGallery

    with progress_bar("Loading people") as progress:
        gallery = LiveGallery(open_site(context), progress)
    if with_fallback:
        gallery.edition.recognizer.train_fallback(lazily=True)
    return gallery


def confirm(question: str, yes: bool) -> None:
    """Ask before doing something that cannot be undone. A script cannot be asked, and must pass ``--yes``."""
    if not yes:
        if not sys.stdin.isatty():
            raise UserError(f"{question} Add --yes to go ahead.")
        typer.confirm(question, abort=True, err=True)


def note_action(site: Site, action: str, person_id: str | None = None, detail: str = "") -> None:
    """Audit something that has no transaction of its own."""
    from accessctl.site import audit

    audit.note(site, COMMAND_LINE, action, person_id, detail)
