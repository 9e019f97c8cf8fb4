"""Erases people so that nothing of them stays, and no backup brings them back."""

from collections.abc import Collection, Iterable
from pathlib import Path

from accessctl.errors import UserError
from accessctl.site.people import people as records
from accessctl.site.site import Site, sync
from accessctl.store import events, faces, people
from accessctl.store.database import Database

LEDGER = "erased.txt"
"""The random ids of erased people. It is a file of its own, so that it outlives a damaged database."""


def erase(site: Site, *person_ids: str) -> None:
    for person_id in person_ids:
        records.get(site, person_id)
    note_erased(site, person_ids)
    purge(site.db, person_ids)


def purge(database: Database, person_ids: Collection[str]) -> None:
    """Remove whichever of these people the database still holds."""
    with database.read() as connection:
        present = [person_id for person_id in person_ids if people.get(connection, person_id)]
    if not present:
        return
    with database.write() as connection:
        for person_id in present:
            people.delete(connection, person_id)
            faces.note_change(connection, person_id)
        # Any picture of somebody who was not recognized may be of them.
        events.delete_pictures(connection, of_members=False)
        people.rewrite_names(connection)
    if not database.empty_journal():
        raise UserError(
            "Erased, but another program is reading the database, so its journal still holds traces. "
            "The service clears them within an hour of that program ending."
        )


def note_erased(site: Site, person_ids: Iterable[str]) -> None:
    ledger = site.gallery_folder / LEDGER
    ledger.touch(0o600)
    with ledger.open("a") as file:
        # The leading newline keeps this line apart from one that a crash cut short.
        file.write("\n" + "\n".join(person_ids))
    sync(ledger)
    sync(ledger.parent)


def erased_ids(folder: Path) -> set[str]:
    ledger = folder / LEDGER
    return set(ledger.read_text(errors="replace").split()) if ledger.exists() else set()
