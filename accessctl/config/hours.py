"""Weekly hours, as in ``mon-fri 09:00-17:00``."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Self

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MINUTES_A_DAY = 24 * 60

_NEXT_DAY = "next day"
_ONE_PM, _HALF_A_DAY = 13 * 60, 12 * 60
_CLOCK = r"(\d{1,2})[:.]([0-5]\d)"
_HOURS = re.compile(rf"([a-z][a-z, -]*) {_CLOCK} ?- ?{_CLOCK}", re.ASCII)


@dataclass(frozen=True, slots=True)
class Hours:
    """Times on the wall clock, so they follow daylight saving. An end before the start is on the next day."""

    days: frozenset[int]
    """The days on which the hours begin; Monday is 0."""
    start: int = 0
    end: int = MINUTES_A_DAY
    """Minutes since midnight. The start is included and the end is not."""

    def __post_init__(self) -> None:
        if not self.days or not self.days <= set(range(7)):
            raise ValueError("choose at least one day of the week")
        if not (0 <= self.start < MINUTES_A_DAY and 0 <= self.end <= MINUTES_A_DAY):
            raise ValueError("times run from 00:00 to 24:00")
        if self.start == self.end:
            raise ValueError("the start and end are the same; for the whole day write 00:00-24:00")

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _HOURS.fullmatch(" ".join(text.lower().replace("–", "-").split()))
        if not found:
            raise ValueError(f'"{text}" is not like "mon-fri 09:00-17:00" or "sat,sun 22:00-02:00"')
        start, end = (60 * int(found[group]) + int(found[group + 1]) for group in (2, 4))
        return cls(frozenset(day for run in found[1].split(",") for day in _days_of(run)), start, end)

    @classmethod
    def parse_typed(cls, typed: str) -> Self:
        """Like `parse`, but it also takes "always", and refuses hours that were probably mistyped.

        Somebody who writes 9:00-5:00 usually means five in the afternoon. To mean all night, they must add
        "next day".
        """
        text = " ".join(typed.lower().split())
        if text == "always":
            return cls(ALWAYS.days)
        hours = cls.parse(text.removesuffix(_NEXT_DAY))
        if 0 < hours.end < hours.start < _ONE_PM and not text.endswith(_NEXT_DAY):
            advice = f'If that is meant, write "{typed} {_NEXT_DAY}"'
            if hours.end < _HALF_A_DAY and hours.end + _HALF_A_DAY != hours.start:
                advice += f'; for the afternoon, write "{replace(hours, end=hours.end + _HALF_A_DAY)}"'
            raise ValueError(f'"{typed}" would run all night. {advice}')
        return hours

    def as_typed(self) -> str:
        """The hours as text that `parse_typed` accepts."""
        return "always" if self.always else f"{self} {_NEXT_DAY}" if 0 < self.end < self.start else str(self)

    def in_words(self) -> str:
        if self.always:
            return "at all hours"
        return str(self).replace("-", "–").replace(",", ", ") + " the next day" * (self.end < self.start)

    def covers(self, other: "Hours") -> bool:
        """Whether every minute of the other hours is among these."""
        return not other._minutes() & ~self._minutes()

    def _minutes(self) -> int:
        """The hours as a bit mask, with one bit for each minute of the week."""
        length = self.end - self.start + MINUTES_A_DAY * (self.end < self.start)
        bits = sum(((1 << length) - 1) << (day * MINUTES_A_DAY + self.start) for day in self.days)
        next_week, this_week = divmod(bits, 1 << (7 * MINUTES_A_DAY))
        return this_week | next_week

    @property
    def always(self) -> bool:
        return self == ALWAYS

    def began_on(self, local: datetime) -> date | None:
        """The day on which the hours that include this moment began, or None if they do not include it."""
        minute = 60 * local.hour + local.minute
        if minute >= self.start and (minute < self.end or self.end < self.start):
            day = local.date()
        elif minute < self.end < self.start:
            day = local.date() - timedelta(days=1)
        else:
            return None
        return day if day.weekday() in self.days else None

    def __str__(self) -> str:
        runs = []
        for _, pairs in groupby(enumerate(sorted(self.days)), key=lambda pair: pair[1] - pair[0]):
            first, *rest = (DAYS[day][:3].title() for _, day in pairs)
            runs.append(f"{first}-{rest[-1]}" if rest else first)
        start, end = (f"{minute // 60:02}:{minute % 60:02}" for minute in (self.start, self.end))
        return f"{','.join(runs)} {start}-{end}"


ALWAYS = Hours(frozenset(range(7)))


def _days_of(run: str) -> list[int]:
    """The days in a run such as "mon" or "fri-mon"."""
    first, dash, last = run.partition("-")
    start, end = _day(first), _day(last if dash else first)
    return [(start + step) % 7 for step in range((end - start) % 7 + 1)]


def _day(word: str) -> int:
    word = word.strip()
    for number, name in enumerate(DAYS):
        if len(word) >= 3 and name.startswith(word):
            return number
    raise ValueError(f'"{word}" is not a day of the week')
