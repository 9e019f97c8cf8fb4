"""Groups, their weekly hours at each door, and holidays."""

from datetime import date, time

from flask import Blueprint, Response, render_template, request, url_for

from accessctl.config.hours import MINUTES_A_DAY, Hours
from accessctl.errors import UserError
from accessctl.panel.guard import allow, note
from accessctl.panel.inputs import Input
from accessctl.panel.replies import go
from accessctl.panel.state import site
from accessctl.site.people import rules as editing
from accessctl.store import rules
from accessctl.store.admins import Role

pages = Blueprint("rules", __name__, url_prefix="/rules")


class RuleForm(Input):
    door: str | None = None
    days: frozenset[int]
    start: time
    end: time
    on_holidays: bool = False


class HolidayForm(Input):
    day: date
    name: str = "Holiday"


@pages.get("")
@allow(Role.VIEWER)
def show() -> str:
    with site.db.read() as connection:
        return render_template(
            "rules.html",
            groups=rules.all_groups(connection),
            rules=rules.all_rules(connection),
            holidays=rules.all_holidays(connection),
        )


@pages.post("/groups")
@allow(Role.ADMIN)
def add_group() -> Response:
    note("added a group", detail=_group_name(editing.add_group(site, request.form.get("name", ""))))
    return _back("Group added. It opens nothing until you give it hours.")


@pages.post("/groups/<group_id>/delete")
@allow(Role.ADMIN)
def delete_group(group_id: str) -> Response:
    name = _group_name(group_id)
    editing.delete_group(site, group_id)
    note("deleted a group", detail=name)
    return _back("Group deleted.")


@pages.post("/groups/<group_id>/hours")
@allow(Role.ADMIN)
def add_rule(group_id: str) -> Response:
    form = RuleForm.of(request.form.to_dict() | {"days": request.form.getlist("day")})
    start, end = (60 * clock.hour + clock.minute for clock in (form.start, form.end))
    try:
        hours = Hours(form.days, start, end or MINUTES_A_DAY)
    except ValueError as problem:
        raise UserError(f"Those hours will not do: {problem}.") from None
    rule_id = editing.add_rule(site, group_id, form.door, hours, form.on_holidays)
    note("added hours", detail=_described(rule_id))
    return _back("Hours added.")


@pages.post("/hours/<rule_id>/delete")
@allow(Role.ADMIN)
def delete_rule(rule_id: str) -> Response:
    described = _described(rule_id)
    editing.delete_rule(site, rule_id)
    note("removed hours", detail=described)
    return _back("Hours removed.")


@pages.post("/holidays")
@allow(Role.ADMIN)
def add_holiday() -> Response:
    form = HolidayForm.of(request.form)
    editing.add_holiday(site, form.day, form.name)
    note("added a holiday", detail=str(form.day))
    return _back("Holiday added.")


@pages.post("/holidays/delete")
@allow(Role.ADMIN)
def delete_holiday() -> Response:
    day = HolidayForm.of(request.form).day
    editing.delete_holiday(site, day)
    note("removed a holiday", detail=str(day))
    return _back("Holiday removed.")


def _group_name(group_id: str) -> str:
    with site.db.read() as connection:
        return next((group.name for group in rules.all_groups(connection) if group.id == group_id), "")


def _described(rule_id: str) -> str:
    with site.db.read() as connection:
        for rule in rules.all_rules(connection):
            if rule.id == rule_id:
                holidays = ", holidays too" if rule.on_holidays else ""
                return f"{_group_name(rule.group_id)} at {rule.door or 'every door'}: {rule.hours}{holidays}"
    raise UserError("Those hours have already been removed.")


def _back(message: str) -> Response:
    return go(url_for(".show"), message)
