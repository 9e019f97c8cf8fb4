"""The dashboard, and the checklist that a new site starts with."""

from flask import Blueprint, Response, render_template, request, url_for

from accessctl.actor import Role
from accessctl.panel.guard import actor, allow
from accessctl.panel.pages.doors import ModeForm, RulesForm, once_delivered
from accessctl.panel.replies import go
from accessctl.panel.site_doors import overview
from accessctl.panel.state import panel, service, site
from accessctl.service.door_status import DoorStatus
from accessctl.site import log
from accessctl.site.doors import modes
from accessctl.site.enrollment import photos
from accessctl.site.log import EVERYTHING
from accessctl.site.people import rules
from accessctl.site.upkeep import checklist as steps
from accessctl.site.upkeep import retention

_LATEST = 5
_MAX_CARDS = 4
"""With more doors, the dashboard lists them, and each has its live view on a page of its own."""

pages = Blueprint("dashboard", __name__)


@pages.get("/")
@allow(Role.VIEWER)
def show() -> str:
    hours, seen = panel.last_day.hours(service.site), overview()
    alarmed = {alarm.door for alarm in seen.alarms}

    def is_calm(door: DoorStatus) -> bool:
        return door.known and door.up_to_date and door.id not in alarmed

    return render_template(
        "dashboard.html",
        doors=sorted(seen.doors, key=lambda door: (not door.mode_pending, is_calm(door)))
        if len(seen.doors) > _MAX_CARDS
        else seen.doors,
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
