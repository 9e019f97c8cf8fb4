"""Adds faces to somebody who has consented: from files, a camera, or a refused attempt."""

from collections.abc import Iterable
from enum import StrEnum

from accessctl.errors import NotFoundError, UserError
from accessctl.site import portraits
from accessctl.site.enrollment import enrollment
from accessctl.site.enrollment.enrollment import Examined, Receipt
from accessctl.site.gallery import LiveGallery
from accessctl.site.people import people
from accessctl.store import events
from accessctl.vision.face import Face

_TURN = 10
"""Degrees of yaw from which a head counts as turned."""
_MAX_TURN = 30


class Pose(StrEnum):
    """Left and right are the person's own."""

    STRAIGHT = "straight"
    LEFT = "left"
    RIGHT = "right"
    ANY = "any"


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


def add_files(
    gallery: LiveGallery, person_id: str, files: Iterable[Examined], allow_look_alike: bool = False
) -> list[Receipt]:
    files = list(files)  # Examining is slow, and the person may be renamed or erased meanwhile.
    person = people.get(gallery.site, person_id)
    if not person.consent_at:
        raise UserError("No face is stored without consent. Record theirs first.")
    return enrollment.enroll(gallery, person.name, files, allow_look_alike=allow_look_alike)


def add_face(gallery: LiveGallery, person_id: str, face: Face, allow_look_alike: bool = False) -> Receipt:
    return _add_portrait(gallery, person_id, portraits.pack(face), allow_look_alike)


def adopt(gallery: LiveGallery, person_id: str, event_number: int) -> None:
    """Learn from the picture of a refused attempt, which an admin says is of this person."""
    with gallery.site.db.read() as connection:
        portrait = events.picture(connection, event_number)
    if not portrait:
        raise NotFoundError("This entry's picture is no longer kept.")
    if not (receipt := _add_portrait(gallery, person_id, portrait, allow_look_alike=False)).accepted:
        raise UserError(f"Not added: {receipt.reason}.")


def _add_portrait(gallery: LiveGallery, person_id: str, portrait: bytes, allow_look_alike: bool) -> Receipt:
    file = Examined("camera", [enrollment.sample_of(gallery, portrait)])
    return add_files(gallery, person_id, [file], allow_look_alike)[0]
