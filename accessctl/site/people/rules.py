"""Groups, their weekly rules, the doors at which those apply, and holidays."""

from dataclasses import dataclass, replace
from datetime import date
from typing import TypedDict, Unpack

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.config.hours import Hours
from accessctl.errors import NotFoundError, UserError
from accessctl.site import audit
from accessctl.site.people.period import check_day
from accessctl.site.site import Site
from accessctl.store import doors, facts, rules
from accessctl.store.names import clean_name, name_key
from accessctl.store.rules import Group as Group
from accessctl.store.rules import Rule as Rule

SHORT_ID_LENGTH = 8
"""So much of a rule's id is enough to name it."""

_FORMER_NAME = "former_group_name:"


class RuleChanges(TypedDict, total=False):
    """The fields to change. One that is left out keeps its stored value."""

    hours: Hours
    door: str | None
    on_holidays: bool


@dataclass(frozen=True, slots=True)
class Schedule:
    """All that says where and when groups may enter."""

    groups: list[Group]
    rules: list[Rule]
    holidays: dict[date, str]


def groups(site: Site) -> list[Group]:
    with site.db.read() as connection:
        return rules.all_groups(connection)


def schedule(site: Site) -> Schedule:
    with site.db.read() as connection:
        return Schedule(
            rules.all_groups(connection), rules.all_rules(connection), rules.all_holidays(connection)
        )


def sharing(site: Site) -> dict[str, bool | None]:
    """For each door, whether the rules for every door apply to it. None if no admin has said yet."""
    door_ids = site.door_ids
    with site.db.read() as connection:
        return {door: state.shares_rules for door, state in doors.get_many(connection, door_ids).items()}


def share_rules(site: Site, actor: Actor, door: str, shares_rules: bool) -> None:
    """Say whether the rules for every door apply to this one. Rules that name it always do."""
    actor.require(Role.ADMIN)
    site.check_door(door)
    with site.db.write() as connection:
        if (state := doors.get(connection, door)).shares_rules is not shares_rules:
            doors.put(connection, replace(state, shares_rules=shares_rules))
            answer = "the rules for every door" if shares_rules else "only its own rules"
            audit.record(connection, actor, "chose a door's rules", detail=f"{door}: {answer}")


def group_named(site: Site, name_or_id: str) -> Group:
    return rules.pick_group(groups(site), name_or_id)


def add_group(site: Site, actor: Actor, name: str) -> str:
    """A new group opens nothing until it has a rule."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        return insert_group(connection, actor, name)


def insert_group(connection: Connection, actor: Actor, name: str) -> str:
    """Add a group within another use case's transaction, and return its id."""
    name = _free_name(connection, name)
    audit.record(connection, actor, "added a group", detail=name)
    return rules.add_group(connection, name)


def rename_group(site: Site, actor: Actor, name_or_id: str, new_name: str) -> Group:
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        group = _group(connection, name_or_id)
        if (name := _free_name(connection, new_name, holder=group.id)) != group.name:
            rules.rename_group(connection, group.id, name)
            facts.put(connection, _FORMER_NAME + name_key(group.name), group.id)
            audit.record(connection, actor, "renamed a group", detail=f"{group.name}, to {name}")
    return replace(group, name=name)


def former_group_names(connection: Connection) -> dict[str, str]:
    """By the key of each name that was given up, the id of the group that had it last, which may be gone."""
    found = facts.starting(connection, _FORMER_NAME)
    return {name.removeprefix(_FORMER_NAME): group_id for name, group_id in found.items()}


def delete_group(site: Site, actor: Actor, name_or_id: str) -> None:
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        if (group := _group(connection, name_or_id)).is_default:
            raise UserError(f"New people join {group.name}, so it stays. You can change or remove its rules.")
        rules.delete_group(connection, group.id)
        # Or a roster would put its people in the group that had this name before it.
        facts.delete(connection, _FORMER_NAME + name_key(group.name))
        audit.record(connection, actor, "deleted a group", detail=group.name)


