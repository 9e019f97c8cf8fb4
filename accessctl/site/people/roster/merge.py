"""Works out what a roster would change, and changes it. Nobody is removed by being left out."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import Connection

from accessctl.errors import UserError
from accessctl.site.people import rules as editing
from accessctl.site.people.people import check_validity
from accessctl.site.people.roster.sheet import Row, Sheet
from accessctl.site.site import Site
from accessctl.store import people, roster, rules
from accessctl.store.names import clean_name, name_key
from accessctl.store.roster import Record

MAX_NEW_GROUPS = 100

_BATCH = 25
"""Doors wait while a batch is written."""


@dataclass(frozen=True, slots=True)
class Change:
    action: Literal["add", "update", "keep"]
    record: Record
    """The person as they will be."""


@dataclass
class Preview:
    changes: list[Change]
    group_names: dict[str, str]
    """By id. A group that is yet to be made has its key for an id."""
    new_groups: list[str]
    problems: list[str]

    @property
    def counts(self) -> Counter[str]:
        return Counter(change.action for change in self.changes)

    @property
    def summary(self) -> str:
        counts = self.counts
        return f"{counts['add']} new, {counts['update']} changed, {counts['keep']} unchanged"

    def groups_of(self, record: Record) -> list[str]:
        return sorted(self.group_names[group_id] for group_id in record.group_ids)


class _Groups:
    def __init__(self, connection: Connection) -> None:
        groups = rules.all_groups(connection)
        self.default = frozenset(group.id for group in groups if group.is_default)
        self.names = {group.id: group.name for group in groups}
        self.new: list[str] = []
        self._ids = {name_key(group.name): group.id for group in groups}

    def named_in(self, cell: str) -> frozenset[str]:
        parts = [cell] if name_key(cell) in self._ids else re.split(r"[,;|]", cell)
        return frozenset(self._id(clean_name(part)) for part in parts if part.strip())

    def _id(self, name: str) -> str:
        if (key := name_key(name)) not in self._ids:
            self._ids[key], self.names[key] = key, name
            self.new.append(name)
        return self._ids[key]


def preview(site: Site, sheet: Sheet) -> Preview:
    with site.db.read() as connection:
        groups = _Groups(connection)
    found = Preview([], groups.names, groups.new, list(sheet.problems))
    for batch in _batches(sheet, 500):
        with site.db.read() as connection:
            held = roster.records(connection, list(batch))
        for key, row in batch.items():
            try:
                found.changes.append(_change(row, held.get(key), groups))
            except UserError as problem:
                found.problems.append(f"Line {row.line}: {problem}")
    if len(groups.new) > MAX_NEW_GROUPS:
        found.problems.append(f"The roster names more than {MAX_NEW_GROUPS} new groups. Check that column.")
    return found


def apply(site: Site, sheet: Sheet) -> Preview:
    """Changes nothing if any line has a problem. If it is cut short, doing it again finishes it."""
    planned = preview(site, sheet)
    if planned.problems:
        raise UserError("\n".join(["Nothing was imported.", *planned.problems[:20]]))
    for name in planned.new_groups:
        editing.add_group(site, name)
    with site.db.read() as connection:
        groups = _Groups(connection)
    for batch in _batches(sheet, _BATCH):
        # Worked out again, so that a suspension made since the preview is not written over.
        with site.db.write() as connection:
            held = roster.records(connection, list(batch))
            _write(connection, [_change(row, held.get(key), groups) for key, row in batch.items()])
        time.sleep(0.002)  # Gives a waiting door its turn to write.
    return planned


def _batches(sheet: Sheet, size: int) -> Iterator[Mapping[str, Row]]:
    rows = list(sheet.rows.items())
    return (dict(rows[start : start + size]) for start in range(0, len(rows), size))


def _change(row: Row, held: Record | None, groups: _Groups) -> Change:
    before = held or Record(row.name, groups.default)
    after = replace(
        before,
        group_ids=groups.named_in(row.groups) or before.group_ids,
        valid_from=row.valid_from or before.valid_from,
        valid_until=row.valid_until or before.valid_until,
        suspended=before.suspended if row.suspended is None else row.suspended,
    )
    check_validity(after.valid_from, after.valid_until)
    return Change("add" if not held else "keep" if after == held else "update", after)


def _write(connection: Connection, changes: list[Change]) -> None:
    roster.add_all(connection, [change.record for change in changes if change.action == "add"])
    for record in (change.record for change in changes if change.action == "update"):
        assert record.id
        dates = {"valid_from": record.valid_from, "valid_until": record.valid_until}
        people.update(connection, record.id, suspended=record.suspended, **dates)
        rules.set_groups(connection, record.id, record.group_ids)
