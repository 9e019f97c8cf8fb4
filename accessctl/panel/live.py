"""A door's newest picture. Browsers ask for one at a time, so no viewer keeps a server thread."""

import json
from collections.abc import Mapping
from typing import Any

from flask import Response


def picture_with(jpeg: bytes, scene: Mapping[str, Any]) -> Response:
    """The JPEG is the body, and empty without a camera. What to show with it is JSON in a header."""
    return Response(
        jpeg, mimetype="image/jpeg", headers={"X-Scene": json.dumps(scene, separators=(",", ":"))}
    )
