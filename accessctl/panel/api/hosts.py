"""Door hosts."""

from flask import Response
from pydantic import BaseModel, RootModel

from accessctl.actor import Role
from accessctl.panel.api.models import Body, api_blueprint
from accessctl.panel.guard import actor, allow
from accessctl.panel.replies import as_json
from accessctl.panel.site_doors import all_hosts
from accessctl.panel.state import site
from accessctl.site.hosts import registry, standing
from accessctl.site.hosts.standing import HostSummary

api = api_blueprint("hosts_api")


class WhichHost(BaseModel):
    host: str
    """Its name or its id."""


class NewHost(Body):
    name: str
    doors: list[str]
    """The ids of the doors that it is to run. No other door of the site may have one of them."""


class JoinCode(BaseModel):
    """The code is a secret, and cannot be read again."""

    id: str
    code: str


class Hosts(RootModel[list[HostSummary]]):
    """A removed host stays until it is forgotten, or for a week after it has wiped its copy."""


@api.get("/hosts", responses={200: Hosts})
@allow(Role.ADMIN)
def list_hosts() -> Response:
    """List the door hosts, and how each stands."""
    return as_json(list(map(standing.summarize, all_hosts())))


@api.post("/hosts", responses={201: JoinCode})
@allow(Role.ADMIN)
def add_host(body: NewHost) -> Response:
    """Add a door host, and get the code that its machine joins with."""
    code = registry.add(site, actor(), body.name, body.doors)
    return as_json(JoinCode(id=registry.named(site, body.name).id, code=code), 201)


@api.post("/hosts/<host>/code", responses={200: JoinCode})
@allow(Role.ADMIN)
def new_code(path: WhichHost) -> Response:
    """Make a new join code. The earlier one, and any machine that joined with it, stop working."""
    host_id = registry.named(site, path.host).id
    return as_json(JoinCode(id=host_id, code=registry.new_code(site, actor(), host_id)))


@api.delete("/hosts/<host>", responses={204: None})
@allow(Role.ADMIN)
def remove_host(path: WhichHost) -> Response:
    """End a host's access. It wipes its copy when it is next in touch."""
    registry.remove(site, actor(), registry.named(site, path.host).id)
    return Response(status=204)


@api.post("/hosts/<host>/forget", responses={204: None})
@allow(Role.ADMIN)
def forget_host(path: WhichHost) -> Response:
    """Take a host off the list. If it has not wiped its copy yet, it is never told to."""
    registry.forget(site, actor(), registry.named(site, path.host).id)
    return Response(status=204)
