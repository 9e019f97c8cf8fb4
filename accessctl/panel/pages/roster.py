"""Importing a roster. The browser sends the file twice, to preview and to import, so none is kept here."""

from flask import Blueprint, Response, render_template, request, url_for

from accessctl.actor import Role
from accessctl.panel.guard import actor, allow
from accessctl.panel.inputs import Input, uploads
from accessctl.panel.replies import go
from accessctl.panel.state import Slow, site
from accessctl.site.people.roster import merge
from accessctl.site.people.roster.dates import DateOrder
from accessctl.site.people.roster.sheet import read_sheet

_SHOWN = 200

pages = Blueprint("roster", __name__, url_prefix="/people/import")


class Options(Input):
    encoding: str = "utf-8"
    date_order: DateOrder | None = None
    apply: bool = False


@pages.get("")
@allow(Role.ADMIN)
def form() -> str:
    return render_template("roster.html")


@pages.post("")
@allow(Role.ADMIN, Slow.ROSTER)
def send() -> Response | str:
    options = Options.of(request.form)
    with uploads()[0].open() as file:
        sheet = read_sheet(file, options.encoding, options.date_order)
    if options.apply:
        summary = merge.apply(site, actor(), sheet).summary
        return go(url_for("people.search"), f"Imported: {summary}.")
    preview = merge.preview(site, sheet)
    changes = sorted(preview.changes, key=lambda change: ("update", "add", "keep").index(change.action))
    return render_template("roster_preview.html", sheet=sheet, preview=preview, shown=changes[:_SHOWN])
