"""Editing groups, their weekly rules, and holidays."""

from datetime import date

from sqlalchemy import Connection

from accessctl.config.hours import Hours
from accessctl.errors import NotFoundError, UserError
from accessctl.site.site import Site
from accessctl.store import rules
from accessctl.store.names import clean_name, name_key
from accessctl.store.rules import Group


def add_group(site: Site, name: str) -> str:
    """A new group opens nothing until it has a rule."""
    name = clean_name(name)
    with site.db.write() as connection:
        if any(name_key(group.name) == name_key(name) for group in rules.all_groups(connection)):
            raise UserError(f"There is already a group called {name}.")
        return rules.add_group(connection, name)


def delete_group(site: Site, group_id: str) -> None:
    with site.db.write() as connection:
        if (group := _existing(connection, group_id)).is_default:
            raise UserError(f"New people join {group.name}, so it stays. You can change or remove its rules.")
        rules.delete_group(connection, group_id)


def add_rule(site: Site, group_id: str, door: str | None, hours: Hours, on_holidays: bool) -> str:
    if door is not None:
        site.check_door(door)
    with site.db.write() as connection:
        return rules.add_rule(connection, _existing(connection, group_id).id, door, hours, on_holidays)


def delete_rule(site: Site, rule_id: str) -> None:
    with site.db.write() as connection:
        rules.delete_rule(connection, rule_id)


def add_holiday(site: Site, day: date, name: str) -> None:
    with site.db.write() as connection:
        rules.add_holiday(connection, day, clean_name(name))


def delete_holiday(site: Site, day: date) -> None:
    with site.db.write() as connection:
        rules.delete_holiday(connection, day)


def _existing(connection: Connection, group_id: str) -> Group:
    for group in rules.all_groups(connection):
        if group.id == group_id:
            return group
    raise NotFoundError("There is no such group.")
