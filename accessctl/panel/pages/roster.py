"""Importing a roster. The browser sends the file twice, to preview and to import, so none is kept here."""

from flask import Blueprint, Response, render_template, request, url_for

from accessctl.actor import Role
from accessctl.panel.guard import actor, allow
from accessctl.panel.inputs import Input, Number, upload
from accessctl.panel.replies import go
from accessctl.panel.state import Slow, site
from accessctl.site.people import rules
from accessctl.site.people.roster import merge
from accessctl.site.people.roster.dates import DateOrder
from accessctl.site.people.roster.plan import Options, abridged
from accessctl.site.people.roster.sheet import read_sheet, reading_of
from accessctl.site.people.roster.table import WhichTabError

_MAX_SHOWN = 500
"""Of each kind of change."""

pages = Blueprint("roster", __name__, url_prefix="/people/import")


class Form(Input):
    encoding: str = "utf-8"
    date_order: DateOrder | None = None
    tab: str | None = None
    lapse_missing: bool = False
    max_lapses: Number | None = None
    accept_doubts: bool = False
    previewed: str | None = None
    """The preview's fingerprint, which only its Import button sends."""


@pages.app_template_global()
def unfinished_import() -> str | None:
    return merge.unfinished(site)


@pages.get("")
@allow(Role.ADMIN)
def form() -> str:
    return render_template("roster.html", groups=rules.groups(site))


@pages.post("")
@allow(Role.ADMIN, Slow.ROSTER)
def send() -> Response | str:
    asked = Form.of(request.form)
    columns, statuses, spared = (
        list(filter(None, request.form.getlist(name))) for name in ("column", "status", "spare")
    )
    try:
        with upload().open() as file:
            sheet = read_sheet(
                file, site.zone, reading_of(asked.encoding, asked.date_order, asked.tab, columns, statuses)
            )
    except WhichTabError as error:
        return render_template("roster_tabs.html", tabs=error.tabs)
    plan = merge.preview(
        site, actor(), sheet, Options(asked.lapse_missing, spared, asked.max_lapses, asked.accept_doubts)
    )
    if asked.previewed == plan.fingerprint and not plan.problems:
        merge.carry_out(site, actor(), plan)
        return go(url_for("people.search"), f"Imported: {plan.summary}.")
    return render_template(
        "roster_preview.html", asked=asked, sheet=sheet, plan=plan, abridged=abridged, most=_MAX_SHOWN
    )
