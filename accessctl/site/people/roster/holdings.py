"""What a site holds before an import, and how a line's groups and cards are looked up in it."""

import re
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection

from accessctl.errors import UserError
from accessctl.site.cards.numbers import ending_of
from accessctl.site.people.roster.erased import Erased
from accessctl.site.people.roster.sheet import Row
from accessctl.site.people.rules import former_group_names
from accessctl.store import cards, roster, rules
from accessctl.store.cards import Card
from accessctl.store.names import clean_name, name_key
from accessctl.store.roster import Record
from accessctl.store.rules import Group


@dataclass(frozen=True, slots=True)
class Holdings:
    """What the site holds, read at one moment."""

    records: list[Record]
    groups: list[Group]
    cards: list[Card]
    retired_cards: set[str]
    """The digests of revoked numbers whose holders are gone."""
    former_group_names: dict[str, str]
    """The id of each group that was renamed, by the key of a name that it had."""
    groups_with_hours: set[str]
    erased: Erased

    @classmethod
    def read(cls, connection: Connection) -> "Holdings":
        return cls(
            roster.records(connection),
            rules.all_groups(connection),
            cards.held(connection),
            cards.retired(connection),
            former_group_names(connection),
            {rule.group_id for rule in rules.all_rules(connection)},
            Erased.read(connection),
        )


class GroupFinder:
    """Gives the ids of the groups that a line names. An unknown one is added to ``new``.

    A group still answers to its former names, since the system that makes the roster knows of no renaming.
    """

    def __init__(self, held: Holdings, new: dict[str, str]) -> None:
        self._known = known = held.groups
        self.default = frozenset(group.id for group in known if group.is_default)
        self.names = {group.id: group.name for group in known}
        self._ids = {key: group.id for group in known for key in (group.id, name_key(group.name))}
        self._former = {
            key: group_id
            for key, group_id in held.former_group_names.items()
            if group_id in self.names and key not in self._ids
        }
        self._ids |= self._former
        self.renamed: dict[str, str] = {}
        """The present name for each former one that was asked for."""
        self._new = new
        self._read: dict[tuple[str, ...], frozenset[str]] = {}

    def named_in(self, cells: tuple[str, ...]) -> frozenset[str]:
        if cells not in self._read:
            parts = (part for cell in cells for part in self._parts(cell) if part.strip())
            self._read[cells] = frozenset(self._id(clean_name(part)) for part in parts)
        return self._read[cells]

    def existing(self, name_or_id: str) -> str:
        return self._former.get(name_key(name_or_id)) or rules.pick_group(self._known, name_or_id).id

    def _parts(self, cell: str) -> list[str]:
        return [cell] if name_key(cell) in self._ids else re.split(r"[,;|\n]", cell)

    def _id(self, name: str) -> str:
        if (key := name_key(name)) not in self._ids:
            self._ids[key], self.names[key], self._new[key] = key, name, name
        elif key in self._former:
            self.renamed[name] = self.names[self._former[key]]
        return self._ids[key]


class CardGiver:
    """Says which of a line's cards are to be given out. A roster never takes one away or revives one."""

    def __init__(self, held: Holdings, notes: list[tuple[int, str]]) -> None:
        self._notes = notes
        self._holders = {record.id: record for record in held.records}
        self._revoked = {card.number for card in held.cards if card.revoked_at}
        self._retired = held.retired_cards
        self._in_use = {card.number: card.person_id for card in held.cards if not card.revoked_at}
        self._card_counts = Counter(self._in_use.values())
        self._lines: dict[str, int] = {}

    def new_for(self, row: Row, person: Record) -> tuple[str, ...]:
        new = []
        for number in row.cards:
            card, holder = f"The card {ending_of(number)}", self._in_use.get(number)
            if holder is None and (number in self._revoked or cards.digest_of(number) in self._retired):
                self._notes.append((row.line, f"{card} was revoked, and stays so."))
            elif holder not in (None, person.id):
                raise UserError(
                    f"{card} belongs to {self._holders[holder or ''].label}. Revoke it there first."
                )
            elif (earlier := self._lines.setdefault(number, row.line)) != row.line:
                raise UserError(f"{card} is also on line {earlier}.")
            elif holder is None:
                new.append(number)
        if new and self._card_counts[person.id] > sum(number in self._in_use for number in row.cards):
            self._notes.append(
                (row.line, f"{person.name} also keeps an older card. If it is lost, revoke it.")
            )
        return tuple(new)
