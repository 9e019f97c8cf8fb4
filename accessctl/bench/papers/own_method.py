"""A researcher's own method, named as ``module:Class`` or ``file.py:Class``."""

import importlib
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from accessctl.errors import UserError
from accessctl.recognition.contract import Faces, Labels, Method, Scores

_NEEDED = "It must have fit(faces, labels), and score(faces), which returns a matrix of probes by people."


class OwnMethod(Method):
    """Checks what the researcher's code returns, so that a slip gives a message and not a wrong figure."""

    def __init__(self, name: str, build: Callable[[], Any]) -> None:
        self._name = name
        with _running(name):
            self._method = build()
        for needed in ("fit", "score"):
            if not callable(getattr(self._method, needed, None)):
                raise UserError(f"{name} has no {needed}(). {_NEEDED}")

    def _fit(self, faces: Faces, labels: Labels) -> None:
        with _running(self._name):
            self._method.fit(faces.copy(), labels.copy())
        people = np.unique(labels)
        classes = np.asarray(list(getattr(self._method, "classes_", people)))
        if not np.array_equal(np.sort(classes), people):
            raise UserError(f"The classes_ of {self._name} are not the labels that it was given.")
        self._columns = np.argsort(classes)

    def _score(self, faces: Faces) -> Scores:
        with _running(self._name):
            returned = self._method.score(faces.copy())
        try:
            scores = np.asarray(returned, np.float64)
        except (TypeError, ValueError, RuntimeError) as error:
            raise UserError(f"{self._name} did not return a matrix of numbers ({error}). {_NEEDED}") from None
        if scores.shape != (expected := (len(faces), len(self._columns))):
            raise UserError(
                f"{self._name} returned scores of shape {scores.shape}. They must be {expected}: "
                "one row for each probe, and one column for each person."
            )
        if np.isnan(scores).any():
            raise UserError(f"{self._name} returned NaN as a score. To rule a person out, return -inf.")
        return scores[:, self._columns]  # type: ignore[return-value]  # Rounding to float32 could make ties.


def import_method(name: str) -> Callable[[], Method]:
    """What builds the method. A module is looked for in the current folder first, as Python itself does."""
    module_name, _, attribute = name.rpartition(":")
    folder = Path.cwd()
    if module_name.endswith(".py"):
        if not (file := Path(module_name).absolute()).is_file():
            raise UserError(f"There is no file {module_name}.")
        folder, module_name = file.parent, file.stem
    if not all(module_name.split(".")) or not attribute:
        raise UserError(f"Name your own method as module:Class or file.py:Class, not {name!r}.")
    sys.path.insert(0, str(folder))
    with _running(name):
        try:
            module = importlib.import_module(module_name)
        except ModuleNotFoundError as error:
            if not f"{module_name}.".startswith(f"{error.name}."):
                raise
            raise UserError(f"There is no module {module_name} in {folder}, nor is one installed.") from None
    try:
        build = attrgetter(attribute)(module)
    except AttributeError:
        raise UserError(f"{getattr(module, '__file__', module_name)} has no {attribute}.") from None
    OwnMethod(name, build)  # Fails now, and not after the faces were loaded.
    return partial(OwnMethod, name, build)


@contextmanager
def _running(name: str) -> Iterator[None]:
    """Keeps the method's prints out of the results, and shows its errors with their traceback."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except UserError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename != __file__ and "importlib" not in frame.filename]
        details = "".join([*traceback.format_list(own), *traceback.format_exception_only(error)])
        raise UserError(f"{name} failed:\n{details.rstrip()}") from None
