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
    """When the request was sent, on the monotonic clock.

    If it lacks the header, this is the earliest time at which it can have reached this process.
    """
    reading = request.headers.get(HEADER, math.nan, float)
    return min(reading, time.monotonic()) if math.isfinite(reading) else service.stalls.earliest_arrival()
