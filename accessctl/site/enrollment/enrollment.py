"""Enrolls people from photos, clips and live faces."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.site import portraits
from accessctl.site.gallery import LiveGallery
from accessctl.site.people.people import name_of
from accessctl.site.sources import Source, in_parallel, is_clutter, sources_in
from accessctl.store import faces, people
from accessctl.store.names import clean_name
from accessctl.vision.clips import NotAClipError, read_clip
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.photos import NotAPhotoError, read_photo
from accessctl.vision.selection import best_of_clip, subject_of

MAX_FACES = 50


@dataclass(frozen=True, slots=True)
class Sample:
    """One face, ready to be stored."""

    portrait: bytes
    template: bytes
    version: str


@dataclass(frozen=True, slots=True)
class Examined:
    """What one file offers, or why it offers nothing."""

    file: str
    samples: Sequence[Sample] = ()
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Receipt:
    file: str
    name: str
    accepted: bool
    reason: str
    faces_added: int = 0
    resembles: str | None = None
    """The other person whom the file shows, when that is why it was refused."""


def examine(gallery: LiveGallery, source: Source) -> Examined:
    try:
        return Examined(
            source.label, [sample_of(gallery, portraits.pack(face)) for face in _faces_in(source)]
        )
    except UserError as problem:
        return Examined(source.label, problem=str(problem))


def sample_of(gallery: LiveGallery, portrait: bytes) -> Sample:
    """The template comes from the face as stored, so that making it again later gives the same one."""
    model = gallery.edition.model
    return Sample(portrait, model.template(portraits.unpack(portrait)), model.template_version)


def enroll(
    gallery: LiveGallery,
    name: str,
    files: Iterable[Examined],
    consent_taken_by: str | None = None,
    allow_look_alike: bool = False,
) -> list[Receipt]:
    """Add the good files to this person, who is created if there is one. Each file gets a receipt."""
    name, files = clean_name(name), list(files)
    gallery.refresh()
    with gallery.site.db.read() as connection:
        known = people.named(connection, name)
    receipts = [_screen(gallery, name, known.id if known else None, file, allow_look_alike) for file in files]
    if not any(receipt.accepted for receipt in receipts):
        return receipts
    with gallery.site.db.write() as connection:
        known = people.named(connection, name)
        person_id = known.id if known else people.add(connection, name)
        receipts = [
            _store(connection, person_id, file, receipt) if receipt.accepted else receipt
            for file, receipt in zip(files, receipts, strict=True)
        ]
        if consent_taken_by:
            people.update(
                connection, person_id, consent_at=datetime.now(UTC), consent_taken_by=consent_taken_by
            )
        faces.note_change(connection, person_id)
    gallery.refresh()
    return receipts


def enroll_many(
    gallery: LiveGallery,
    batches: Sequence[tuple[str, Sequence[Source]]],
    progress: Progress = unwatched,
    consent_taken_by: str | None = None,
    allow_look_alike: bool = False,
) -> Iterator[Receipt]:
    """Each name with its files. A person is on disk before their receipts come."""
    sources = [source for _, own in batches for source in own]

    def examined() -> Iterator[Examined]:
        for done, file in enumerate(in_parallel(lambda source: examine(gallery, source), sources), 1):
            progress(done, len(sources))
            yield file

    stream = examined()
    for name, own in batches:
        files = list(islice(stream, len(own)))
        try:
            clean_name(name)
        except UserError as problem:
            yield from (Receipt(file.file, ascii(name), False, str(problem)) for file in files)
            continue
        yield from enroll(gallery, name, files, consent_taken_by, allow_look_alike)
        if not files:
            yield Receipt(name, name, False, "the folder has no files in it")


def people_in(folder: Path) -> list[tuple[str, list[Source]]]:
    """One subfolder a person, named after them."""
    subfolders = sorted(path for path in folder.iterdir() if path.is_dir() and not is_clutter(path.name))
    if not subfolders:
        raise UserError(f"{folder} has no subfolders. Put each person's photos in one that has their name.")
    return [(subfolder.name, sources_in([subfolder])) for subfolder in subfolders]


def _faces_in(source: Source) -> list[Face]:
    with source.open() as file:
        try:
            return [subject_of(find_faces(read_photo(file)))]
        except NotAPhotoError as not_a_photo:
            file.seek(0)
            try:
                return best_of_clip(read_clip(file))
            except NotAClipError as not_a_clip:
                raise UserError(f"{not_a_photo}, and {not_a_clip}") from None


def _screen(
    gallery: LiveGallery, name: str, own_id: str | None, file: Examined, allow_look_alike: bool
) -> Receipt:
    if file.problem:
        return Receipt(file.file, name, False, file.problem)
    for sample in () if allow_look_alike else file.samples:
        edition = gallery.edition
        if sample.version != edition.model.template_version:
            sample = sample_of(gallery, sample.portrait)
        found = edition.recognizer.already_enrolled_as(sample.template)
        if found not in (None, own_id) and (other := name_of(gallery.site, found)):
            return Receipt(
                file.file, name, False, f"this is {other}, who is already enrolled", resembles=other
            )
    return Receipt(file.file, name, True, "enrolled")


def _store(connection: Connection, person_id: str, file: Examined, receipt: Receipt) -> Receipt:
    held = {face.digest for face in faces.of_person(connection, person_id)}
    offered = {hashlib.sha256(sample.portrait).hexdigest(): sample for sample in file.samples}
    new = {digest: sample for digest, sample in offered.items() if digest not in held}
    if len(held) + len(new) > MAX_FACES:
        return replace(receipt, accepted=False, reason=f"a person can have at most {MAX_FACES} faces")
    for digest, sample in new.items():
        faces.add(connection, person_id, digest, sample.portrait, sample.version, sample.template)
    return replace(receipt, faces_added=len(new)) if new else replace(receipt, reason="already enrolled")
