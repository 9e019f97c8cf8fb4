"""Loads the recognizer and keeps it up to date. While it is missing, only faces are refused."""

import threading
import time
from collections.abc import Sequence

from accessctl.errors import UnavailableError, UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.match import Match
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.site import Site
from accessctl.vision.face import Face

RETRY_SECONDS = 5.0


class GalleryLoader:
    """Holds the service's gallery once it has been loaded, and until then the reason why not."""

    def __init__(self, site: Site, progress: Progress) -> None:
        self._site, self._progress = site, progress
        self._failure: Exception | None = None
        self._retry_at = 0.0
        self.loaded: LiveGallery | None = None
        self.has_tried = threading.Event()

    @property
    def gallery(self) -> LiveGallery:
        if self.loaded:
            return self.loaded
        if not self._failure:
            raise UnavailableError("The recognizer is still loading. Try again shortly.")
        cause = (
            str(self._failure) if isinstance(self._failure, UserError) else "The dashboard's alarm says why."
        )
        raise UnavailableError(f"The recognizer could not be loaded. {cause}")

    def match(self, face: Face, claimed: Sequence[str] = ()) -> Match:
        return self.gallery.match(face, claimed)

    def step(self) -> None:
        """Raises for as long as the recognizer cannot be loaded."""
        if self.loaded:
            self.loaded.refresh()
        elif self._failure and time.monotonic() < self._retry_at:
            raise self._failure.with_traceback(None)
        else:
            self._load()

    def _load(self) -> None:
        try:
            self.loaded = LiveGallery(self._site, self._progress)
        except Exception as error:
            self._failure, self._retry_at = error, time.monotonic() + RETRY_SECONDS
            raise
        finally:
            self._progress = unwatched
            self.has_tried.set()
