"""All slow work on the recognizer, one piece at a time and off the doors' threads."""

import time
from dataclasses import dataclass, replace

from accessctl.errors import UserError
from accessctl.service.alarms import Alarms
from accessctl.service.gallery_loader import GalleryLoader
from accessctl.site.enrollment import retraining

_QUIET_SECONDS = 2
"""The fallback is trained once enrollments pause, rather than after each."""


@dataclass(frozen=True, slots=True)
class Retraining:
    running: bool = False
    done: int = 0
    total: int = 0
    error: str | None = None
    """Why the last one failed, leaving the old model in use."""


class Trainer:
    def __init__(self, loader: GalleryLoader, alarms: Alarms) -> None:
        self._loader, self._alarms = loader, alarms
        self._trained_on: object = None
        self.retraining = Retraining()

    def request_retraining(self) -> None:
        if not self.retraining.running:
            self.retraining = Retraining(running=True)

    def step(self) -> None:
        if self.retraining.running:
            with self._alarms.guard(None, "retraining"):
                self._retrain()
        if not (gallery := self._loader.loaded):
            return
        if gallery.model_changed():
            gallery.rebuild()
        edition = gallery.edition
        state = (id(edition), edition.revision)
        if state != self._trained_on and time.monotonic() - edition.changed_at > _QUIET_SECONDS:
            self._trained_on = state
            edition.recognizer.train_fallback()

    def _retrain(self) -> None:
        def progress(done: int, total: int) -> None:
            self.retraining = replace(self.retraining, done=done, total=total)

        try:
            retraining.retrain(self._loader.gallery, progress)
        except Exception as error:
            cause = str(error) if isinstance(error, UserError) else f"unexpected {type(error).__name__}"
            self.retraining = Retraining(error=cause)
            raise
        self.retraining = Retraining()
