"""What a door's camera shows, in a form that can travel from a door host to the panel."""

import weakref
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter

from accessctl.errors import UserError
from accessctl.site import portraits
from accessctl.site.log import Outcome
from accessctl.vision.align import warp
from accessctl.vision.frame import Image
from accessctl.vision.photos import encode_jpeg
from accessctl.vision.selection import subject_of
from accessctl.visits.watcher import Visitor

if TYPE_CHECKING:
    from accessctl.service.door import Door

_WIDEST = 800
_QUALITY = 70

_Remark = Annotated[str, Field(max_length=200)]
_Pixel = Annotated[int, Field(gt=-100_000, lt=100_000)]

_jpegs: dict[int, bytes] = {}
"""By the id of the frame's image. Viewers share each, and it goes when the frame does."""


@dataclass(frozen=True, slots=True)
class Mark:
    """A face in the picture, and how its visit stands."""

    box: list[_Pixel]
    blocks: list[list[list[_Pixel]]]
    """The corners of each block of the face that was compared."""
    person_id: Annotated[str, Field(pattern=r"^\w{1,64}$")] | None
    outcome: Outcome | None
    """None until the visit is decided."""
    remark: _Remark


@dataclass(frozen=True, slots=True)
class Subject:
    """Whoever is nearest to the camera, for an enrollment. There is a portrait or a flaw."""

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    track: int | None
    portrait: bytes | None = None
    flaw: _Remark | None = None


@dataclass(frozen=True, slots=True)
class Sight:
    """What the door sees in one frame."""

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    width: _Pixel
    """Of the frame, which the marks are measured in. Its JPEG may be smaller."""
    marks: Annotated[list[Mark], Field(max_length=100)]
    subject: Subject | None = None


SIGHT = TypeAdapter(Sight)


def look(door: "Door", for_enrollment: bool = False) -> tuple[bytes, Sight] | None:
    """The newest frame as a JPEG, and what is seen in it. None while the camera sends no picture."""
    if for_enrollment:
        door.lookout.request_scan()
    if not (view := door.lookout.view):
        return None
    visitors, image = view.scene.visitors, view.frame.image
    marks = [_mark(door, visitor) for visitor in visitors]
    return jpeg_of(image), Sight(image.shape[1], marks, _subject(list(visitors)) if for_enrollment else None)


def picture_of(door: "Door", full: bool, prompt: str = "") -> tuple[bytes, dict[str, Any]] | None:
    """A door host's answer to the panel at the server."""
    if prompt:
        door.coach(prompt)
    if not (seen := look(door, full)):
        return None
    return seen[0], SIGHT.dump_python(seen[1], mode="json")


def jpeg_of(image: Image) -> bytes:
    if id(image) not in _jpegs:
        height, width = image.shape[:2]
        scale = _WIDEST / width
        shown = warp(image, scale * np.eye(2, 3), _WIDEST, round(scale * height)) if scale < 1 else image
        _jpegs[id(image)] = encode_jpeg(shown, _QUALITY)
        weakref.finalize(image, _jpegs.pop, id(image), None)
    return _jpegs[id(image)]


def _subject(visitors: list[Visitor]) -> Subject:
    track = max(visitors, key=lambda visitor: visitor.face.size).track if visitors else None
    try:
        return Subject(track, portraits.pack(subject_of([visitor.face for visitor in visitors])))
    except UserError as flaw:
        return Subject(track, flaw=str(flaw))


def _mark(door: "Door", visitor: Visitor) -> Mark:
    match, verdict = visitor.match, visitor.verdict
    # The match's own blocks lie where the face was then, and it may have moved since.
    blocks = (
        door.gallery.edition.model.descriptor.outlines(visitor.face.landmarks, match.occlusion)
        if match and match.blocks
        else ()
    )
    return Mark(
        [round(edge) for edge in visitor.face.box],
        np.rint(blocks).astype(int).tolist(),
        verdict.person if verdict else match.person if match else None,
        *_judgement(door, visitor),
    )


def _judgement(door: "Door", visitor: Visitor) -> tuple[Outcome | None, str]:
    """A face that passed is drawn with the outcome that the log has for it."""
    if not (verdict := visitor.verdict):
        return None, str(visitor.prompt)
    if not verdict.passed:
        return Outcome.REFUSED, str(verdict.reason)
    if awaited := door.factors.awaited_of(verdict.person):
        return None, f"waiting for their {min(awaited).word}"
    if not (event := door.decision_on(verdict.person)):
        return None, "not decided"
    return event.outcome, "" if event.allowed else event.reason
