"""Watching a door, unlocking it or holding it open, setting its mode and rules, and its alarms."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from flask import Blueprint, Response, jsonify, render_template, request, url_for

from accessctl.actor import Role
from accessctl.errors import NotFoundError
from accessctl.panel import live, timing, wording
from accessctl.panel.guard import actor, allow
from accessctl.panel.inputs import Input
from accessctl.panel.replies import go
from accessctl.panel.site_doors import all_doors, door_name, overdue_hosts, overview
from accessctl.panel.state import Slow, panel, service, site
from accessctl.policy.records import Mode
from accessctl.service.door_pictures import Mark, Sight
from accessctl.site import log
from accessctl.site.doors import alarms, holding, modes, remote
from accessctl.site.hosts import standing
from accessctl.site.log import Filter, Outcome
from accessctl.site.people import people, rules
from accessctl.site.upkeep import checklist

_LATEST = 8
_USUAL_EVENT = timedelta(hours=2)

pages = Blueprint("doors", __name__, url_prefix="/doors/<door_id>")


class ModeForm(Input):
    mode: Mode


class RulesForm(Input):
    shared: bool


@pages.get("/watch")
@allow(Role.VIEWER)
def show(door_id: str) -> str:
    seen = overview()
    if not (door := next((door for door in seen.doors if door.id == door_id), None)):
        raise NotFoundError("There is no such door.")
    return render_template(
        "door.html",
        door=door,
        alarms=[alarm for alarm in seen.alarms if alarm.door == door_id],
        new_doors=[door_id] if modes.state_of(site, door_id).shares_rules is None else [],
        events=log.latest(site, Filter(door=door_id), _LATEST),
    )


@pages.get("/view")
@allow(Role.VIEWER, Slow.VIEW)
def view(door_id: str) -> Response:
    panel.await_next_picture()
    jpeg, sight = service.site_door(door_id).look() or (b"", Sight(0, []))
    return live.picture_with(jpeg, {"width": sight.width, "faces": list(map(_drawn, sight.marks))})


@pages.post("/unlock")
@allow(Role.ADMIN)
def unlock(door_id: str) -> Response:
    remote.check_unlocked(service.site_door(door_id).unlock(actor(), timing.sent_at()))
    checklist.note_lock_tested(site, door_id)
    seconds = all_doors()[door_id].unlock_seconds
    return jsonify(say=f"Unlocked for {seconds:g} seconds." if seconds else "Unlocked.")


@pages.app_template_global()
def usual_end_of_hold() -> datetime:
    return datetime.now(UTC) + _USUAL_EVENT


@pages.post("/hold")
@allow(Role.ADMIN)
def hold_open(door_id: str) -> Response:
    end = holding.hold_open(site, actor(), door_id, request.form.get("until", ""))
    return once_delivered([door_id], f"{door_name(door_id)} is held open until {wording.minute(end)}.")


@pages.post("/hold/end")
@allow(Role.ADMIN)
def end_hold(door_id: str) -> Response:
    holding.end_hold(site, actor(), door_id)
    return once_delivered([door_id], "The hold has ended.")


@pages.post("/mode")
@allow(Role.ADMIN)
def set_mode(door_id: str) -> Response:
    mode = ModeForm.of(request.form).mode
    modes.set_mode(site, actor(), door_id, mode)
    return once_delivered([door_id], f"{door_name(door_id)} is in {mode} mode.")


@pages.post("/rules")
@allow(Role.ADMIN)
def share_rules(door_id: str) -> Response:
    shared = RulesForm.of(request.form).shared
    rules.share_rules(site, actor(), door_id, shared)
    name = door_name(door_id)
    if shared:
        return go(url_for("rules.show"), f"The hours for every door now apply at {name}.")
    return go(url_for("rules.show"), f"{name} opens only for groups that you give hours at that door.")


@pages.post("/acknowledge")
@allow(Role.ADMIN)
def acknowledge(door_id: str) -> Response:
    alarms.acknowledge(site, actor(), door_id, request.form.get("alarm"))
    service.alarms.write_to_log()
    return jsonify(say="Acknowledged.")


def once_delivered(door_ids: Collection[str], news: str) -> Response:
    """Says ``news`` only if the change has reached the hosts of these doors."""
    if overdue := [found for found in overdue_hosts() if set(found.host.doors) & set(door_ids)]:
        return jsonify(
            say=f"Saved, but not in force everywhere. {standing.warning(site, overdue)}", tone="bad"
        )
    return jsonify(say=news)


def _drawn(mark: Mark) -> dict[str, Any]:
    tone, label = wording.OUTCOMES[mark.outcome] if mark.outcome else ("prompt", "")
    remark = mark.remark or ("" if mark.outcome is Outcome.GRANTED else label.lower())
    return {
        "box": mark.box,
        "blocks": mark.blocks,
        "label": " · ".join(filter(None, (people.name_of(site, mark.person_id), remark))),
        "tone": tone,
    }
