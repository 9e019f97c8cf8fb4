"""``database``."""

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import open_site
from accessctl.cli.output import progress_bar, say

app = typer.Typer(no_args_is_help=True, help="Keep the records on a PostgreSQL server.")


@app.command()
def move(context: typer.Context) -> None:
    """Copy the records to the empty database that config.toml names, compare them, and use it from now on."""
    from accessctl.site.upkeep.moving import move_to_server

    with progress_bar("Moving") as progress:
        moved = move_to_server(open_site(context), COMMAND_LINE, progress)
    if moved.rows:
        people, faces, events = (moved.rows[table] for table in ("people", "faces", "events"))
        rows = sum(moved.rows.values())
        say(f"Copied {rows} rows. People: {people}. Faces: {faces}. Log entries: {events}.")
    say(f"Every row is the same in {moved.database}, which this site now uses.")
    say(f"The site as it was is in {moved.backup}.")