def read_hours(text: str) -> Hours:
    try:
        return Hours.parse_typed(text)
    except ValueError as problem:
        raise UserError(f"Those hours will not do: {problem}.") from None


def describe(rule: Rule, group: Group) -> str:
    holidays = "holidays too" if rule.on_holidays else "not on holidays"
    return f"{group.name} at {rule.door or 'every door'}: {rule.hours.as_typed()}, {holidays}"


def get_rule(site: Site, rule_id: str) -> Rule:
    with site.db.read() as connection:
        return _rule(connection, rule_id)


def add_rule(site: Site, actor: Actor, group: str, door: str | None, hours: Hours, on_holidays: bool) -> str:
    """Give hours to the group of this name or id."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        rule_id = rules.add_rule(connection, _group(connection, group).id, door, hours, on_holidays)
        rule = _rule(connection, rule_id)
        _settle(site, connection, rule, is_new_door=True)
        audit.record(connection, actor, "added hours", detail=_described(connection, rule))
    return rule_id


def change_rule(site: Site, actor: Actor, rule_id: str, **changes: Unpack[RuleChanges]) -> Rule:
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        before = _rule(connection, rule_id)
        if (after := replace(before, **changes)) != before:
            rules.update_rule(connection, after)
            _settle(site, connection, after, is_new_door=after.door != before.door)
            detail = f"{_described(connection, before)}; now {_described(connection, after)}"
            audit.record(connection, actor, "changed hours", detail=detail)
    return after


def delete_rule(site: Site, actor: Actor, rule_id: str) -> None:
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        rule = _rule(connection, rule_id)
        audit.record(connection, actor, "removed hours", detail=_described(connection, rule))
        rules.delete_rule(connection, rule.id)


def add_holiday(site: Site, actor: Actor, day: date, name: str) -> None:
    """Adding the same holiday again changes nothing."""
    actor.require(Role.ADMIN)
    check_day(day)
    name = clean_name(name)
    with site.db.write() as connection:
        if (held := rules.all_holidays(connection).get(day)) is None:
            rules.add_holiday(connection, day, name)
            audit.record(connection, actor, "added a holiday", detail=str(day))
        elif held != name:
            raise UserError(f"{day} is already a holiday: {held}. To rename it, remove it first.")


def delete_holiday(site: Site, actor: Actor, day: date) -> None:
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        if not rules.is_holiday(connection, day):
            raise NotFoundError(f"{day} is not a holiday.")
        rules.delete_holiday(connection, day)
        audit.record(connection, actor, "removed a holiday", detail=str(day))


def _group(connection: Connection, name_or_id: str) -> Group:
    return rules.pick_group(rules.all_groups(connection), name_or_id)


def _free_name(connection: Connection, text: str, holder: str | None = None) -> str:
    name = clean_name(text)
    for group in rules.all_groups(connection):
        if group.id != holder and name_key(group.name) == name_key(name):
            raise UserError(f"There is already a group called {group.name}.")
    return name


def _rule(connection: Connection, rule_id: str) -> Rule:
    """By its id, or by the start of it."""
    found = [rule for rule in rules.all_rules(connection) if rule.id.startswith(rule_id)]
    if len(rule_id) < SHORT_ID_LENGTH or len(found) != 1:
        raise NotFoundError("There are no such hours. They may have been removed.")
    return found[0]


def _settle(site: Site, connection: Connection, rule: Rule, is_new_door: bool) -> None:
    """Check a rule that was just written. Hours that name a new door also say that it has its own rules."""
    if any(
        other.id != rule.id and replace(other, id=rule.id) == rule for other in rules.all_rules(connection)
    ):
        raise UserError(f"Those hours are already there: {_described(connection, rule)}.")
    if rule.door is not None and is_new_door:
        site.check_door(rule.door)
        if (state := doors.get(connection, rule.door)).shares_rules is None:
            doors.put(connection, replace(state, shares_rules=False))


def _described(connection: Connection, rule: Rule) -> str:
    return describe(rule, _group(connection, rule.group_id))
