"""Queries on groups, their weekly rules, and holidays."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, func, or_, select

from accessctl.config.hours import Hours
from accessctl.errors import NotFoundError
from accessctl.policy.records import Permit
from accessctl.store.names import name_key, search_key
from accessctl.store.schema import groups, holidays, memberships, new_id, rules

_MAX_LISTED = 1000
"""A statement takes only so many values. For more people than this, every membership is read."""


@dataclass(frozen=True, slots=True)
class Group:
    id: str
    name: str
    is_default: bool
    """New people join the default group."""
    members: int


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    group_id: str
    door: str | None
    """None for every door that shares rules."""
    hours: Hours
    on_holidays: bool


def all_groups(connection: Connection) -> list[Group]:
    members = select(func.count()).where(memberships.c.group_id == groups.c.id).scalar_subquery()
    query = select(groups.c.id, groups.c.name, groups.c.is_default, members)
    return sorted(
        (Group(*row) for row in connection.execute(query)), key=lambda group: search_key(group.name)
    )


def group_ids(connection: Connection) -> list[str]:
    return list(connection.scalars(select(groups.c.id)))


def pick_group(known: Collection[Group], name_or_id: str) -> Group:
    key = name_key(name_or_id)
    for group in sorted(known, key=lambda group: group.id != name_or_id):
        if key in (group.id, name_key(group.name)):
            return group
    listed = ", ".join(group.name for group in known)
    raise NotFoundError(f"There is no such group as {name_or_id[:200]!r}. The groups are: {listed}.")


def add_group(connection: Connection, name: str) -> str:
    group_id = new_id()
    connection.execute(groups.insert().values(id=group_id, name=name, key=name_key(name)))
    return group_id


def rename_group(connection: Connection, group_id: str, name: str) -> None:
    connection.execute(groups.update().where(groups.c.id == group_id).values(name=name, key=name_key(name)))


def delete_group(connection: Connection, group_id: str) -> None:
    connection.execute(groups.delete().where(groups.c.id == group_id))


def groups_of(connection: Connection, person_ids: Collection[str]) -> dict[str, list[str]]:
    """The ids of each person's groups."""
    found: dict[str, list[str]] = {person_id: [] for person_id in person_ids}
    query = select(memberships)
    if len(found) <= _MAX_LISTED:
        query = query.where(memberships.c.person_id.in_(found))
    for person_id, group_id in connection.execute(query).all():
        if person_id in found:
            found[person_id].append(group_id)
    # Here, since the database takes twice as long to read thousands of memberships in order.
    keys = {row.id: row.key for row in connection.execute(select(groups))}
    for own in found.values():
        own.sort(key=keys.__getitem__)
    return found


def set_groups(connection: Connection, person_id: str, group_ids: Collection[str]) -> None:
    connection.execute(memberships.delete().where(memberships.c.person_id == person_id))
    for group_id in set(group_ids):
        connection.execute(memberships.insert(), {"person_id": person_id, "group_id": group_id})


def all_rules(connection: Connection) -> list[Rule]:
    rows = connection.execute(select(rules).order_by(rules.c.door.nulls_first(), rules.c.hours))
    return [Rule(row.id, row.group_id, row.door, Hours.parse(row.hours), row.on_holidays) for row in rows]


def add_rule(connection: Connection, group_id: str, door: str | None, hours: Hours, on_holidays: bool) -> str:
    rule_id = new_id()
    values = {"group_id": group_id, "door": door, "hours": str(hours), "on_holidays": on_holidays}
    connection.execute(rules.insert().values(id=rule_id, **values))
    return rule_id


def update_rule(connection: Connection, rule: Rule) -> None:
    values = {"door": rule.door, "hours": str(rule.hours), "on_holidays": rule.on_holidays}
    connection.execute(rules.update().where(rules.c.id == rule.id).values(values))


def delete_rule(connection: Connection, rule_id: str) -> None:
    connection.execute(rules.delete().where(rules.c.id == rule_id))


def permits(connection: Connection, person_id: str, door: str, shares_rules: bool) -> list[Permit]:
    """The person's hours at a door. Rules that name no door count only if it ``shares_rules``."""
    here = or_(rules.c.door == door, rules.c.door.is_(None)) if shares_rules else rules.c.door == door
    query = (
        select(rules.c.hours, rules.c.on_holidays)
        .join(memberships, memberships.c.group_id == rules.c.group_id)
        .where(memberships.c.person_id == person_id, here)
    )
    return [Permit(Hours.parse(hours), on_holidays) for hours, on_holidays in connection.execute(query)]


def all_holidays(connection: Connection) -> dict[date, str]:
    return {row.day: row.name for row in connection.execute(select(holidays).order_by(holidays.c.day))}


def is_holiday(connection: Connection, day: date) -> bool:
    return connection.scalar(select(holidays.c.day).where(holidays.c.day == day)) is not None


def add_holiday(connection: Connection, day: date, name: str) -> None:
    connection.execute(holidays.insert().values(day=day, name=name))


def delete_holiday(connection: Connection, day: date) -> None:
    connection.execute(holidays.delete().where(holidays.c.day == day))
