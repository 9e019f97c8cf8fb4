"""Tells when a request was sent, so that one which was held up on the way opens no door.

Each answer carries this machine's monotonic time. The page's script keeps that clock running, and sends its
reading with each request. The browser's own date and time play no part.
"""

import math
import time

from flask import Response, g, request

from accessctl.panel.state import service

HEADER = "X-Panel-Clock"


def stamp(response: Response) -> Response:
    if "user" in g:
        response.headers[HEADER] = f"{time.monotonic():.3f}"
    return response


def sent_at() -> float:
    """Without a reading, only a stall of this process can be allowed for."""
    reading = request.headers.get(HEADER, math.nan, float)
    return min(reading, time.monotonic()) if math.isfinite(reading) else service.stalls.earliest_arrival()
