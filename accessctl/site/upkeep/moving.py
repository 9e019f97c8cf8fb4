"""Moves a site's records from its SQLite file to the PostgreSQL database that config.toml names."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from accessctl.actor import Actor, Role
from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.site import audit
from accessctl.site.site import Site, sync
from accessctl.site.upkeep import archive
from accessctl.store import postgres_tables
from accessctl.store.postgres import PostgresDatabase


@dataclass(frozen=True, slots=True)
class Moved:
    database: str
    """Its name and host."""
    rows: dict[str, int]
    """By table. Empty if a move that was cut short had already copied them."""
    backup: Path
    """The site as it was."""


def move_to_server(site: Site, actor: Actor, progress: Progress = unwatched) -> Moved:
    """The file is deleted last, once the server holds an exact copy. If cut short, it can be run again."""
    actor.require(Role.ADMIN)
    if not site.database_url:
        raise UserError(
            f"First name the server's database in {site.config_file}, above the first [section]: "
            'database = "postgresql://USER:PASSWORD@HOST/NAME"'
        )
    if not site.database_file.exists():
        raise UserError(f"There is nothing to move: this site has no {site.database_file}.")
    with (
        site.exclusive("Stop it before moving its records."),
        closing(PostgresDatabase(site.database_url)) as server,
        closing(site.storage.open(None, site.back_up_before_migrating)) as file,
    ):
        file.verify()
        file.clear_traces()
        is_copied = server.has_tables()
        # A writer's turn keeps out any command that opened the file before config.toml was changed.
        with file.write() as source:
            if is_copied and not server.equals(source):
                raise UserError(
                    f"The database {server} is not empty, so nothing was changed. Name an empty one or, "
                    f"to use the records that are there, move {site.database_file} out of its folder."
                )
            archive.write(site, file, backup := archive.safety_copy_path(site, "-before-move.zip"))
            rows = {} if is_copied else server.replace_with(source, progress, postgres_tables.insist_on_none)
            site.storage.remember(on_server=True)
            # No erasure would reach a file that stayed.
            site.storage.remove_file()
            sync(site.gallery_folder)
    audit.note(site, actor, "moved the records to PostgreSQL", detail=str(server))
    return Moved(str(server), rows, backup)
