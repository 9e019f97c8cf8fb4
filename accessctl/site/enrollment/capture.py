"""Enrolls faces that a camera saw: in a guided capture, or in a refused attempt."""

from enum import StrEnum

from accessctl.actor import Actor, Role
from accessctl.errors import NotFoundError, UserError
from accessctl.site import portraits
from accessctl.site.enrollment.enrollment import NO_ASSURANCES, Receipt, enroll
from accessctl.site.enrollment.samples import examine_portraits
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.sources import Source
from accessctl.store import events
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.photos import read_photo
from accessctl.vision.quality import Flaw
from accessctl.vision.selection import subject_of

_TURN = 10
"""Degrees of yaw from which a head counts as turned."""
_MAX_TURN = 30


class Pose(StrEnum):
    """Left and right are the person's own."""

    STRAIGHT = "straight"
    LEFT = "left"
    RIGHT = "right"
    ANY = "any"


def faces_in(source: Source) -> list[Face]:
    """In one frame from a browser's camera."""
    with source.open() as file:
        return find_faces(read_photo(file))


def correction(face: Face, pose: Pose) -> str | None:
    """What the person must do to be in this pose, if they are not."""
    if pose is Pose.ANY:
        return None
    if pose is Pose.STRAIGHT:
        return "look straight at the camera" if abs(face.yaw) >= _TURN else None
    turn = face.yaw if pose is Pose.LEFT else -face.yaw
    if turn < _TURN:
        return f"turn a little more to your {pose}"
    return "not so far: turn back a little" if turn > _MAX_TURN else None


def add_portrait(
    gallery: LiveGallery,
    actor: Actor,
    person_id: str,
    portrait: bytes,
    assurances: Assurances = NO_ASSURANCES,
) -> Receipt:
    return enroll(gallery, actor, person_id, [examine_portraits(gallery, "camera", [portrait])], assurances)[
        0
    ]


def adopt(
    gallery: LiveGallery, actor: Actor, person_id: str, event_number: int, same_person: bool = False
) -> None:
    """Enroll the picture of a refused attempt. It must pass the same checks as any photo."""
    actor.require(Role.ADMIN)
    with gallery.site.db.read() as connection:
        event, portrait = events.get(connection, event_number), events.picture(connection, event_number)
    if not event or not portrait:
        raise NotFoundError("This entry's picture is no longer kept.")
    try:
        # The door saw the whole frame, and so knows of flaws that the kept crop hides.
        if event.reason in list(Flaw):
            raise UserError(event.reason)
        subject_of([portraits.unpack(portrait)])
        file = examine_portraits(gallery, f"entry {event_number}", [portrait])
    except UserError as flaw:
        raise UserError(f"Not added, because the picture is not good enough ({flaw}).") from None
    (receipt,) = enroll(gallery, actor, person_id, [file], Assurances(same_person=same_person))
    if receipt.unlike_others:
        raise UserError(f"Not added: {receipt.reason}. If you are sure that it is them, tick the box.")
    if not receipt.accepted:
        raise UserError(f"Not added: {receipt.reason}.")
