"""Works out what a roster would change, field by field. It never touches a suspension."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal

from accessctl.errors import UserError
from accessctl.site.cards.numbers import ending_of
from accessctl.site.people.period import Limit, check_day, check_period
from accessctl.site.people.roster.holdings import CardGiver, GroupFinder, Holdings
from accessctl.site.people.roster.matching import match
from accessctl.site.people.roster.sheet import Row, Sheet
from accessctl.store.names import name_key
from accessctl.store.roster import DayAndTime, Record

MAX_NEW_GROUPS = 100
MAX_MISSING_SHARE = 0.1
"""If more of the current members than this are missing, the file is more likely cut short than right."""

_MAX_REMARKS = 20
_LABELS = ("name", "member ID", "email", "groups", "first day", "last day", "membership")
_shown = attrgetter("name", "member_id", "email", "group_ids", "start", "end", "lapsed")
_old_and_new = attrgetter("field", "before", "after")
_NOTHING = (None, None, frozenset[str](), Limit(), Limit(), None)
"""What somebody new has before the import, besides their name."""

Action = Literal["add", "update", "lapse", "keep"]


@dataclass(frozen=True, slots=True)
class Options:
    """What the admin asks of an import."""

    lapse_missing: bool = False
    """The roster is the whole membership: whoever it leaves out has lapsed, and whoever it lists has not."""
    spared_groups: Collection[str] = ()
    """The names or ids of groups, such as staff, whose people do not lapse by being left out."""
    max_lapses: int | None = None
    """How many may lapse by being left out, in place of the usual share."""
    accept_doubts: bool = False


@dataclass(slots=True)
class Difference:
    field: str
    before: str | None
    after: str | None

    def __str__(self) -> str:
        return f"{self.field}: {f'{self.before} → ' if self.before else ''}{self.after or 'none'}"


@dataclass(slots=True)
class Change:
    action: Action
    line: int | None
    """None for somebody who is missing from the roster."""
    before: Record | None
    after: Record
    new_cards: tuple[str, ...]
    differences: list[Difference]


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    """Lapses come first, then updates, new people, and those who stay as they are."""
    new_groups: dict[str, str] = field(default_factory=dict)
    """Their names, by the keys that stand for their ids until they are made."""
    problems: list[str] = field(default_factory=list)
    """While there is one, nothing is imported."""
    doubts: list[str] = field(default_factory=list)
    """Unless they were accepted, these are among the problems too."""
    notes: list[str] = field(default_factory=list)
    erased: dict[str, int] = field(default_factory=dict)
    """The lines that are left out because their people were erased, by their marks."""
    has_many_missing: bool = False
    group_names: dict[str, str] = field(default_factory=dict)

    def groups_of(self, record: Record) -> list[str]:
        return sorted(self.group_names[group_id] for group_id in record.group_ids)

    @cached_property
    def counts(self) -> Counter[Action]:
        return Counter(change.action for change in self.changes)

    @property
    def summary(self) -> str:
        counts = self.counts
        missing = f", {counts['lapse']:,} missing and so lapsed" * bool(counts["lapse"])
        erased = f", {len(self.erased):,} erased and so left out" * bool(self.erased)
        usual = f"{counts['add']:,} new, {counts['update']:,} changed, {counts['keep']:,} unchanged"
        return usual + missing + erased

    @cached_property
    def fingerprint(self) -> str:
        """The same only for the same changes to the same people."""
        facts = [
            (change.after.id, change.after.name, change.new_cards, *map(_old_and_new, change.differences))
            for change in self.changes
            if change.action != "keep"
        ]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def make_plan(sheet: Sheet, held: Holdings, options: Options) -> Plan:
    plan = Plan(problems=list(sheet.problems), notes=list(sheet.notes))
    matches = match(sheet.rows, held.records)
    groups, giver = GroupFinder(held, plan.new_groups), CardGiver(held, matches.notes)
    plan.group_names = groups.names
    renews = options.lapse_missing and not sheet.has_status
    for row, before in matches.pairs:
        try:
            after = _updated(before or Record("", row.name or "", groups.default), row, groups, renews)
            if not before and (mark := held.erased.mark_against(after)):
                plan.erased[mark] = row.line
            else:
                plan.changes.append(_change(row.line, before, after, giver.new_for(row, after), groups.names))
        except UserError as problem:
            matches.problems.append((row.line, str(problem)))
    plan.doubts = [*_emptied_groups(plan, held), *_by_line(sheet, matches.doubts)]
    plan.problems += _by_line(sheet, matches.problems) + ([] if options.accept_doubts else plan.doubts)
    if len(plan.new_groups) > MAX_NEW_GROUPS:
        plan.problems.append(f"The roster names more than {MAX_NEW_GROUPS} new groups. Check that column.")
    # Whoever is on a line that could not be read would seem to be missing.
    if options.lapse_missing and not (sheet.problems or matches.problems):
        spared = set(map(groups.existing, options.spared_groups))
        for record in filter(lambda record: _can_lapse(record, spared), matches.missing):
            plan.changes.append(_change(None, record, record._replace(lapsed=True), (), groups.names))
        _guard(plan, sheet, sum(_can_lapse(record, spared) for record in held.records), options.max_lapses)
    plan.changes.sort(key=lambda change: ("lapse", "update", "add", "keep").index(change.action))
    plan.notes += [f'The group "{old}" is now called "{new}".' for old, new in groups.renamed.items()]
    plan.notes += [*_remarks(plan, sheet), *_by_line(sheet, matches.notes)]
    return plan


def abridged(remarks: Sequence[str]) -> list[str]:
    """The first of a plan's problems or notes, and how many more there are."""
    more = len(remarks) - _MAX_REMARKS
    return [*remarks[:_MAX_REMARKS], *[f"And {more:,} more."] * (more > 0)]


