"""The dashboard, and the checklist that a new site starts with."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from flask import Blueprint, Response, render_template, request, url_for

from accessctl.actor import Role
from accessctl.panel.guard import actor, allow
from accessctl.panel.pages.doors import ModeForm, RulesForm, once_delivered
from accessctl.panel.replies import go
from accessctl.panel.site_doors import overview
from accessctl.panel.state import service, site
from accessctl.service.door_status import DoorStatus
from accessctl.site import log
from accessctl.site.doors import modes
from accessctl.site.enrollment import photos
from accessctl.site.log import EVERYTHING, Outcome
from accessctl.site.people import rules
from accessctl.site.upkeep import checklist as steps
from accessctl.site.upkeep import retention

_LATEST = 5
_MAX_CARDS = 4
"""With more doors, the dashboard lists them, and each has its live view on a page of its own."""
_HOUR = timedelta(hours=1)

pages = Blueprint("dashboard", __name__)


@dataclass(frozen=True, slots=True)
class Hour:
    start: datetime
    granted: int
    refused: int
    shadow: int
    failed: int
    unconfirmed: int

    @property
    def unopened(self) -> int:
        """Allowed, but not known to have unlocked the door."""
        return self.shadow + self.failed + self.unconfirmed


@pages.get("/")
@allow(Role.VIEWER)
def show() -> str:
    hours, seen = _last_day(), overview()
    alarmed = {alarm.door for alarm in seen.alarms}

    def is_calm(door: DoorStatus) -> bool:
        return door.known and door.up_to_date and door.id not in alarmed

    return render_template(
        "dashboard.html",
        doors=sorted(seen.doors, key=is_calm) if len(seen.doors) > _MAX_CARDS else seen.doors,
        max_cards=_MAX_CARDS,
        alarms=seen.alarms,
        new_doors=[door for door, answer in rules.sharing(site).items() if answer is None],
        events=log.latest(site, EVERYTHING, _LATEST),
        hours=hours,
        busiest=max(hour.granted + hour.refused + hour.unopened for hour in hours),
        done=None if steps.is_dismissed(site) else _done(),
        doubtful=photos.count_doubtful_records(site),
        erasures=retention.announced_erasures(site),
        shortened=retention.shortened_periods(site),
    )


@pages.post("/mode")
@allow(Role.ADMIN)
def set_every_mode() -> Response:
    mode = ModeForm.of(request.form).mode
    modes.set_mode(site, actor(), None, mode)
    return once_delivered(site.door_ids, f"Every door is in {mode} mode.")


@pages.post("/new-doors")
@allow(Role.ADMIN)
def share_rules() -> Response:
    shared = RulesForm.of(request.form).shared
    for door in request.form.getlist("door"):
        rules.share_rules(site, actor(), door, shared)
    if shared:
        return go(url_for(".show"), "The hours for every door now apply at these doors.")
    return go(url_for("rules.show"), "These doors open only for groups that you give hours at each.")


@pages.get("/start")
@allow(Role.ADMIN)
def checklist() -> str:
    return render_template("checklist.html", done=_done(), doors=service.doors.values())


@pages.post("/start/dismiss")
@allow(Role.ADMIN)
def dismiss_checklist() -> Response:
    steps.dismiss(site, actor())
    return go(url_for(".show"))


def _done() -> dict[str, bool]:
    return {
        "camera": all(door.status().camera_ok is not False for door in service.doors.values()),
        "person": steps.has_faces(site),
        "lock": steps.tested_locks(site) >= service.doors.keys(),
        "model": not service.fetcher.missing(),
    }


def _last_day() -> list[Hour]:
    """Counted in UTC, so that an hour which daylight saving repeats has a bar of its own."""
    this_hour = datetime.now(site.zone).replace(minute=0, second=0, microsecond=0).astimezone(UTC)
    periods = [(this_hour - ago * _HOUR, this_hour - (ago - 1) * _HOUR) for ago in range(23, -1, -1)]
    starts = [start.astimezone(site.zone) for start, _ in periods]
    outcomes = (Outcome.GRANTED, Outcome.REFUSED, Outcome.SHADOW, Outcome.FAILED, Outcome.UNCONFIRMED)
    return list(map(Hour, starts, *(log.count_between(site, outcome, periods) for outcome in outcomes)))
