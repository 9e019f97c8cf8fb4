"""The log, a page at a time or as it is written."""

import json
import time
from collections.abc import Iterator
from dataclasses import make_dataclass
from typing import Annotated, Any, Literal, get_type_hints

from flask import Response, request
from pydantic import BaseModel, Field

from accessctl.actor import Role
from accessctl.panel.api.models import api_blueprint, media
from accessctl.panel.guard import allow, bearer_secret
from accessctl.panel.inputs import LogQuery, Number
from accessctl.panel.replies import as_json
from accessctl.panel.state import Slow, panel, service, site
from accessctl.site import log
from accessctl.site.log import Event
from accessctl.site.staff import tokens

_HEARTBEAT_SECONDS = 1
"""An idle stream is written to this often, because only a write shows that its reader has gone."""

api = api_blueprint("events_api")

_TYPES = get_type_hints(Event) | {"granted": bool, "decision": Literal["allowed", "refused"] | None}
Entry: Any = make_dataclass("Entry", [(name, _TYPES[name]) for name in log.FIELDS])


class Entries(BaseModel):
    events: list[Entry]
    next_before: int | None


class PageQuery(LogQuery):
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    before: Number | None = None
    """The last page's next_before."""


class StreamQuery(LogQuery):
    after: Number | None = None
    """Begin after the event with this number, as the Last-Event-ID header does. By default, now."""


@api.get("/events", responses={200: Entries})
@allow(Role.VIEWER)
def list_events(query: PageQuery) -> Response:
    """A page of the log, newest first."""
    found = log.latest(site, query.as_filter(), query.limit + 1, query.before)
    rows = [log.as_row(event) for event in found[: query.limit]]
    return as_json({"events": rows, "next_before": rows[-1]["number"] if len(found) > query.limit else None})


@api.get("/events/stream", responses={200: media("text/event-stream")})
@allow(Role.VIEWER, Slow.STREAM)
def stream_events(query: StreamQuery) -> Response:
    """Server-sent events: each new entry as JSON, with its number as the id."""
    if last := request.headers.get("Last-Event-ID"):
        query = StreamQuery.of(request.args.to_dict() | {"after": last})
    own_site, stopping, secret = service.site, panel.stopping, bearer_secret()
    after = log.newest_number(site) if query.after is None else query.after
    batches = log.follow(own_site, query.as_filter(), after)

    def messages() -> Iterator[str]:
        beat_at = 0.0
        for batch in batches:
            if stopping.is_set() or not tokens.holder_of(own_site, secret):
                return
            if batch or time.monotonic() > beat_at:
                beat_at = time.monotonic() + _HEARTBEAT_SECONDS
                yield "".join(map(_message, batch)) or ":\n\n"

    return Response(messages(), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})


def _message(event: Event) -> str:
    return f"id: {event.number}\ndata: {json.dumps(log.as_row(event))}\n\n"
