"""A door's newest picture. Browsers ask for one at a time, so no viewer keeps a server thread."""

import json
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np
from flask import Response

from accessctl.service.lookout import View
from accessctl.vision.align import warp
from accessctl.vision.frame import Image
from accessctl.vision.photos import encode_jpeg

_WIDEST = 800
_QUALITY = 70

_jpegs: dict[int, bytes] = {}
"""By the id of the frame's image. Viewers share each, and it goes when the frame does."""


def picture_with(view: View | None, scene: Mapping[str, Any]) -> Response:
    """The JPEG is the body, and empty without a camera. What to show with it is JSON in a header."""
    body = _jpeg(view.frame.image) if view else b""
    return Response(
        body, mimetype="image/jpeg", headers={"X-Scene": json.dumps(scene, separators=(",", ":"))}
    )


def _jpeg(image: Image) -> bytes:
    if id(image) not in _jpegs:
        height, width = image.shape[:2]
        scale = _WIDEST / width
        shown = warp(image, scale * np.eye(2, 3), _WIDEST, round(scale * height)) if scale < 1 else image
        _jpegs[id(image)] = encode_jpeg(shown, _QUALITY)
        weakref.finalize(image, _jpegs.pop, id(image), None)
    return _jpegs[id(image)]
