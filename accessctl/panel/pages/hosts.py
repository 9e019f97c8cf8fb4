"""Adding, listing and removing door hosts."""

import re

from flask import Blueprint, Response, render_template, request, url_for

from accessctl.actor import Role
from accessctl.errors import NotFoundError
from accessctl.panel.guard import actor, allow
from accessctl.panel.inputs import Input
from accessctl.panel.replies import go
from accessctl.panel.site_doors import all_hosts
from accessctl.panel.state import site
from accessctl.site.hosts import registry, standing
from accessctl.site.hosts.standing import State

pages = Blueprint("hosts", __name__, url_prefix="/hosts")


class NewHost(Input):
    name: str = ""
    doors: str = ""


@pages.get("")
@allow(Role.ADMIN)
def show() -> str:
    hosts = map(standing.summarize, all_hosts())
    return render_template("hosts.html", hosts=sorted(hosts, key=lambda host: host.state is State.CONNECTED))


@pages.get("/<host_id>")
@allow(Role.ADMIN)
def show_one(host_id: str) -> str:
    if not (found := next((found for found in all_hosts() if found.host.id == host_id), None)):
        raise NotFoundError("There is no such host.")
    return render_template("host.html", host=standing.summarize(found))


@pages.post("")
@allow(Role.ADMIN)
def add() -> str:
    form = NewHost.of(request.form)
    code = registry.add(site, actor(), form.name, re.findall(r"[^\s,]+", form.doors))
    return render_template("join_code.html", code=code)


@pages.post("/<host_id>/code")
@allow(Role.ADMIN)
def new_code(host_id: str) -> str:
    return render_template("join_code.html", code=registry.new_code(site, actor(), host_id))


@pages.post("/<host_id>/remove")
@allow(Role.ADMIN)
def remove(host_id: str) -> Response:
    registry.remove(site, actor(), host_id)
    return go(url_for(".show"), "Its access has ended. It wipes its copy when it is next in touch.")


@pages.post("/<host_id>/forget")
@allow(Role.ADMIN)
def forget(host_id: str) -> Response:
    registry.forget(site, actor(), host_id)
    return go(url_for(".show"), "The host is forgotten.")
