"""Unlocking a door and holding it open, at those doors whose settings let the API do so."""

from datetime import datetime

from flask import Response
from pydantic import BaseModel

from accessctl.actor import Role
from accessctl.errors import ForbiddenError
from accessctl.panel import timing
from accessctl.panel.api.models import Body, api_blueprint
from accessctl.panel.guard import actor, allow
from accessctl.panel.replies import as_json
from accessctl.panel.state import service, site
from accessctl.site.doors import holding, profiles, remote

api = api_blueprint("opening_api")


class DoorToOpen(BaseModel):
    door_id: str


class NewHold(Body):
    until: str
    """A date and time, a time today, or a length such as 2h. With no offset, on the site's clock."""


class Hold(BaseModel):
    until: datetime


@api.post("/doors/<door_id>/unlock", responses={204: None})
@allow(Role.ADMIN)
def unlock(path: DoorToOpen) -> Response:
    """Unlock a door for its usual time. The door must have api_unlock = true."""
    sent_at = timing.sent_at()
    remote.check_unlocked(service.site_door(_openable(path.door_id)).unlock(actor(), sent_at))
    return Response(status=204)


@api.put("/doors/<door_id>/hold", responses={200: Hold})
@allow(Role.ADMIN)
def hold_open(path: DoorToOpen, body: NewHold) -> Response:
    """Hold a door open from now until a time. The door must have api_unlock = true."""
    return as_json(Hold(until=holding.hold_open(site, actor(), _openable(path.door_id), body.until)))


@api.delete("/doors/<door_id>/hold", responses={204: None})
@allow(Role.ADMIN)
def end_hold(path: DoorToOpen) -> Response:
    """End a hold early."""
    holding.end_hold(site, actor(), path.door_id)
    return Response(status=204)


def _openable(door_id: str) -> str:
    if not profiles.of_door(site, door_id).api_unlock:
        raise ForbiddenError("The API may not open this door. To let it, set api_unlock = true for the door.")
    return door_id
