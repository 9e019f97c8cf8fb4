"""The report on who can open which door when. It reads the rules, and not the log."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import date, time

from accessctl.config.hours import ALWAYS, Hours
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.site.doors import modes, profiles
from accessctl.site.doors.profiles import DoorProfile
from accessctl.site.passes.passes import PassState, state_of
from accessctl.site.people import access, people
from accessctl.site.people.access import Access
from accessctl.site.reports.report import Cell, Question, Report, Week, counted
from accessctl.site.site import Site
from accessctl.store import passes
from accessctl.store.passes import Pass

_COLUMNS = ("name", "member_id", "doors", "hours", "through", "still_needs", "from", "until", "person_id")


def who_can_open(site: Site, question: Question) -> Report:
    """A first day that is still to come is listed. The plot counts only members who can enter today."""
    if question.door:
        site.check_door(question.door)
    doors = {id: door for id, door in profiles.of_site(site).items() if question.door in (None, "", id)}
    rows: list[tuple[Cell, ...]] = []
    shut_out, listed = 0, 0
    # People who are alike share one mapping, so each such sort of person is put into words only once.
    described: dict[int, tuple[list[tuple[Cell, ...]], frozenset[Hours]]] = {}
    people_with = Counter[frozenset[Hours]]()
    for one in access.of_people(site, people.everybody(site)):
        if id(one.lacking) not in described:
            described[id(one.lacking)] = _describe(one, doors)
        lines, hours = described[id(one.lacking)]
        if not lines:
            continue
        if one.obstacle not in (None, Refusal.NOT_YET_VALID):
            shut_out += 1
            continue
        person, listed = one.person, listed + 1
        start = _limit(person.valid_from, person.valid_from_time) if one.obstacle else None
        end = _limit(person.valid_until, person.valid_until_time)
        rows += [(person.name, person.member_id, *line, start, end, person.id) for line in lines]
        people_with[hours] += not one.obstacle
    visitors = _current_passes(site, doors)
    rows[:0] = [_row_of(site, visitor, doors) for visitor in visitors]
    with_passes = f", besides {counted(len(visitors), 'visitor', 'visitors')} with a pass" if visitors else ""
    where = doors[question.door].name if question.door else "a door"
    return Report(
        f"The rules let {counted(listed, 'person', 'people')} open {where}{with_passes}.",
        Week(_by_hour(people_with), "members who can enter"),
        _COLUMNS,
        rows,
        caveats=_caveats(site, doors, shut_out),
    )


def _describe(
    one: Access, doors: Mapping[str, DoorProfile]
) -> tuple[list[tuple[Cell, ...]], frozenset[Hours]]:
    """A line for the doors at which all is alike, and the hours in which they can open any of them."""
    alike, usable = defaultdict[tuple[Cell, ...], list[str]](list), set[Hours]()
    for door in doors:
        if not (windows := one.doors.get(door)):
            continue
        widest = [own for own in windows if not any(w.covers(own) and not own.covers(w) for w in windows)]
        hours, groups = dict.fromkeys(map(str, widest)), dict.fromkeys(window.group for window in widest)
        needs = one.need_at(door).removeprefix("needs ") if door in one.lacking else None
        alike["; ".join(hours), ", ".join(groups), needs].append(doors[door].name)
        usable |= {window.hours for window in widest if not needs}
    return [(", ".join(names), *words) for words, names in alike.items()], frozenset(usable)


def _current_passes(site: Site, doors: Collection[str]) -> list[Pass]:
    with site.db.read() as connection:
        found = passes.all_passes(connection)
    current = (PassState.VALID, PassState.UPCOMING)
    return [one for one in found if state_of(one) in current and set(one.doors) & set(doors)]


def _row_of(site: Site, visitor: Pass, doors: Mapping[str, DoorProfile]) -> tuple[Cell, ...]:
    where = ", ".join(doors[door].name for door in doors if door in visitor.doors)
    start, end = (f"{at.astimezone(site.zone):%Y-%m-%d %H:%M}" for at in (visitor.starts_at, visitor.ends_at))
    return (
        visitor.name,
        None,
        where,
        (visitor.terms.hours or ALWAYS).in_words(),
        "a visitor pass",
        None,
        start,
        end,
        None,
    )


def _limit(day: date | None, at: time | None) -> str | None:
    return f"{day} {at:%H:%M}" if day and at else str(day) if day else None


def _by_hour(people_with: Counter[frozenset[Hours]]) -> list[list[int]]:
    """How many may enter at any moment of each hour of the week."""
    week = [[0] * 24 for _ in range(7)]
    for all_hours, count in people_with.items():
        for weekday, hour in {slot for hours in all_hours for slot in _slots(hours)}:
            week[weekday][hour] += count
    return week


def _slots(hours: Hours) -> list[tuple[int, int]]:
    end = -(-hours.end // 60) + 24 * (hours.end < hours.start)
    touched = range(hours.start // 60, end)
    return [((day + hour // 24) % 7, hour % 24) for day in hours.days for hour in touched]


def _caveats(site: Site, doors: Mapping[str, DoorProfile], shut_out: int) -> list[str]:
    caveats = []
    if shut_out:
        caveats.append(f"Left out, as suspended, lapsed or expired: {counted(shut_out, 'person', 'people')}.")
    for state in modes.states_of(site, doors).values():
        door = doors[state.id]
        if state.mode is not Mode.NORMAL:
            caveats.append(f"{door.name} is in {state.mode} mode, so none of them can open it just now.")
        if door.opening_hours:
            caveats.append(f"{door.name} is open to anybody {' and '.join(door.opening_hours)}.")
    return caveats
