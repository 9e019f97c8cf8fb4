"""The photos that are enrolled: listing, confirming and removing them."""

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.errors import NotFoundError
from accessctl.site import audit
from accessctl.site.people.erasure import note_erased
from accessctl.site.people.people import existing
from accessctl.site.site import Site
from accessctl.store import faces
from accessctl.store.faces import Review, StoredFace
from accessctl.store.people import Person


def of_person(site: Site, person_id: str) -> list[StoredFace]:
    with site.db.read() as connection:
        return faces.of_person(connection, person_id)


def portrait(site: Site, face_id: str) -> bytes | None:
    with site.db.read() as connection:
        return faces.portrait(connection, face_id)


def count_doubtful_records(site: Site) -> int:
    with site.db.read() as connection:
        return len(faces.people_in_doubt(connection))


def doubtful_records(site: Site, limit: int | None = None) -> list[tuple[Person, list[StoredFace]]]:
    """The people who have a photo that may show somebody else, each with all their photos."""
    with site.db.read() as connection:
        return [
            (existing(connection, person_id), faces.of_person(connection, person_id))
            for person_id in faces.people_in_doubt(connection)[:limit]
        ]


def confirm(site: Site, actor: Actor, person_id: str, face_id: str) -> None:
    """Vouch that a photo shows this person, so that retraining does not doubt it again."""
    actor.require(Role.ADMIN, "Confirming a photo")
    with site.db.write() as connection:
        _check_held(connection, person_id, face_id)
        faces.set_review(connection, face_id, Review.CONFIRMED)
        audit.record(connection, actor, "confirmed a photo", person_id)


def remove(site: Site, actor: Actor, person_id: str, face_id: str) -> None:
    """No restore brings the photo back."""
    actor.require(Role.ENROLLER)
    with site.db.write() as connection:
        _check_held(connection, person_id, face_id)
        note_erased(site, [face_id])
        faces.delete(connection, person_id, face_id)
        faces.note_change(connection, person_id)
        audit.record(connection, actor, "removed a photo", person_id)


def _check_held(connection: Connection, person_id: str, face_id: str) -> None:
    if faces.owner_of(connection, face_id) != person_id:
        raise NotFoundError("There is no such photo.")
