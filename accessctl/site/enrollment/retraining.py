"""Rebuilds the recognizer from the stored faces, checks it, and marks photos that may show somebody else."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic import TypeAdapter

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.model import Model
from accessctl.site.enrollment import grouping
from accessctl.site.models.gallery import Edition, LiveGallery
from accessctl.site.site import Site
from accessctl.store import faces, facts, people
from accessctl.store.faces import Review, StoredFace

ADVISED_FACES = 3
MIN_SELF_RECOGNITION = 0.5
"""A recognizer that cannot name half of the very faces that it was built from is broken."""

_REPORT = "retraining"
_BATCH = 50
_REMAKING_PERCENT = 70


@dataclass
class Report:
    """People are given by id, so that it holds nothing of anybody who is erased later."""

    finished: str = ""
    people: int = 0
    faces: int = 0
    few_photos: list[str] = field(default_factory=list)
    """Those who have fewer photos than is advised."""
    look_alikes: list[tuple[str, str, float]] = field(default_factory=list)


def retrain(gallery: LiveGallery, progress: Progress = unwatched) -> Report:
    """The gallery keeps its recognizer unless the new one is complete and sound. Progress is in percent."""
    site, report, doubtful = gallery.site, Report(), list[str]()
    with site.db.read() as connection:
        enrolled = [person.id for person in people.search(connection) if person.faces]
    for done, person_id in enumerate(enrolled, 1):
        gallery.templates_of(gallery.edition.model, [person_id], remake=True)
        progress(_REMAKING_PERCENT * done // len(enrolled), 100)

    def check(edition: Edition) -> None:
        edition.recognizer.train_fallback()
        found = 0
        for done, person_id in enumerate(enrolled, 1):
            stored, templates = _faces_of(gallery, edition.model, person_id)
            if stored:
                report.people += 1
                report.faces += len(stored)
                found += any(
                    edition.recognizer.match_template(one).candidate == person_id for one in templates
                )
                doubtful.extend(_doubtful(edition.model, stored, templates))
                if len(stored) < ADVISED_FACES:
                    report.few_photos.append(person_id)
            progress(_REMAKING_PERCENT + (100 - _REMAKING_PERCENT) * done // len(enrolled), 100)
        if found < MIN_SELF_RECOGNITION * report.people:
            raise UserError(
                f"The old model stays: the new one found only {found} of {report.people} people "
                "in their photos."
            )
        report.look_alikes = edition.recognizer.look_alikes()

    gallery.rebuild(check=check)
    report.finished = datetime.now(UTC).isoformat()
    with site.db.write() as connection:
        facts.put(connection, _REPORT, TypeAdapter(Report).dump_json(report).decode())
        faces.set_doubtful(connection, doubtful)
    _drop_outdated_templates(site, gallery.edition.model.template_version)
    return report


def last_report(site: Site) -> Report | None:
    with site.db.read() as connection:
        stored = facts.get(connection, _REPORT)
    return TypeAdapter(Report).validate_json(stored) if stored else None


def _faces_of(gallery: LiveGallery, model: Model, person_id: str) -> tuple[list[StoredFace], list[bytes]]:
    """A person's faces and their templates, read together so that they correspond."""
    with gallery.site.db.read() as connection:
        rows = faces.templates_of(connection, [person_id], model.template_version)
        templates = {face_id: template for _, face_id, template in rows if template}
        stored = [face for face in faces.of_person(connection, person_id) if face.id in templates]
    return stored, [templates[face.id] for face in stored]


def _doubtful(model: Model, stored: Sequence[StoredFace], templates: Sequence[bytes]) -> list[str]:
    """The ids of the faces that are neither like most of the others, nor like one that an admin confirmed."""
    groups = grouping.by_person(model, templates)
    unconfirmed = [group for group in groups if all(stored[i].review is not Review.CONFIRMED for i in group)]
    largest = [group for group in unconfirmed if len(group) == len(groups[0])]
    trusted = largest[0] if len(largest) == 1 else set()
    return [stored[index].id for group in unconfirmed for index in group - trusted]


def _drop_outdated_templates(site: Site, version: str) -> None:
    with site.db.read() as connection:
        face_ids = faces.outdated_templates(connection, version)
    for start in range(0, len(face_ids), _BATCH):
        with site.db.write() as connection:
            faces.delete_other_templates(connection, face_ids[start : start + _BATCH], version)
