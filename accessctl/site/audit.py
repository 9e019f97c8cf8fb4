"""Records who did what, from the panel, the API or the command line."""

from accessctl.site.site import Site
from accessctl.store import audit

COMMAND_LINE = "the command line"


def note(site: Site, actor: str, action: str, person_id: str | None = None, detail: str = "") -> None:
    """A member is given only by ``person_id``, never by name, so that erasure leaves nothing here."""
    with site.db.write() as connection:
        audit.add(connection, actor, action, person_id, detail)
