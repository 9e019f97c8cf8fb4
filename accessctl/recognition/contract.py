"""The contract that every recognition method keeps, at the door and in the benchmark."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.inputs import InputError, as_faces, as_vectors, number_labels

Faces = NDArray[Any]
"""Aligned grey faces, ``(n, height, width)``, with values from 0 to 255."""

Labels = NDArray[np.intp]
"""The number of each face's person, ``(n,)``. People are numbered from 0 without gaps."""

Scores = NDArray[np.float32]
"""``(probes, people)``. A higher score is a better match, on a scale that is the method's own."""

PRECOMPUTED = np.asarray
"""As a method's ``features``, this says that the caller passes features in place of faces."""


class Method(ABC):
    """Learns a gallery of labelled faces, and scores probes against each of its people.

    This class checks the input and numbers the labels. A subclass writes `_fit` and `_score`.
    """

    classes_: NDArray[Any]
    """The gallery's distinct labels, set by `fit`. Column ``i`` of the scores belongs to ``classes_[i]``."""

    _shape: tuple[int, ...] | None = None

    def fit(self, faces: Iterable[Any], labels: Iterable[Any]) -> Self:
        """Learn the gallery, and forget any earlier one.

        `faces` is a list or an array of aligned images. `labels` has a name or other value for each.
        """
        gallery = self._checked(faces, None)
        classes, numbers = number_labels(labels, len(gallery))
        self._shape = None  # A fit that fails halfway must not leave a mix of two galleries in use.
        self._fit(gallery, numbers)
        self.classes_, self._shape = classes, gallery.shape[1:]
        return self

    def score(self, faces: Iterable[Any]) -> Scores:
        """Score each probe against every person. Naming or refusing somebody is the caller's job."""
        return self._score(self._probes(faces))

    @abstractmethod
    def _fit(self, faces: Faces, labels: Labels) -> None: ...

    @abstractmethod
    def _score(self, faces: Faces) -> Scores: ...

    def _probes(self, faces: Iterable[Any]) -> Faces:
        if self._shape is None:
            raise InputError(f"This {type(self).__name__} has no gallery yet. Call fit(faces, labels) first.")
        return self._checked(faces, self._shape)

    def _checked(self, faces: Iterable[Any], shape: tuple[int, ...] | None) -> Faces:
        is_precomputed = getattr(self, "features", None) is PRECOMPUTED
        return as_vectors(faces, shape) if is_precomputed else as_faces(faces, shape)
