"""Health, Prometheus metrics, and the API's own description."""

import time
from collections.abc import Iterator
from typing import cast

from flask import Response, current_app
from flask_openapi3 import OpenAPI
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from pydantic import BaseModel

from accessctl.actor import Role
from accessctl.hardware.lock import LockState
from accessctl.panel.api.models import api_blueprint, media
from accessctl.panel.guard import access_to, allow
from accessctl.panel.replies import as_json
from accessctl.panel.site_doors import overview
from accessctl.panel.state import panel, service, site
from accessctl.policy.records import Mode
from accessctl.service.alarms import Alarm
from accessctl.service.door import DoorStatus
from accessctl.site.people import people

_DOOR_GAUGES = {
    "camera_ok": "Whether the camera sends a usable picture.",
    "readers_ok": "Whether all the card readers can be heard. Missing without any.",
    "recognizer_ok": "Whether the recognizer is loaded.",
    "frames_a_second": "Frames that the door looks at.",
    "unlocked": "Whether the lock is released. Missing while that is unknown.",
    "open": "Whether the door contact says that it is open.",
    "known": "Whether the door's state is known. It is not while its host is out of touch.",
    "up_to_date": "Whether every change has reached the door's host.",
}

api = api_blueprint("monitoring_api")


class Health(BaseModel):
    ok: bool
    doors: list[DoorStatus]
    alarms: list[Alarm]


@api.get("/health", responses={200: Health})
@allow(Role.VIEWER)
def health() -> Response:
    """Each door's state and the active alarms. ok is false while there is any alarm."""
    return as_json(service.health())


@api.get("/metrics", responses={200: media("text/plain")})
@allow(Role.VIEWER)
def metrics() -> Response:
    """Metrics for Prometheus. None names a person."""
    registry = CollectorRegistry()
    registry.register(_Metrics())
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), content_type="text/plain; version=0.0.4; charset=utf-8")


@api.get("/openapi.json", responses={200: media("application/json")})
@allow(Role.VIEWER)
def openapi() -> Response:
    """This description. Each operation's security requirement names the role that it needs."""
    description = cast(OpenAPI, current_app).api_doc
    for rule in current_app.url_map.iter_rules():
        operations = description["paths"].get(rule.rule.replace("<", "{").replace(">", "}"), {})
        for method, operation in operations.items():
            if method.upper() in (rule.methods or ()) and (access := access_to(rule.endpoint)):
                operation["security"] = [{"token": [access.role]}]
    return as_json(description)


class _Metrics(Collector):
    def collect(self) -> Iterator[Metric]:
        events = CounterMetricFamily("accessctl_events", "Log entries.", labels=["door", "kind", "outcome"])
        for labels, count in panel.event_counts.copy().items():
            events.add_metric(labels, count)
        yield events
        seen = overview()
        yield from _door_metrics(seen.doors)
        yield GaugeMetricFamily("accessctl_people", "People on record.", people.count(site))
        yield GaugeMetricFamily("accessctl_alarms", "Active alarms.", len(seen.alarms))
        yield GaugeMetricFamily(
            "accessctl_uptime_seconds", "Since the start.", time.monotonic() - service.started_at
        )


def _door_metrics(doors: list[DoorStatus]) -> Iterator[Metric]:
    for name, meaning in _DOOR_GAUGES.items():
        gauge = GaugeMetricFamily(f"accessctl_door_{name}", meaning, labels=["door"])
        for door in doors:
            if (value := getattr(door, name)) is not None:
                gauge.add_metric([door.id], value)
        yield gauge
    for name, choices in (("mode", list(Mode)), ("lock_state", list(LockState))):
        meaning = f"1 for the door's {name.replace('_', ' ')}."
        gauge = GaugeMetricFamily(f"accessctl_door_{name}", meaning, labels=["door", name])
        for door in doors:
            for choice in choices:
                gauge.add_metric([door.id, str(choice)], getattr(door, name) is choice)
        yield gauge
