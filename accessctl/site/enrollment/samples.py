"""Turns photos and clips into samples: faces of good quality, with their templates."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from accessctl.errors import UserError
from accessctl.recognition.templates import pack
from accessctl.site import portraits
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.sources import Source
from accessctl.vision.clips import NotAClipError, read_clip
from accessctl.vision.face import Face
from accessctl.vision.orientation import find_upright_faces, upright_frames
from accessctl.vision.photos import NotAPhotoError, read_photo
from accessctl.vision.selection import best_of_clip, subject_of


@dataclass(frozen=True, slots=True)
class Sample:
    """One face, ready to be stored."""

    portrait: bytes
    template: bytes
    version: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.portrait).hexdigest()


@dataclass(frozen=True, slots=True)
class Examined:
    """What one file offers, or why it offers nothing."""

    file: str
    samples: Sequence[Sample] = ()
    problem: str | None = None


def examine(gallery: LiveGallery, source: Source) -> Examined:
    try:
        return examine_faces(gallery, source.label, _faces_in(source))
    except UserError as problem:
        return Examined(source.label, problem=str(problem))


def examine_faces(gallery: LiveGallery, label: str, faces: Sequence[Face]) -> Examined:
    """For faces that have already been found and chosen."""
    return examine_portraits(gallery, label, [portraits.pack(face) for face in faces])


def examine_portraits(gallery: LiveGallery, label: str, stored: Sequence[bytes]) -> Examined:
    """A face that the model could not judge at the door is of no use as a template either."""
    model = gallery.edition.model
    probes = [model.describe(portraits.unpack(portrait)) for portrait in stored]
    samples = [
        Sample(portrait, pack(probe), model.template_version)
        for portrait, probe in zip(stored, probes, strict=True)
        if not model.flaw_of(probe)
    ]
    return Examined(label, samples, model.flaw_of(probes[0]) if probes and not samples else None)


def sample_of(gallery: LiveGallery, portrait: bytes) -> Sample:
    """The template comes from the face as stored, so that making it again later gives the same one."""
    model = gallery.edition.model
    return Sample(portrait, model.template(portraits.unpack(portrait)), model.template_version)


def _faces_in(source: Source) -> list[Face]:
    with source.open() as file:
        try:
            return [subject_of(find_upright_faces(read_photo(file)))]
        except NotAPhotoError as not_a_photo:
            file.seek(0)
            try:
                return best_of_clip(upright_frames(read_clip(file)))
            except NotAClipError as not_a_clip:
                raise UserError(f"{not_a_photo}, and {not_a_clip}") from None