def _updated(before: Record, row: Row, groups: GroupFinder, renews: bool) -> Record:
    start = Limit(*before.start) if row.valid_from is None else row.valid_from
    end = Limit(*before.end) if row.valid_until is None else row.valid_until
    if row.valid_from or row.valid_until:
        check_period(start, end)
    for limit in filter(None, (row.valid_from, row.valid_until)):
        check_day(limit.day)
    return before._replace(
        name=_name(before, row),
        member_id=before.member_id or row.member_id,
        email=before.email if row.email is None else row.email or None,
        group_ids=before.group_ids if row.groups is None else groups.named_in(row.groups),
        start=start,
        end=end,
        lapsed=before.lapsed and not renews if row.lapsed is None else row.lapsed,
    )


def _name(before: Record, row: Row) -> str:
    """Only a line with a member ID can rename somebody, and other capitals or apostrophes are no new name."""
    if not row.member_id or row.name is None or row.name == before.name:
        return before.name
    return before.name if name_key(row.name) == name_key(before.name) else row.name


def _change(
    line: int | None,
    before: Record | None,
    after: Record,
    new_cards: tuple[str, ...],
    groups: Mapping[str, str],
) -> Change:
    if after == before and not new_cards:
        return Change("keep", line, before, after, (), [])
    differences = [
        Difference(label, _in_words(old, groups), _in_words(new, groups))
        for label, old, new in zip(
            _LABELS, _shown(before) if before else (after.name, *_NOTHING), _shown(after), strict=True
        )
        if old != new
    ]
    differences += [Difference("new card", None, ending_of(number)) for number in new_cards]
    action: Action = "lapse" if line is None else "update" if before else "add"
    return Change(action, line, before, after, new_cards, differences)


def _in_words(
    value: str | bool | frozenset[str] | DayAndTime | None, groups: Mapping[str, str]
) -> str | None:
    match value:
        case None | str():
            return value
        case bool():
            return "lapsed" if value else "current"
        case frozenset():
            return ", ".join(sorted(groups[group_id] for group_id in value)) or None
    return str(Limit(*value)) if value[0] else None


def _can_lapse(record: Record, spared: set[str]) -> bool:
    return not record.lapsed and spared.isdisjoint(record.group_ids)


def _guard(plan: Plan, sheet: Sheet, current: int, max_lapses: int | None) -> None:
    missing, usual = (
        sum(change.action == "lapse" for change in plan.changes),
        int(MAX_MISSING_SHARE * current),
    )
    plan.has_many_missing = missing > max(usual, 1)
    if sheet.is_cut_short:
        plan.problems.append("The last line has fewer cells than the others, so the file may be cut short.")
    if plan.has_many_missing if max_lapses is None else missing > max_lapses:
        plan.problems.append(
            f"{missing:,} of the {current:,} current members are missing from the roster, so it may be cut "
            f"short. If it is whole, allow {missing} lapses."
        )


def _emptied_groups(plan: Plan, held: Holdings) -> Iterator[str]:
    """If the roster's source renames a group, all its people would land in one that opens nothing."""
    stranded = defaultdict[str, list[Record]](list)
    for change in plan.changes if plan.new_groups else ():
        if change.before and change.after.group_ids.isdisjoint(held.groups_with_hours):
            for group_id in change.before.group_ids & held.groups_with_hours:
                stranded[group_id].append(change.after)
    current = Counter(group_id for one in held.records if not one.has_left for group_id in one.group_ids)
    for group_id, moved in stranded.items():
        new = sorted(
            {plan.new_groups[key] for one in moved for key in one.group_ids & plan.new_groups.keys()}
        )
        if new and 2 * sum(not one.has_left for one in moved) > max(current[group_id], 2):
            yield (
                f'Most people in the group "{plan.group_names[group_id]}" would move to {", ".join(new)}, '
                "where no door admits them. If that is the same group, rename it here first. "
                "If not, add the new group and its hours first."
            )


def _remarks(plan: Plan, sheet: Sheet) -> Iterator[str]:
    if plan.erased:
        lines = ", ".join(abridged([str(line) for line in plan.erased.values()])).removesuffix(".")
        yield (
            f"Left out, because they were erased: {sheet.unit.lower()} {lines.lower()}. Remove them from the "
            "roster's source too. To take somebody back, add them by hand with the same name and member ID."
        )
    if plan.new_groups:
        yield f"New groups, which open nothing until they have hours: {', '.join(plan.new_groups.values())}."
    if sheet.has_status and (blank := sum(row.lapsed is None for row in sheet.rows)):
        yield f"Lines without a status: {blank:,}. It stays as it is, and somebody new counts as current."
    for change in plan.changes:
        if change.line and change.after.suspended and not change.after.lapsed:
            yield f"{change.after.label} stays suspended. Only an admin can lift that."


def _by_line(sheet: Sheet, remarks: list[tuple[int, str]]) -> list[str]:
    return [f"{sheet.unit} {line}: {text}" for line, text in sorted(remarks)]
