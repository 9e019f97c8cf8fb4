"""Works out whom the name of a folder or a file means. A doubt is reported, and never guessed away."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from accessctl.errors import UserError
from accessctl.site.enrollment.spellings import Spellings
from accessctl.site.people.identity import AmbiguousError
from accessctl.store.names import clean_name, loose_keys, name_key, search_key
from accessctl.store.people import Person

_EXTENSION = re.compile(r"(\.(jpe?g|png|hei[cf]))*\.[a-z][a-z0-9]{1,3}$|\.3gp$", re.I)
_COUNTER = re.compile(r"(.+?)(?:[ _-]+0*[1-4]?\d| ?\([1-4]?\d\)|[ _-]+copy(?: ?\(?\d\)?)?)$", re.I)
"""The number of one of a person's photos. A larger number is more likely to be a member ID."""
_FROM_A_CAMERA = re.compile(r"img|dsc[nf]?|pxl|vid|mov|image|photo|picture|selfie|scan|untitled", re.I)
_NOBODY = "nobody on record has this name or member ID"


class Directory:
    """The people on record. A name that is nearly one of theirs makes no second record of that person."""

    def __init__(self, everybody: Sequence[Person], now: datetime) -> None:
        self._everybody = everybody
        self._exactly = defaultdict[str, list[Person]](list)
        self._loosely: dict[str, Person] = {}
        # Many real names are one letter apart, so a typo is suspected only where it would lift a ban.
        self._banned = Spellings()
        for person in everybody:
            name, member_id = person.name, person.member_id
            for key in {name_key(text) for text in (name, person.label, person.id, member_id or name)}:
                self._exactly[key].append(person)
            self._loosely |= dict.fromkeys(keys := loose_keys(name), person)
            if person.suspended or person.lapsed or person.standing().has_ended(now):
                self._banned.add(keys)

    def named(self, name: str) -> Person | str:
        """Whoever has this name or member ID, or else the name for a new person."""
        return _one(name, self._exactly.get(name_key(clean_name(name)))) or self._new(name)

    def in_file(self, file: str) -> Person | str:
        """The same for a file, such as ``Ann_Lee_2.jpg``, ``17.jpg`` or ``17 Ann Lee.jpg``."""
        stem = clean_name(_EXTENSION.sub("", file))
        readings = [stem]
        while len(readings) < 3 and (numbered := _COUNTER.fullmatch(readings[-1])):
            readings.append(numbered[1])
        for text in readings:
            if person := _one(text, self._exactly.get(name_key(text)) or self._written_plainly(text)):
                return person
        name = _given_name_first(readings[-1].replace("_", " "))
        if _digits(name) or _FROM_A_CAMERA.fullmatch(name):
            raise UserError(_NOBODY)
        return self._new(name)

    @cached_property
    def _plainly(self) -> dict[str, list[Person]]:
        found = defaultdict(list)
        for person in self._everybody:
            name, member_id = person.name, person.member_id
            with_id = [f"{member_id} {name}", f"{name} {member_id}"] if member_id else []
            for key in {_plain(text) for text in (name, *with_id)}:
                found[key].append(person)
        return found

    def _written_plainly(self, text: str) -> list[Person]:
        """Files often lack spaces and accents. But an accent that is there must be the right one."""
        found = self._plainly.get(_plain(_given_name_first(text)), [])
        accents = set(name_key(text)) - set(search_key(text))
        return [person for person in found if accents <= set(name_key(person.name))]

    def _new(self, name: str) -> str:
        for key in loose_keys(name):
            typos = self._banned.near(key)
            for close in (key, *(typo for typo in typos if _digits(typo) == _digits(key))):
                if other := self._loosely.get(close):
                    raise UserError(
                        f"the name is nearly that of {other.label}. If this is them, spell it that way; "
                        "if not, add this person first, under People or with: accessctl people add NAME"
                    )
        return clean_name(name)


def _one(text: str, found: Sequence[Person] | None) -> Person | None:
    if found and len(found) > 1:
        raise AmbiguousError(text, found)
    return found[0] if found else None


def _plain(text: str) -> str:
    return " ".join(re.split(r"[\s_.()-]+", search_key(text).replace("'", ""))).strip()


def _given_name_first(text: str) -> str:
    return " ".join(reversed(text.split(","))) if text.count(",") == 1 else text


def _digits(text: str) -> str:
    """Numbered names, such as those of visitors, are meant to differ by one digit."""
    return "".join(filter(str.isdigit, text))
