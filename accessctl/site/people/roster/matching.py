"""Finds the record that each line of a roster is about: by member ID first, and then by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import TypeVar

from accessctl.site.people.roster.sheet import Row
from accessctl.store.names import loose_keys, name_key, search_key
from accessctl.store.roster import Record

_SAME_NAME_SIMILARITY = 0.8

_Entry = TypeVar("_Entry", Row, Record)


@dataclass
class Matches:
    pairs: list[tuple[Row, Record | None]] = field(default_factory=list)
    """The record is None for somebody new."""
    missing: list[Record] = field(default_factory=list)
    """Those whom no line is about."""
    problems: list[tuple[int, str]] = field(default_factory=list)
    doubts: list[tuple[int, str]] = field(default_factory=list)
    """What may be a mistake, though the admin can say that it is not."""
    notes: list[tuple[int, str]] = field(default_factory=list)
    """All three go with the number of their line."""


def match(rows: Sequence[Row], records: Sequence[Record]) -> Matches:
    matcher = _Matcher(records)
    unknown_ids = [row for row in matcher.without_repeats(rows) if not matcher.by_member_id(row)]
    by_name = _index((row for row in unknown_ids if not matcher.by_bare_number(row)), _keys_of_name)
    new = [row for key, namesakes in by_name.items() for row in matcher.by_name(key, namesakes)]
    return matcher.finish(new)


class _Matcher:
    def __init__(self, records: Sequence[Record]) -> None:
        self._found = Matches()
        self._records = records
        self._unclaimed = {record.id: record for record in records}
        self._by_member_id = {name_key(record.member_id): record for record in records if record.member_id}
        self._by_number = _index(records, lambda record: _bare_number(record.member_id))

    @cached_property
    def _by_name(self) -> dict[str, list[Record]]:
        return _index(self._records, _keys_of_name)

    def without_repeats(self, rows: Sequence[Row]) -> list[Row]:
        first: dict[tuple[bool, str], Row] = {}
        for row in rows:
            who = row.member_id or row.name or ""
            earlier = first.setdefault((bool(row.member_id), name_key(who)), row)
            if earlier is row:
                continue
            if earlier == row and _keys_of_name(earlier) == _keys_of_name(row):
                self._found.notes.append((row.line, f"It repeats line {earlier.line}, and counts once."))
            elif row.member_id:
                self._refuse(row, f"The member ID {who} is also on line {earlier.line}, with other details.")
            else:
                advice = "If they are two people, give each a member ID."
                self._refuse(row, f"{who} is also on line {earlier.line}, with other details. {advice}")
        return list(first.values())

    def by_member_id(self, row: Row) -> bool:
        if not (record := self._by_member_id.get(name_key(row.member_id or ""))):
            return False
        self._claim(row, record)
        if row.name and row.name != record.name and self._is_somebody_else(row.name, record):
            here = f"The member ID {record.member_id} belongs to {record.name}"
            self._doubt(row, f"{here}, who would be renamed {row.name} and keep their photos, cards and PIN.")
        return True

    def by_bare_number(self, row: Row) -> bool:
        """A spreadsheet turns the ID 0017 into 17. With the same name, that is the same person."""
        for number in _bare_number(row.member_id):
            for record in self._free(self._by_number.get(number, ())):
                if _keys_of_name(row) == _keys_of_name(record):
                    self._claim(row, record)
                    return True
                self._doubt(
                    row, f"The member ID {row.member_id} is new, but is nearly that of {record.label}."
                )
        if not row.name:
            self._refuse(row, f"Nobody has the member ID {row.member_id}. To add somebody, give their name.")
        return not row.name

    def by_name(self, key: str, rows: list[Row]) -> list[Row]:
        """Match the lines that share one name, and give back those that are about somebody new."""
        namesakes = self._by_name.get(key, [])
        if not namesakes and len(rows) == 1:
            return rows

        def candidates(row: Row) -> list[Record]:
            return [record for record in self._free(namesakes) if not (row.member_id and record.member_id)]

        emails, left = _index(rows, _keys_of_email), []
        for row in rows:
            fitting = candidates(row)
            if len(rows) > 1 or len(fitting) > 1:
                own = [email for email in _keys_of_email(row) if len(emails[email]) == 1]
                fitting = [record for record in fitting if own and _keys_of_email(record) == own]
            if len(fitting) == 1:
                self._claim_by_name(row, fitting[0])
            else:
                left.append(row)
        for row in left:
            if fitting := candidates(row):
                advice = "Give the member ID both here and in their record."
                self._refuse(
                    row, f"Several people are called {fitting[0].name}, so this could be either. {advice}"
                )
            elif not row.member_id and (namesakes or len(rows) > 1):
                self._doubt(row, f"{row.name} has no member ID, and would be a second person of that name.")
        return [row for row in left if not candidates(row)]

    def finish(self, new: list[Row]) -> Matches:
        self._found.missing = list(self._unclaimed.values())
        self._found.pairs += [(row, None) for row in new]
        # Somebody who has their own line is seldom also the new person, but a ban is worth the question.
        suspects = [one for one in self._records if one.suspended or one.id in self._unclaimed] if new else []
        by_spelling = _index(suspects, lambda record: loose_keys(record.name))
        by_email = _index(suspects, _keys_of_email)
        for row in new if suspects else ():
            spelled = [
                record for key in sorted(loose_keys(row.name or "")) for record in by_spelling.get(key, ())
            ]
            mailed = [record for key in _keys_of_email(row) for record in by_email.get(key, ())]
            for record in dict.fromkeys(spelled + mailed):
                has_other_id = row.member_id and record.member_id
                if record.suspended or not has_other_id or (record in spelled and record in mailed):
                    ban = ", who is suspended" * record.suspended
                    self._doubt(row, f"{row.name} would be added, but may be {record.label}{ban}.")
                elif record in spelled:
                    self._found.notes.append((row.line, f"{row.name} is added beside {record.label}."))
        self._found.pairs.sort(key=lambda pair: pair[0].line)
        return self._found

    def _is_somebody_else(self, name: str, record: Record) -> bool:
        """A marriage or a corrected spelling keeps a part of the name, and shifted IDs seldom do.

        The ID of somebody who has left is the kind that is given out again, so there any new name counts.
        """
        if name_key(name) == name_key(record.name):
            return False
        if name_key(name) in self._by_name or (
            record.has_left and loose_keys(name).isdisjoint(loose_keys(record.name))
        ):
            return True
        old, new = search_key(record.name), search_key(name)
        old_words, new_words = re.findall(r"\w+", old), re.findall(r"\w+", new)
        is_kept = old_words[:1] == new_words[:1] or sorted(old_words) == sorted(new_words)
        return not is_kept and SequenceMatcher(None, old, new).ratio() < _SAME_NAME_SIMILARITY

    def _free(self, records: Iterable[Record]) -> list[Record]:
        return [record for record in records if record.id in self._unclaimed]

    def _claim_by_name(self, row: Row, record: Record) -> None:
        self._claim(row, record)
        if row.email and record.email and _keys_of_email(row) != _keys_of_email(record) and record.has_left:
            other = f"{record.label} has left, and had another email address"
            self._doubt(row, f"{other}. A namesake would take over their photos, cards and PIN.")

    def _claim(self, row: Row, record: Record) -> None:
        del self._unclaimed[record.id]
        self._found.pairs.append((row, record))

    def _refuse(self, row: Row, problem: str) -> None:
        self._found.problems.append((row.line, problem))

    def _doubt(self, row: Row, doubt: str) -> None:
        self._found.doubts.append((row.line, doubt))


def _index(items: Iterable[_Entry], keys_of: Callable[[_Entry], Iterable[str]]) -> dict[str, list[_Entry]]:
    index = defaultdict(list)
    for item in items:
        for key in keys_of(item):
            index[key].append(item)
    return index


def _keys_of_name(entry: Row | Record) -> list[str]:
    return [name_key(entry.name)] if entry.name else []


def _keys_of_email(entry: Row | Record) -> list[str]:
    return [entry.email.casefold()] if entry.email else []


def _bare_number(member_id: str | None) -> list[str]:
    return [member_id.lstrip("0")] if member_id and member_id.isdigit() else []
