"""Watching a door, unlocking it, and setting its mode."""

import time
from typing import Any

import numpy as np
from flask import Blueprint, Response, jsonify, request

from accessctl.access.rules import Mode
from accessctl.actor import Role
from accessctl.errors import UserError
from accessctl.panel import live
from accessctl.panel.guard import allow, note
from accessctl.panel.inputs import Input
from accessctl.panel.state import Slow, panel, service, site
from accessctl.site import entry, log
from accessctl.site.log import Event, Relay
from accessctl.site.people import people
from accessctl.site.upkeep import checklist
from accessctl.visits.watcher import Visitor

_RELAY_TIMEOUT = 5

pages = Blueprint("doors", __name__, url_prefix="/doors/<door_id>")


class ModeForm(Input):
    mode: Mode


@pages.get("/view")
@allow(Role.VIEWER, Slow.VIEW)
def view(door_id: str) -> Response:
    panel.await_next_picture()
    lookout = service.door(door_id).lookout
    seen = lookout.view
    scene = {
        "width": seen.frame.image.shape[1] if seen else 0,
        "faces": [_drawn(visitor) for visitor in seen.scene.visitors] if seen else [],
    }
    return live.picture_with(seen, scene)


@pages.post("/unlock")
@allow(Role.ADMIN)
def unlock(door_id: str) -> Response:
    door = service.door(door_id)
    event = door.unlock("the panel")
    if not event.granted:
        raise UserError(f"Not unlocked: {event.reason}.")
    if event.relay is Relay.SHADOW:
        raise UserError("Not unlocked: in shadow mode nothing unlocks.")
    note("unlocked a door", detail=door_id)
    if _answer_of_relay(event) is not Relay.FIRED:
        raise UserError("The lock's relay did not answer. The dashboard's alarm says why.")
    checklist.note_lock_tested(site, door_id)
    return jsonify(say=f"Unlocked for {door.settings.unlock_seconds:g} seconds.")


@pages.post("/mode")
@allow(Role.ADMIN)
def set_mode(door_id: str) -> Response:
    mode = ModeForm.of(request.form).mode
    entry.set_mode(site, door_id, mode)
    note("set a door's mode", detail=f"{door_id}: {mode}")
    return jsonify(say=f"{site.settings.door_name(door_id)} is in {mode} mode.")


def _answer_of_relay(event: Event) -> Relay | None:
    give_up = time.monotonic() + _RELAY_TIMEOUT
    while event.relay == Relay.ORDERED and time.monotonic() < give_up:
        time.sleep(0.03)
        event = log.get(site, event.number)
    return event.relay and Relay(event.relay)


def _drawn(visitor: Visitor) -> dict[str, Any]:
    match, verdict = visitor.match, visitor.verdict
    name = people.name_of(site, verdict.person if verdict else match.person if match else None)
    if verdict:
        tone, remark = ("good", "") if verdict.passed else ("bad", str(verdict.reason))
    else:
        tone, remark = "prompt", str(visitor.prompt)
    # The match's own blocks lie where the face was then, and it may have moved since.
    descriptor = service.gallery.edition.model.descriptor
    blocks = descriptor.outlines(visitor.face.landmarks, match.occlusion) if match and match.blocks else ()
    return {
        "box": [round(edge) for edge in visitor.face.box],
        "blocks": np.rint(blocks).astype(int).tolist(),
        "label": " · ".join(filter(None, (name, remark))),
        "tone": tone,
    }
