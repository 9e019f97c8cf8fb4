"""Erases people so that nothing of them stays, and no backup brings them back."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from sqlalchemy import Connection

from accessctl.actor import SERVICE, Actor, Role
from accessctl.errors import UserError
from accessctl.site import audit
from accessctl.site.people.people import existing
from accessctl.site.people.roster import erased
from accessctl.site.site import Site, sync
from accessctl.store import cards, events, faces, passes, people, roster
from accessctl.store.database import Database

LEDGER = "erased.txt"
"""The random ids of erased people, photos and passes. It is a file, so as to outlive a damaged database."""


def erase(site: Site, actor: Actor, *person_ids: str) -> None:
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        for person_id in person_ids:
            existing(connection, person_id)
        note_erased(site, person_ids)
        _delete(connection, actor, person_ids, "")
    clear_traces(site.db)


def erase_expired(site: Site, choose: Callable[[Connection], Collection[str]]) -> None:
    """The job's erasure. ``choose`` runs in its transaction, so a last day that was just put right counts.

    Of somebody who is suspended only the photos go, or the next roster would add them again without the ban.
    """
    why = "after their last day, as announced"
    with site.db.write() as connection:
        if not (person_ids := choose(connection)):
            return
        banned = {person_id for person_id in person_ids if existing(connection, person_id).suspended}
        owners = {face.id: owner for owner in banned for face in faces.of_person(connection, owner)}
        leavers = [person_id for person_id in person_ids if person_id not in banned]
        note_erased(site, [*leavers, *owners])
        _delete_photos(connection, SERVICE, owners, why)
        _delete(connection, SERVICE, leavers, why)
    clear_traces(site.db)


def finish_erasures(site: Site) -> None:
    """A crash may have come between noting an erasure in the ledger and carrying it out.

    This also drops the marks that no roster has matched for long.
    """
    purge(site.db, SERVICE, erased_ids(site.gallery_folder), "finishing an erasure that was cut short")
    with site.db.write() as connection:
        erased.expire(connection)


def purge(database: Database, actor: Actor, ids: Collection[str], why: str) -> None:
    """Remove whichever of these people, photos and passes the database still holds."""
    with database.read() as connection:
        person_ids = [one for one in ids if people.get(connection, one)]
        owners = {one: owner for one in ids if (owner := faces.owner_of(connection, one))}
        pass_ids = set(passes.ids(connection)).intersection(ids)
    if not person_ids and not owners and not pass_ids:
        return
    with database.write() as connection:
        _delete_photos(connection, actor, owners, why)
        if pass_ids:
            passes.delete(connection, pass_ids)
            audit.record(connection, actor, "erased a pass", detail=why)
        if person_ids:
            _delete(connection, actor, person_ids, why)
    clear_traces(database)


def note_erased(site: Site, ids: Iterable[str]) -> None:
    ledger = site.gallery_folder / LEDGER
    ledger.touch(0o600)
    with ledger.open("a") as file:
        # The leading newline keeps this line apart from one that a crash cut short.
        file.write("\n" + "\n".join(ids))
    sync(ledger)
    sync(ledger.parent)


def erased_ids(folder: Path) -> set[str]:
    ledger = folder / LEDGER
    return set(ledger.read_text(errors="replace").split()) if ledger.exists() else set()


def _delete_photos(connection: Connection, actor: Actor, owners: Mapping[str, str], why: str) -> None:
    for face_id, person_id in owners.items():
        faces.delete(connection, person_id, face_id)
        faces.note_change(connection, person_id)
        audit.record(connection, actor, "removed a photo", person_id, why)


def _delete(connection: Connection, actor: Actor, person_ids: Collection[str], why: str) -> None:
    _retire_cards(connection, person_ids)
    erased.note_erasure(connection, (one for who in person_ids for one in roster.records(connection, [who])))
    for person_id in person_ids:
        cards.forget_taps_of(connection, person_id)
        if people.delete(connection, person_id):
            faces.note_change(connection, person_id)
            audit.record(connection, actor, "erased a person", detail=why)
    # Any picture of somebody who was not recognized may be of them.
    events.delete_pictures(connection, of_members=False)
    people.rewrite_names(connection)
    cards.scrub(connection)


def _retire_cards(connection: Connection, person_ids: Collection[str]) -> None:
    """A roster may add these people again, and must not revive a lost card or a banned person's."""
    barred = [
        card.number
        for person_id in person_ids
        for card in cards.held(connection, person_id)
        if card.revoked_at or existing(connection, person_id).suspended
    ]
    cards.retire(connection, map(cards.digest_of, barred))


def clear_traces(database: Database) -> None:
    if not database.clear_traces():
        raise UserError(
            "Erased, but another program is reading the database, so its journal still holds traces. "
            "The service clears them within an hour of that program ending."
        )
