"""Rebuilds the recognizer from the stored faces, and checks it before it is used."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.recognizer import Recognizer
from accessctl.site.gallery import Edition, LiveGallery
from accessctl.site.site import Site
from accessctl.store import faces, facts, people

ADVISED_FACES = 3
MIN_SELF_RECOGNITION = 0.5
"""A recognizer that cannot name half of the very faces that it was built from is broken."""

_REPORT = "retraining"
_BATCH = 50


@dataclass
class Report:
    """People are given by id, so that it holds nothing of anybody who is erased later."""

    finished: str = ""
    people: int = 0
    faces: int = 0
    weak: dict[str, str] = field(default_factory=dict)
    """What is wrong with each weak enrollment."""
    look_alikes: list[tuple[str, str, float]] = field(default_factory=list)


def retrain(gallery: LiveGallery, progress: Progress = unwatched) -> Report:
    """The gallery keeps the recognizer that it has unless the new one is complete and sound."""
    report = Report()

    def check(edition: Edition) -> None:
        edition.recognizer.train_fallback()
        _check(gallery, edition, report, lambda done, total: progress(total + done, 2 * total))

    gallery.rebuild(lambda done, total: progress(done, 2 * total), remake=True, check=check)
    report.finished = datetime.now(UTC).isoformat()
    with gallery.site.db.write() as connection:
        facts.put(connection, _REPORT, json.dumps(asdict(report)))
    _drop_outdated_templates(gallery.site, gallery.edition.model.template_version)
    return report


def last_report(site: Site) -> Report | None:
    with site.db.read() as connection:
        stored = facts.get(connection, _REPORT)
    return Report(**json.loads(stored)) if stored else None


def _check(gallery: LiveGallery, edition: Edition, report: Report, progress: Progress) -> None:
    with gallery.site.db.read() as connection:
        enrolled = [person.id for person in people.search(connection) if person.faces]
    found = 0
    for start in range(0, len(enrolled), _BATCH):
        for person_id, templates in gallery.templates_of(
            edition.model, enrolled[start : start + _BATCH]
        ).items():
            if not templates:
                continue
            report.people += 1
            report.faces += len(templates)
            found += edition.recognizer.match_template(templates[0]).candidate == person_id
            if weakness := _weakness(gallery.site, edition, templates):
                report.weak[person_id] = weakness
        progress(min(start + _BATCH, len(enrolled)), len(enrolled))
    if found < MIN_SELF_RECOGNITION * report.people:
        raise UserError(
            f"The old model stays: the new one found only {found} of {report.people} people in their photos."
        )
    report.look_alikes = edition.recognizer.look_alikes()


def _weakness(site: Site, edition: Edition, templates: list[bytes]) -> str | None:
    """Each face is left out in turn, and should be recognized from the rest."""
    if len(templates) < ADVISED_FACES:
        return f"only {len(templates)} of the {ADVISED_FACES} photos advised"
    alone = Recognizer(edition.model, site.settings.recognition)
    unlike = 0
    for index, template in enumerate(templates):
        alone.put("them", templates[:index] + templates[index + 1 :])
        unlike += alone.match_template(template).person is None
    return f"{unlike} of {len(templates)} photos unlike the others" if unlike else None


def _drop_outdated_templates(site: Site, version: str) -> None:
    with site.db.read() as connection:
        face_ids = faces.outdated_templates(connection, version)
    for start in range(0, len(face_ids), _BATCH):
        with site.db.write() as connection:
            faces.delete_other_templates(connection, face_ids[start : start + _BATCH], version)
