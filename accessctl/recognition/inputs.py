"""Turns the faces, labels and settings that people give a method into checked values."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from numbers import Integral
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from accessctl.errors import UserError

MIN_SIDE = 5
"""Pixels. A narrower last axis would be taken for colour channels."""

MAX_STRETCH = 1.3
"""A face is resized to the gallery's size unless that would change its proportions by more than this."""

# Red and blue weigh the same, because an array does not say whether it is RGB or BGR.
_GREY_WEIGHTS = np.array([0.2065, 0.587, 0.2065], np.float32)
_PLAIN_LABELS = (str, int, float, np.generic)


class InputError(UserError, ValueError):
    """A method was given faces, labels or settings that it cannot use."""


def as_faces(images: Iterable[Any], shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    """Grey faces of one size, ``(n, height, width)``, with values from 0 to 255.

    The height and width are those of `shape`, or else the commonest among the images.
    """
    if isinstance(images, np.ndarray) and images.ndim == 3 and _is_ready(images, shape):
        return images
    greys = [_as_grey(image, index) for index, image in enumerate(_listed_images(images))]
    if shape is None:
        if not greys:
            raise InputError("There are no faces to fit: the list is empty.")
        ((shape, _),) = Counter(grey.shape for grey in greys).most_common(1)
    resized = [_resized(grey, shape, index) for index, grey in enumerate(greys)]
    return np.array(resized) if resized else np.empty((0, *shape), np.uint8)


def as_vectors(vectors: Iterable[Any], shape: tuple[int, ...] | None = None) -> NDArray[np.float32]:
    """Features that the caller has computed, one row for each face. Only their shape is checked."""
    try:
        rows = np.asarray(vectors, np.float32)
    except (TypeError, ValueError):
        raise InputError("The features must be numbers, and every face must have equally many.") from None
    if rows.ndim < 2:
        raise InputError(f"The features need one row for each face, but their shape is {rows.shape}.")
    if shape is not None and rows.shape[1:] != shape:
        raise InputError(f"Each probe's features have the shape {rows.shape[1:]}, and the gallery's {shape}.")
    return rows


def features_of(
    faces: NDArray[Any], features: Callable[[NDArray[Any]], Any], *axes: str
) -> NDArray[np.float32]:
    """The gallery's features, which must have one row for each face and then the named axes."""
    if not callable(features):
        raise InputError(f"features must be a function that takes an array of faces, not {features!r}.")
    found = features(faces)
    if not isinstance(found, np.ndarray) or found.ndim != 1 + len(axes) or len(found) != len(faces):
        given = found.shape if isinstance(found, np.ndarray) else f"a {type(found).__name__}"
        raise InputError(f"The features must be an array of shape (faces, {', '.join(axes)}), not {given}.")
    return found


def number_labels(labels: Iterable[Any], faces: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct labels, and for each face the index of its label among them.

    The distinct labels are sorted, or in the order of first appearance if they cannot be compared.
    """
    listed = _listed_labels(labels)
    if len(listed) != faces:
        raise InputError(f"There are {faces} faces and {len(listed)} labels. Give one label for each face.")
    try:
        distinct = list(dict.fromkeys(listed))
    except TypeError:
        raise InputError("Each label must be one value, such as a name or a number, not a list.") from None
    for label in distinct:
        if _is_missing(label):
            raise InputError(f"A label is missing: it is {label!r}. Leave that face out of the gallery.")
    with suppress(TypeError):
        distinct = sorted(distinct)
    # NumPy would turn a mix of types into text, and tuples into a table.
    is_plain = len(set(map(type, distinct))) == 1 and isinstance(distinct[0], _PLAIN_LABELS)
    classes = np.array(distinct) if is_plain else np.fromiter(distinct, object)
    numbers = {label: number for number, label in enumerate(distinct)}
    return classes, np.array([numbers[label] for label in listed], np.intp)


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_counts(**settings: object) -> None:
    """Each setting must be a whole number above 0, or None."""
    for name, value in settings.items():
        if value is not None and not _is_count(value):
            raise InputError(f"{name} must be a whole number above 0, not {value!r}.")


def check_pairs(**settings: object) -> None:
    """Each setting must be two whole numbers above 0, or None."""
    for name, value in settings.items():
        if value is not None and not (
            type(value) is tuple and len(value) == 2 and all(map(_is_count, value))
        ):
            raise InputError(f"{name} must be a tuple of two whole numbers above 0, not {value!r}.")


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and int(value) > 0


def _is_ready(faces: NDArray[Any], shape: tuple[int, ...] | None) -> bool:
    return faces.dtype == np.uint8 and min(faces.shape[1:]) >= MIN_SIDE and shape in (None, faces.shape[1:])


def _listed_images(images: Iterable[Any]) -> list[Any]:
    if isinstance(images, str | os.PathLike):
        raise InputError("The faces must be images, not a path. To read a folder, use load_folder().")
    shape: tuple[int, ...] = images.shape if isinstance(images, np.ndarray) else ()
    is_table = len(shape) == 2 or (len(shape) == 3 and shape[2] < MIN_SIDE)
    if is_table or not isinstance(images, Iterable) or isinstance(images, Mapping):
        given = f"an array of shape {shape}" if is_table else f"a {type(images).__name__}"
        raise InputError(
            f"The faces must be a list of images or an array of shape (faces, height, width), not {given}. "
            "Put a single face in a list, and reshape flattened faces."
        )
    return list(images)


def _as_grey(image: Any, index: int) -> NDArray[Any]:
    if isinstance(image, str | os.PathLike):
        raise InputError(
            f"Face {index} is the path {image}, not an image. To read photos, use load_folder()."
        )
    if isinstance(image, Pillow.Image) and not image.mode.startswith(("I", "F")):
        image = image.convert("L" if image.mode in ("1", "L", "LA") else "RGB")
    try:
        pixels = np.asarray(image)
    except ValueError:
        raise InputError(f"Face {index} is not an image: its rows differ in length.") from None
    if pixels.dtype.kind not in "uif":
        given = "None" if image is None else f"an array of {pixels.dtype}"
        raise InputError(f"Face {index} is {given}, not an image of grey levels.")
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or min(pixels.shape[:2]) < MIN_SIDE or channels not in (1, 3, 4):
        raise InputError(
            f"Face {index} has the shape {pixels.shape}. A face must be (height, width) or "
            f"(height, width, channels), and at least {MIN_SIDE} pixels on each side."
        )
    pixels = _as_levels(pixels, index)
    if channels == 1:
        return pixels.reshape(pixels.shape[:2])
    return (pixels[..., :3] @ _GREY_WEIGHTS).round().astype(np.uint8)


def _as_levels(pixels: NDArray[Any], index: int) -> NDArray[Any]:
    """Floats from 0 to 1, as scikit-learn and scikit-image give them, are scaled up."""
    if pixels.dtype == np.uint8:
        return pixels
    if not np.isfinite(pixels).all():
        raise InputError(f"Face {index} holds NaN or infinity.")
    low, high = pixels.min(), pixels.max()
    if low < 0 or high > 255:
        raise InputError(
            f"Face {index} has values from {low:g} to {high:g}. Scale or clip them to 0-255, or to 0-1."
        )
    if pixels.dtype.kind == "f" and high < 2:
        return np.minimum(255 * pixels.astype(np.float64), 255).astype(np.float32)
    return pixels.astype(np.float32)


def _resized(face: NDArray[Any], shape: tuple[int, ...], index: int) -> NDArray[Any]:
    if face.shape == shape:
        return face
    (height, width), (wanted_height, wanted_width) = face.shape, shape
    if not 1 / MAX_STRETCH <= (width / height) / (wanted_width / wanted_height) <= MAX_STRETCH:
        raise InputError(
            f"Face {index} is {width}x{height} pixels, but the gallery's faces are "
            f"{wanted_width}x{wanted_height}. Crop all faces alike, for example with align_face()."
        )
    interpolation = cv2.INTER_AREA if wanted_width <= width else cv2.INTER_LINEAR
    return cv2.resize(face, (wanted_width, wanted_height), interpolation=interpolation)


def _listed_labels(labels: Iterable[Any]) -> list[Any]:
    if isinstance(labels, str | bytes | Mapping | Set) or not isinstance(labels, Iterable):
        raise InputError(f"The labels must be a list with one for each face, not a {type(labels).__name__}.")
    if not hasattr(labels, "__array__"):
        return list(labels)
    array = np.asarray(labels)
    # MATLAB files hold labels as one column or one row.
    if array.size != max(array.shape, default=1) and array.size:
        raise InputError(f"The labels have the shape {array.shape}. Give one label for each face.")
    return array.ravel().tolist()


def _is_missing(label: Any) -> bool:
    """None, NaN, or pandas' NA, whose comparisons give neither True nor False."""
    return label is None or not isinstance(same := label == label, bool | np.bool_) or not same
