"""Where and when people can get in, from the same records and by the same policy as at the door."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import compress

from accessctl.config.entry import Factor, Ways
from accessctl.config.file import doors_in, read_toml
from accessctl.config.hours import Hours
from accessctl.policy.decision import Refusal
from accessctl.site.doors import profiles
from accessctl.site.hosts import status
from accessctl.site.site import Site
from accessctl.store import doors, rules
from accessctl.store.people import Person


@dataclass(frozen=True, slots=True)
class Window:
    """Hours that one of a person's groups gives them at a door."""

    group: str
    """The group's name."""
    hours: Hours
    on_holidays: bool

    def covers(self, other: "Window") -> bool:
        return self.hours.covers(other.hours) and (self.on_holidays or not other.on_holidays)

    def __str__(self) -> str:
        return f"{self.hours.in_words()}{'' if self.on_holidays else ', not on holidays'}"


@dataclass(frozen=True, slots=True)
class DoorHours:
    """A window with its door, as the API and the commands give it."""

    door: str
    group: str
    hours: str
    on_holidays: bool


@dataclass(frozen=True, slots=True)
class Access:
    """One person's access. A door's mode is left out, since a lockdown is the same for everybody."""

    person: Person
    obstacle: Refusal | None
    """Why every door refuses them just now, whatever the hour."""
    doors: dict[str, list[Window]]
    """By door id, for the doors at which they have any hours. These count once no obstacle is left."""
    lacking: dict[str, Ways]
    """Those of these doors for which they lack the photos, card or PIN, each with what is missing."""

    @property
    def can_open_a_door(self) -> bool:
        """At some hour of the week."""
        return not self.obstacle and len(self.lacking) < len(self.doors)

    @property
    def status(self) -> str:
        if self.obstacle or self.can_open_a_door:
            return self.obstacle or "active"
        return self.need_at(next(iter(self.lacking)))

    def need_at(self, door: str) -> str:
        return f"needs {self.lacking[door].words.replace(Factor.FACE, 'photos')}"

    def as_rows(self) -> list[DoorHours]:
        return [
            DoorHours(door, window.group, window.hours.as_typed(), window.on_holidays)
            for door, windows in self.doors.items()
            for window in windows
        ]

    @property
    def overridden(self) -> list[tuple[str, str]]:
        """The names of groups whose hours limit nothing, each with one whose hours there are wider."""
        pairs = (
            (narrow.group, wide.group)
            for windows in self.doors.values()
            for narrow in windows
            for wide in windows
            if wide.group != narrow.group and wide.covers(narrow) and not narrow.covers(wide)
        )
        return list(dict.fromkeys(pairs))


def of_people(site: Site, found: Sequence[Person]) -> list[Access]:
    """In the order given. People who are alike share one ``doors`` and ``lacking``, so change neither."""
    door_ids = site.door_ids
    with site.db.read() as connection:
        names = {group.id: group.name for group in rules.all_groups(connection)}
        all_rules = rules.all_rules(connection)
        sharing = [door for door, state in doors.get_many(connection, door_ids).items() if state.shares_rules]
        groups_of = rules.groups_of(connection, [person.id for person in found])

    def windows_of(group_ids: Collection[str]) -> dict[str, list[Window]]:
        windows = defaultdict(list)
        for rule in all_rules:
            if rule.group_id in group_ids:
                for door in [rule.door] if rule.door else sharing:
                    windows[door].append(Window(names[rule.group_id], rule.hours, rule.on_holidays))
        return {door: windows[door] for door in door_ids if door in windows}

    by_groups = {ids: windows_of(ids) for ids in set(map(frozenset, groups_of.values()))}
    entries = _entries(site)

    @cache
    def lacking_of(group_ids: frozenset[str], *has: bool) -> dict[str, Ways]:
        factors = list(compress((Factor.FACE, Factor.CARD, Factor.PIN), has))
        own = by_groups[group_ids]
        short = {door: ways for door, ways in entries.items() if door in own and not ways.suffices(*factors)}
        return {door: ways.beyond(*factors) for door, ways in short.items()}

    now, access = datetime.now(site.zone), []
    for person in found:
        own = by_groups[group_ids := frozenset(groups_of[person.id])]
        lacking = lacking_of(group_ids, person.faces > 0, person.has_card, person.has_pin)
        access.append(Access(person, _obstacle(person, bool(own), now), own, lacking))
    return access


def of_person(site: Site, person: Person) -> Access:
    return of_people(site, [person])[0]


def _entries(site: Site) -> dict[str, Ways]:
    """Read without the other settings, so that a list of people opens quickly, and when those are wrong."""
    entries = {}
    for door, section in doors_in(read_toml(site.config_file)).items():
        with suppress(ValueError, AttributeError):
            entries[door] = Ways.parse(str(section.get("entry", Factor.FACE)))
    hosted = profiles.of_hosts(status.of_hosts(site))
    return {door: profile.ways for door, profile in hosted.items() if profile.ways} | entries


def _obstacle(person: Person, has_hours: bool, now: datetime) -> Refusal | None:
    if person.suspended:
        return Refusal.SUSPENDED
    if person.lapsed:
        return Refusal.LAPSED
    if person.valid_until and person.standing().has_ended(now):
        return Refusal.EXPIRED
    if not has_hours:
        return Refusal.WRONG_DOOR
    return Refusal.NOT_YET_VALID if person.valid_from and not person.standing().has_begun(now) else None
