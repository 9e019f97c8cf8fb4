"""Queries on enrolled faces, their templates, and the gallery's revision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import Connection, and_, bindparam, literal, select

from accessctl.store.schema import Erasable, face_reviews, faces, new_id, revisions, templates


class Review(StrEnum):
    """What is known about whether a face belongs in its record."""

    DOUBTFUL = "doubtful"
    """Retraining found it unlike the person's other faces."""
    CONFIRMED = "confirmed"
    """An admin has said that it shows the person."""


@dataclass(frozen=True, slots=True)
class StoredFace:
    id: str
    person_id: str
    digest: str
    created_at: datetime
    review: Review | None

    @property
    def is_doubtful(self) -> bool:
        return self.review is Review.DOUBTFUL


_FACES = select(faces.c.id, faces.c.person_id, faces.c.digest, faces.c.created_at, face_reviews.c.review)


def of_person(connection: Connection, person_id: str) -> list[StoredFace]:
    query = _FACES.outerjoin(face_reviews).where(faces.c.person_id == person_id).order_by(faces.c.created_at)
    return [
        StoredFace(row.id, row.person_id, row.digest, row.created_at, row.review and Review(row.review))
        for row in connection.execute(query)
    ]


def set_review(connection: Connection, face_id: str, review: Review) -> None:
    connection.execute(face_reviews.delete().where(face_reviews.c.face_id == face_id))
    connection.execute(face_reviews.insert().values(face_id=face_id, review=review))


def set_doubtful(connection: Connection, face_ids: Collection[str]) -> None:
    """Mark these faces and no others as doubtful, except any that were confirmed or removed meanwhile."""
    connection.execute(face_reviews.delete().where(face_reviews.c.review == Review.DOUBTFUL))
    unreviewed = select(faces.c.id, literal(Review.DOUBTFUL.value)).where(
        faces.c.id == bindparam("face"), faces.c.id.not_in(select(face_reviews.c.face_id))
    )
    for face_id in face_ids:
        connection.execute(
            face_reviews.insert().from_select(["face_id", "review"], unreviewed), {"face": face_id}
        )


def people_in_doubt(connection: Connection) -> list[str]:
    """The ids of the people who have a doubtful face."""
    doubtful = select(face_reviews.c.face_id).where(face_reviews.c.review == Review.DOUBTFUL)
    return sorted(set(connection.scalars(select(faces.c.person_id).where(faces.c.id.in_(doubtful)))))


def owner_of(connection: Connection, face_id: str) -> str | None:
    return connection.scalar(select(faces.c.person_id).where(faces.c.id == face_id))


def portrait(connection: Connection, face_id: str) -> bytes | None:
    return connection.scalar(select(faces.c.portrait).where(faces.c.id == face_id))


def add(
    connection: Connection, person_id: str, digest: str, portrait: bytes, version: str, template: bytes
) -> str:
    face_id = new_id()
    values = {"person_id": person_id, "digest": digest, "portrait": portrait, "created_at": datetime.now(UTC)}
    connection.execute(faces.insert(), {"id": face_id, **values})
    connection.execute(templates.insert(), {"face_id": face_id, "version": version, "template": template})
    return face_id


def delete(connection: Connection, person_id: str, face_id: str) -> bool:
    query = faces.delete().where(faces.c.id == face_id, faces.c.person_id == person_id)
    return bool(connection.execute(query).rowcount)


_TEMPLATES = (
    select(faces.c.person_id, faces.c.id, templates.c.template)
    .outerjoin(
        templates, and_(templates.c.face_id == faces.c.id, templates.c.version == bindparam("version"))
    )
    .where(faces.c.person_id.in_(bindparam("people", expanding=True)))
    .order_by(faces.c.person_id, faces.c.created_at)
)


def templates_of(
    connection: Connection, person_ids: Sequence[str], version: str
) -> Sequence[tuple[str, str, bytes | None]]:
    """The person, the id and the template of each face; None where it has none of this version."""
    return connection.execute(_TEMPLATES, {"people": person_ids, "version": version}).all()


def save_templates(connection: Connection, version: str, by_face: Mapping[str, bytes]) -> None:
    """Faces that were deleted while their templates were being made are passed over."""
    connection.execute(
        templates.delete().where(templates.c.face_id.in_(by_face), templates.c.version == version)
    )
    still_there = select(faces.c.id, literal(version), bindparam("data", type_=Erasable)).where(
        faces.c.id == bindparam("face")
    )
    connection.execute(
        templates.insert().from_select(["face_id", "version", "template"], still_there),
        [{"face": face_id, "data": template} for face_id, template in by_face.items()],
    )


def outdated_templates(connection: Connection, version: str) -> list[str]:
    """The faces that have a template of any other version."""
    return list(connection.scalars(select(templates.c.face_id).where(templates.c.version != version)))


def delete_other_templates(connection: Connection, face_ids: Collection[str], version: str) -> None:
    connection.execute(
        templates.delete().where(templates.c.face_id.in_(face_ids), templates.c.version != version)
    )


def note_change(connection: Connection, person_id: str) -> None:
    """Raise the gallery's revision, which tells every running recognizer to read this person again."""
    note_changes(connection, [person_id])


def note_changes(connection: Connection, person_ids: Collection[str]) -> None:
    if rows := [{"person_id": person_id} for person_id in person_ids]:
        connection.execute(revisions.delete().where(revisions.c.person_id == bindparam("person_id")), rows)
        connection.execute(revisions.insert(), rows)


_CHANGES = select(revisions).where(revisions.c.revision > bindparam("after")).order_by(revisions.c.revision)


def changes_after(connection: Connection, revision: int) -> list[tuple[int, str]]:
    return [(row.revision, row.person_id) for row in connection.execute(_CHANGES, {"after": revision})]
