"""A researcher's own method, named as ``module:Class`` or ``file.py:Class``."""

import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import ModuleType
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
    """A function that builds the method afresh on each call."""
    place, _, attribute = name.rpartition(":")
    if not attribute or not (place.endswith(".py") or all(place.split("."))):
        raise UserError(f"Name your own method as module:Class or file.py:Class, not {name!r}.")
    with _running(name):
        module = _import_file(Path(place)) if place.endswith(".py") else _import_module(place)
    try:
        build = attrgetter(attribute)(module)
    except AttributeError:
        raise UserError(f"{getattr(module, '__file__', place)} has no {attribute}.") from None
    OwnMethod(name, build)  # Fails now, and not after the faces were loaded.
    return partial(OwnMethod, name, build)


def _import_module(name: str) -> ModuleType:
    """The current folder is searched first, as it is by ``python -m``."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # The module is there, but something that it imports is not.
        raise UserError(f"There is no module {name} in {Path.cwd()}, nor is one installed.") from None


def _import_file(path: Path) -> ModuleType:
    """Under a name of its own, so that old/model.py and new/model.py can be compared."""
    spec = importlib.util.spec_from_file_location(f"own_method_{len(sys.modules)}", path.absolute())
    if not (path.is_file() and spec and spec.loader):
        raise UserError(f"There is no file {path}.")
    sys.path.insert(0, str(path.absolute().parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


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
