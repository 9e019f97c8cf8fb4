"""Keeps a recognizer in step with the people in the database and the model on disk."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from accessctl.progress import Progress, unwatched
from accessctl.recognition.match import Match
from accessctl.recognition.model import Model
from accessctl.recognition.recognizer import Recognizer
from accessctl.site import portraits
from accessctl.site.models.models import load_model, model_stamp
from accessctl.site.site import Site
from accessctl.store import faces
from accessctl.vision.face import Face

_PEOPLE_A_BATCH = 20
"""Few, because doors wait while a batch of new templates is written."""
_PEOPLE_A_LOAD = 500


@dataclass
class Edition:
    """A model, and a recognizer made with it from the gallery at some revision."""

    stamp: object
    model: Model
    recognizer: Recognizer
    revision: int = 0
    changed_at: float = -math.inf


class LiveGallery:
    def __init__(self, site: Site, progress: Progress = unwatched) -> None:
        self.site = site
        self._refreshing = threading.Lock()
        self.edition = self._build(progress, remake=False)

    def match(self, face: Face, claimed: Sequence[str] = ()) -> Match:
        return self.edition.recognizer.match(face, claimed)

    def refresh(self) -> None:
        """Take in whoever was enrolled, changed or erased, by any process."""
        with self._refreshing:
            self._catch_up(self.edition)

    def model_changed(self) -> bool:
        return model_stamp(self.site) != self.edition.stamp

    def rebuild(
        self,
        progress: Progress = unwatched,
        remake: bool = False,
        check: Callable[[Edition], None] = lambda edition: None,
    ) -> None:
        """Build a new edition beside the one in use, which stays if anything raises.

        ``remake`` makes every template again from the stored faces.
        """
        edition = self._build(progress, remake)
        check(edition)
        with self._refreshing:
            self._catch_up(edition)
            self.edition = edition

    def templates_of(
        self, model: Model, person_ids: Sequence[str], remake: bool = False
    ) -> dict[str, list[bytes]]:
        """Templates that are not stored for this model are made from the stored faces, and stored."""
        found: dict[str, list[bytes]] = {person_id: [] for person_id in person_ids}
        for start in range(0, len(person_ids), _PEOPLE_A_BATCH):
            batch = person_ids[start : start + _PEOPLE_A_BATCH]
            with self.site.db.read() as connection:
                rows = faces.templates_of(connection, batch, model.template_version)
                needed = {
                    face: faces.portrait(connection, face) for _, face, old in rows if remake or not old
                }
            made = {face: model.template(portraits.unpack(data)) for face, data in needed.items() if data}
            if changed := {face: made[face] for _, face, old in rows if made.get(face, old) != old}:
                with self.site.db.write() as connection:
                    faces.save_templates(connection, model.template_version, changed)
            for person_id, face, old in rows:
                found[person_id].append(changed.get(face) or old or b"")
        return found

    def _build(self, progress: Progress, remake: bool) -> Edition:
        stamp = model_stamp(self.site)
        model = load_model(self.site)
        revision, person_ids = self._changes_after(0)
        recognizer = Recognizer(model, self.site.settings.recognition)
        for start in range(0, len(person_ids), _PEOPLE_A_LOAD):
            batch = person_ids[start : start + _PEOPLE_A_LOAD]
            recognizer.put_many(self.templates_of(model, batch, remake))
            progress(start + len(batch), len(person_ids))
        return Edition(stamp, model, recognizer, revision)

    def _catch_up(self, edition: Edition) -> None:
        revision, person_ids = self._changes_after(edition.revision)
        for start in range(0, len(person_ids), _PEOPLE_A_LOAD):
            batch = person_ids[start : start + _PEOPLE_A_LOAD]
            edition.recognizer.put_many(self.templates_of(edition.model, batch))
            edition.changed_at = time.monotonic()
        edition.revision = revision

    def _changes_after(self, revision: int) -> tuple[int, list[str]]:
        with self.site.db.read() as connection:
            changes = faces.changes_after(connection, revision)
        return changes[-1][0] if changes else revision, [person_id for _, person_id in changes]
